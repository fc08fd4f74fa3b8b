"""Prints which library python3-libsvm loaded, then its results for each argument."""

import importlib
import sys
from pathlib import Path
from typing import Any

svmutil: Any = importlib.import_module("svmutil")


def show(name: str, values: Any) -> None:
    print(name, *values)


def main() -> None:
    mapped = Path("/proc/self/maps").read_text().splitlines()
    print(next(line.split(maxsplit=5)[5] for line in mapped if "libsvm.so" in line))
    classes, x = svmutil.svm_read_problem("train.txt")
    test_y, test_x = svmutil.svm_read_problem("test.txt")
    for given in sys.argv[1:]:
        print("==", given)
        options = given + " -q -e 1e-6"
        # For nu-SVC, version 3.24 of the module has room for only one decision value.
        y = [label > 0 for label in classes] if "-s 1" in given else classes
        trained = svmutil.svm_train(y, x, options)
        show("indices", (f"#{index}" for index in trained.get_sv_indices()))
        svmutil.svm_save_model("python.model", trained)
        for model in (trained, svmutil.svm_load_model("python.model")):
            show("labels", model.get_labels())
            # These three read the struct's fields directly.
            show("rho", [model.rho[0]])
            for coefficients, vector in zip(model.get_sv_coef(), model.get_SV()):
                show("vector", [*coefficients, *vector, *vector.values()])
            asked = "-q -b 1" if "-b 1" in given else "-q"
            labels, _, values = svmutil.svm_predict(test_y, test_x, model, asked)
            for label, row in zip(labels, values):
                show("row", [label, *row])
        svmutil.svm_train(y, x, options + " -v 3")


main()
