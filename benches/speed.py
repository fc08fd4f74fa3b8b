"""Times smo beside its peers, and prints the tables of docs/speed.md. Start it with benches/run."""

from __future__ import annotations

import gzip
import json
import math
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from sklearn.datasets import load_svmlight_file
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.svm import SVC

SMO = "target/release/smo"
# Nothing was tuned on these.
SEEDS = ("101", "102", "103")
LINEAR_SEEDS = ("107", "108", "109")
THREADS = "2"
SCRATCH = tempfile.TemporaryDirectory()
FOLDER = Path(SCRATCH.name)
MODEL = FOLDER / "model"


def table(*columns: str) -> None:
    print("\n| " + " | ".join(columns) + " |\n" + "|---" * len(columns) + "|")


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def mean(ratios: Sequence[float]) -> float:
    return math.exp(sum(map(math.log, ratios)) / len(ratios))


def public(name: str) -> Path:
    """A file among the public data sets."""
    if "SMO_PUBLIC_DATA" not in os.environ:
        sys.exit("this section needs the public data sets: name their folder in SMO_PUBLIC_DATA")
    return Path(os.environ["SMO_PUBLIC_DATA"], name)


def suite() -> dict[str, tuple[str, list[str]]]:
    """Each row's data set and options."""
    lines = public("suite.tsv").read_text().splitlines()[1:]
    return {name: (data, options.split()) for name, data, options in (line.split("\t") for line in lines)}


def unpacked(data: str) -> str:
    path = FOLDER / data
    if not path.exists():
        path.write_bytes(gzip.decompress(public(f"{data}.train.gz").read_bytes()))
    return str(path)


def seconds(*command: object, libraries: str = "") -> float:
    """A whole process's least wall time, of up to five runs within two seconds."""
    times: list[float] = []
    while not times or (sum(times) < 2 and len(times) < 5):
        MODEL.unlink(missing_ok=True)
        variables = {**os.environ, "OMP_NUM_THREADS": THREADS, "LD_LIBRARY_PATH": libraries}
        start = time.perf_counter()
        subprocess.run(list(map(str, command)), check=True, capture_output=True, env=variables)
        times.append(time.perf_counter() - start)
    return min(times)


def script(name: str, *arguments: object) -> list[str]:
    """What a script beside this one prints, if it finds every model right."""
    command = [sys.executable, f"benches/{name}.py", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()


def raced(suites: Sequence[Path]) -> dict[str, float]:
    """Prints each row's ratios over `suites`, against the faster peer, and returns those of the fits."""
    fits: dict[str, list[float]] = {}
    predictions: dict[str, list[float]] = {}
    for path in suites:
        for line in script("race", "--smo", SMO, "--threads", THREADS, "--suite", path)[:-1]:
            ratios = [tuple(map(float, pair)) for pair in re.findall(r"\(([\d.]+)x, ([\d.]+)x\)", line)]
            for kept, peers in zip((fits, predictions), zip(*ratios)):
                kept.setdefault(line.split()[0], []).append(min(peers))
    table("row", "fit", "predict")
    for name in fits:
        row(name, *(", ".join(f"{ratio}×" for ratio in kept[name]) for kept in (fits, predictions)))
    row("geometric mean", *(f"**{mean([mean(each) for each in kept.values()]):.1f}×**" for kept in (fits, predictions)))
    return {name: round(mean(ratios), 1) for name, ratios in fits.items()}


def drawn() -> None:
    """Fit and prediction on problems drawn from seeds that nothing was tuned on. Also draws the chart."""
    for seed in SEEDS:
        script("make_suite", seed, FOLDER / seed)
    chart(raced([FOLDER / seed / "suite.tsv" for seed in SEEDS]))


def linear() -> None:
    """Linear fits against LIBLINEAR."""
    for seed in LINEAR_SEEDS:
        print(*script("race_linear", seed, "--smo", SMO), sep="\n", flush=True)


def race() -> None:
    """Fit and prediction on the public data sets."""
    raced([public("suite.tsv")])


def chart(ratios: dict[str, float]) -> None:
    unit = 460 / max(ratios.values())
    height = 22 * len(ratios) + 44
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="640" height="{height}" font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="110" y="20">Training speed, as a multiple of the faster of LIBSVM and oneDAL</text>',
    ]
    for i, (name, ratio) in enumerate(sorted(ratios.items(), key=lambda item: -item[1])):
        y = 34 + 22 * i
        parts.append(f'<text x="102" y="{y + 13}" text-anchor="end">{name}</text>')
        parts.append(f'<rect x="110" y="{y}" width="{unit * ratio:.0f}" height="17" fill="#3b75af"/>')
        parts.append(f'<text x="{116 + unit * ratio:.0f}" y="{y + 13}">{ratio}×</text>')
    Path("docs/images/speed.svg").write_text("\n".join([*parts, "</svg>\n"]))


def tasks() -> None:
    """The other tasks, as whole processes against svm-train."""
    table("task", "set", "smo (s)", "svm-train", "ratio")
    for task, options, names in [
        ("nu-SVC", "-s 1 -n 0.35", ("magic",)),
        ("nu-SVC", "-s 1 -n 0.05", ("letter",)),
        ("nu-SVR", "-s 4 -n 0.5", ("housing",)),
        ("nu-SVR", "-s 4 -n 0.5 -c 1", ("magic",)),
        ("one-class", "-s 2 -n 0.2", ("magic", "letter")),
        ("probabilities", "-b 1", ("magic", "letter")),
        ("`-v 5`", "-v 5", ("magic", "letter")),
    ]:
        for name in names:
            data, base = suite()[name]
            merged = dict(zip(base[::2], base[1::2])) | dict(zip(options.split()[::2], options.split()[1::2]))
            arguments = ["-q", *(word for pair in merged.items() for word in pair), unpacked(data)]
            arguments += [] if "-v" in merged else [str(MODEL)]
            ours, theirs = seconds(SMO, "train", *arguments), seconds("svm-train", *arguments)
            row(task, name, f"{ours:.3f}", f"{theirs:.2f}", f"{theirs / ours:.0f}×")


