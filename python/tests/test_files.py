"""Model files, C headers and models from scikit-learn."""

import pickle
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from problems import ESTIMATORS, classes, problem, values
from sklearn import svm
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import smo_svm
from smo_svm import SVC, from_sklearn, load


@pytest.mark.parametrize("format", ["smo", "libsvm"])
@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_saved_model_predicts_the_same(name, form, format, tmp_path):
    X, y = problem(name, 3)
    model = getattr(smo_svm, name)(kernel="poly", degree=2, coef0=1).fit(form(X), y)
    model.save(tmp_path / "model", format)
    loaded = load(tmp_path / "model")
    assert (type(loaded), loaded.kernel, loaded.degree) == (type(model), "poly", 2)
    assert_allclose(values(loaded, form(X)), values(model, X), atol=1e-9)
    assert_array_equal(loaded.kkt_gap_, model.kkt_gap_ if format == "smo" else np.nan)


@pytest.mark.parametrize(
    "labels", [[-1, 1], [2, 10], [1.0, 2.0], ["né", "a b"], ["01", "1"], [False, True]]
)
def test_labels_names_and_probabilities_come_back(labels, tmp_path):
    X, y = classes()
    frame = pd.DataFrame(X, columns=list("abcdef"))
    model = SVC(probability=True).fit(frame, np.array(labels)[y])
    model.save(tmp_path / "model")
    loaded = load(tmp_path / "model")
    assert_array_equal(loaded.predict(frame), model.predict(frame), strict=True)
    assert_array_equal(loaded.predict_proba(frame), model.predict_proba(frame))
    assert_array_equal(loaded.feature_names_in_, model.feature_names_in_)


@pytest.mark.parametrize("count", [2, 3])
def test_a_large_linear_model_is_saved_as_weights_and_pickled_whole(count, tmp_path):
    random = np.random.default_rng(0)
    X, y = random.normal(size=(1500, 200)), random.integers(count, size=1500)
    model = SVC(kernel="linear", C=0.001).fit(X, y)
    model.save(tmp_path / "model")
    loaded = load(tmp_path / "model")
    assert_allclose(loaded.decision_function(X), model.decision_function(X), atol=1e-9)
    assert_allclose(loaded.coef_, model.coef_, atol=1e-9)
    assert loaded.support_vectors_.shape == model.coef_.shape
    assert_array_equal(pickle.loads(pickle.dumps(model)).support_vectors_, X[model.support_])


def test_a_value_of_zero_votes_as_in_scikit_learn(tmp_path):
    X, y, far = [[0.0], [1.0], [2.0]], [0, 1, 2], [[1000.0]]
    theirs, ours = (kind(gamma=1e12).fit(X, y) for kind in (svm.SVC, SVC))
    ours.save(tmp_path / "model")
    for model in (ours, load(tmp_path / "model"), from_sklearn(theirs)):
        assert model.predict(far) == theirs.predict(far) == [2]
        assert_allclose(model.decision_function(far), theirs.decision_function(far), atol=1e-300)


def test_files_that_cannot_be_used_are_refused(tmp_path):
    with pytest.raises(FileNotFoundError):
        load(tmp_path / "none")
    with pytest.raises(NotFittedError):
        SVC().save(tmp_path / "model")
    SVC().fit(*classes()).save(tmp_path / "model")
    (tmp_path / "model").write_bytes((tmp_path / "model").read_bytes()[:-9])
    with pytest.raises(ValueError, match="model"):
        load(tmp_path / "model")


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "sigmoid"])
@pytest.mark.parametrize("name", ESTIMATORS)
def test_scikit_learns_models_convert(name, kernel, count):
    X, y = problem(name, count)
    X = 3 * X + 1
    alone = getattr(svm, name)(kernel=kernel).fit(X, y)
    scaled = make_pipeline(StandardScaler(), getattr(svm, name)(kernel=kernel)).fit(X, y)
    for theirs in (alone, scaled):
        assert_allclose(values(from_sklearn(theirs), X), values(theirs, X), rtol=1e-7, atol=1e-7)
    for attribute in ("dual_coef_", "intercept_", "support_", "support_vectors_", "n_support_"):
        assert_array_equal(getattr(from_sklearn(alone), attribute), getattr(alone, attribute))