def process() -> None:
    """Whole processes with default memory: smo train, and svm-train on our libsvm.so.3."""
    subprocess.run(["make", "--quiet", "libsvm"], check=True)
    table("row", "svm-train (s)", "`smo train`", "svm-train on our library")
    ratios = []
    for name, (data, options) in suite().items():
        arguments = ["-q", *options, unpacked(data), str(MODEL)]
        theirs = seconds("svm-train", *arguments)
        if theirs >= 1:
            ours, drop_in = seconds(SMO, "train", *arguments), seconds("svm-train", *arguments, libraries="target/libsvm")
            ratios.append((theirs / ours, theirs / drop_in))
            row(name, f"{theirs:.2f}", *(f"{ratio:.0f}×" for ratio in ratios[-1]))
    row("geometric mean", "", *(f"**{mean(column):.0f}×**" for column in zip(*ratios)))


def tune() -> None:
    """smo tune as a whole process against GridSearchCV, on one grid and the same five folds."""
    grid = {"C": [0.25, 1.0, 4.0, 16.0, 64.0, 256.0], "gamma": [0.00027, 0.0011, 0.0044, 0.0175, 0.07, 0.28]}
    data = unpacked("spambase")
    x, y = load_svmlight_file(data)
    folds = subprocess.check_output(["cargo", "run", "--quiet", "--example", "folds", data]).split()
    search = GridSearchCV(SVC(), grid, cv=PredefinedSplit(list(map(int, folds))), n_jobs=int(THREADS))
    start = time.perf_counter()
    search.fit(x.toarray(), y)
    theirs = time.perf_counter() - start
    values = {name: ",".join(map(str, axis)) for name, axis in grid.items()}
    command = [SMO, "tune", "--json", "--scale", "none", "--cost", values["C"], "--gamma", values["gamma"], data, str(MODEL)]
    ours, score = seconds(*command), json.loads(subprocess.check_output(command))["cv_accuracy"]
    table("", "seconds", "accuracy")
    row("`smo tune`", f"{ours:.2f}", f"{score:.4f}")
    row("`GridSearchCV`", f"{theirs:.1f} ({theirs / ours:.0f}×)", f"{search.best_score_:.4f}")


def measured_fit(data: Path, *options: str) -> tuple[int, float, float]:
    """The support vectors, seconds and peak megabytes of a fit."""
    command = ["/usr/bin/time", "-f", "%M", SMO, "train", "--json", "--threads", THREADS, *options, str(data), str(MODEL)]
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    fit = json.loads(done.stdout)
    return fit["support_vectors"], fit["fit_seconds"], int(done.stderr.split()[-1]) / 1024


def growth() -> None:
    """Gaussian classes that overlap, with one dimension of the problem at a time grown tenfold."""
    table("rows", "features", "classes", "support vectors", "fit (s)", "ps per row × vector × feature", "data (MB)", "peak (MB)")
    for rows, features, classes in [(50_000, 20, 2), (500_000, 20, 2), (50_000, 200, 2), (50_000, 20, 20)]:
        random = np.random.default_rng(1)
        labels = random.integers(classes, size=rows)
        directions = np.linalg.qr(random.normal(size=(features, classes)))[0].T
        x = 2.5 * directions[labels] + random.normal(size=(rows, features))
        np.savetxt(FOLDER / "grown.csv", np.c_[x, labels], fmt="%.5g", delimiter=",")
        vectors, time_taken, peak = measured_fit(FOLDER / "grown.csv")
        unit = 1e12 * time_taken / (rows * vectors * features)
        row(f"{rows:,}", features, classes, f"{vectors:,}", f"{time_taken:.2f}", f"{unit:.0f}", f"{x.nbytes / 2**20:.0f}", f"{peak:.0f}")


def width() -> None:
    """Sparse rows like texts, with ever more columns and then more non-zeros."""
    table("columns", "non-zeros a row", "support vectors", "fit (s)", "peak (MB)")
    for columns, entries in [(20_000, 20), (200_000, 20), (2_000_000_000, 20), (200_000, 200)]:
        random = np.random.default_rng(1)
        with (FOLDER / "wide").open("w") as file:
            for _ in range(20_000):
                # Ten common columns tell the classes apart, and the rest are spread over the width.
                label = random.integers(2)
                indices = np.unique([*(2 * label + random.integers(1, 9, 5)), *random.integers(12, columns, entries - 5)])
                print(label, *(f"{index}:{value:.3f}" for index, value in zip(indices, random.uniform(0.1, 1, entries))), file=file)
        vectors, time_taken, peak = measured_fit(FOLDER / "wide", "--gamma", str(1 / entries))
        row(f"{columns:,}", entries, f"{vectors:,}", f"{time_taken:.2f}", f"{peak:.0f}")


def cargo_bench(name: str) -> Callable[[], object]:
    return lambda: subprocess.run(["cargo", "bench", "--quiet", "--bench", name], check=True)


SECTIONS: dict[str, Callable[[], object]] = {section.__name__: section for section in (drawn, linear, race, tasks, process, tune, growth, width)}
SECTIONS |= {name: cargo_bench(name) for name in ("respond", "peak", "small")}

if __name__ == "__main__":
    for section in sys.argv[1:] or SECTIONS:
        SECTIONS[section]()