@pytest.mark.parametrize("kind", [SVC, svm.SVC])
def test_sparse_pipelines_and_precomputed_kernels_convert(kind):
    X, y = classes()
    table = sp.csr_array(np.maximum(X, 0))
    pipeline = make_pipeline(StandardScaler(with_mean=False), kind(kernel="linear")).fit(table, y)
    wanted, converted = pipeline.decision_function(table), from_sklearn(pipeline)
    assert_allclose(converted.decision_function(table), wanted, atol=1e-9)
    assert_array_equal(pipeline.decision_function(table), wanted)
    gram = kind(kernel="precomputed").fit(X @ X.T, y)
    assert_allclose(from_sklearn(gram).decision_function(X @ X.T), gram.decision_function(X @ X.T))


def test_a_scaled_linear_models_weights_are_in_the_datas_units():
    X, y = classes()
    pipeline = make_pipeline(StandardScaler(), svm.SVC(kernel="linear")).fit(5 * X + 2, y)
    model = from_sklearn(pipeline)
    assert_allclose(X @ model.coef_[0] + model.intercept_, pipeline.decision_function(X))


@pytest.mark.skipif("probability" not in svm.SVC().get_params(), reason="scikit-learn has none")
@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("count", [2, 3])
def test_probabilities_convert(count):
    X, y = classes(count)
    theirs = svm.SVC(probability=True, random_state=0).fit(X, y)
    # For two classes, scikit-learn iterates towards the probability that the sigmoid gives.
    tolerance = 0.01 if count == 2 else 1e-9
    assert_allclose(from_sklearn(theirs).predict_proba(X), theirs.predict_proba(X), atol=tolerance)


def test_what_cannot_be_converted_is_refused():
    X, y = classes()
    with pytest.raises(TypeError, match="MinMaxScaler"):
        from_sklearn(make_pipeline(MinMaxScaler(), svm.SVC()).fit(X, y))
    with pytest.raises(TypeError, match="LinearSVC"):
        from_sklearn(svm.LinearSVC().fit(X, y))
    with pytest.raises(TypeError, match="callable"):
        from_sklearn(svm.SVC(kernel=lambda a, b: a @ b.T).fit(X, y))
    with pytest.raises(NotFittedError):
        from_sklearn(svm.SVC())


PROGRAM = """
#include <stdio.h>
#include "svm.h"
int main(void) {
    double x[SVM_FEATURES];
    while (fread(x, sizeof x, 1, stdin) == 1)
#if SVM_CLASSES
        puts(svm_predict_label(x));
#else
        printf("%.17g\\n", (double)svm_predict(x));
#endif
}
"""


def predictions_in_c(model, X, folder):
    assert model.to_c_header(folder / "svm.h", name="svm") == (folder / "svm.h").read_text()
    (folder / "main.c").write_text(PROGRAM)
    subprocess.run(["cc", "-std=c99", "-Wall", "-Werror", "main.c", "-lm"], cwd=folder, check=True)
    return subprocess.check_output([folder / "a.out"], input=X.tobytes()).decode().split()


@pytest.mark.skipif(not shutil.which("cc"), reason="there is no C compiler")
@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_c_program_predicts_the_same(name, tmp_path):
    X, y = problem(name, 3)
    y = np.array(["low", "mid", "top"])[y] if "SVC" in name else y
    rows = 2 * X[::-1] + 0.1
    ours = getattr(smo_svm, name)().fit(X, y)
    theirs = make_pipeline(StandardScaler(), getattr(svm, name)()).fit(X, y)
    for model, original in [(ours, ours), (from_sklearn(theirs), theirs)]:
        got, wanted = predictions_in_c(model, rows, tmp_path), original.predict(rows)
        assert np.array(got, wanted.dtype).tolist() == pytest.approx(wanted.tolist(), abs=1e-9)


def test_a_header_needs_a_name_that_c_takes(tmp_path):
    with pytest.raises(ValueError, match="C name"):
        SVC().fit(*classes()).to_c_header(tmp_path / "svm.h", name="my model")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["SVC", "SVR"])
def test_a_linear_file_holds_weights_and_the_true_counts(name, tmp_path):
    random = np.random.default_rng(0)
    X, y = random.normal(size=(1500, 12)), random.integers(3, size=1500)
    model = getattr(smo_svm, name)(kernel="linear").fit(X, y)
    model.save(tmp_path / "model")
    load(tmp_path / "model").save(tmp_path / "again")
    loaded = load(tmp_path / "again")
    assert (tmp_path / "model").stat().st_size < 2000
    assert_array_equal(loaded.n_support_, model.n_support_)
    assert_array_equal(loaded.coef_, model.coef_)
    assert_array_equal(loaded.predict(X), model.predict(X))
