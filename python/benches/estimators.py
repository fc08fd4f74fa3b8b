"""The figures of docs/python.md and docs/dask.md.

It needs the package with its extra `dask`, and for `large` scikit-learn-intelex and the folder of
public data sets that `benches/run` uses.
"""

import resource
import sys
import time
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import datasets, svm
from sklearn.preprocessing import StandardScaler

import smo_svm


def best(jobs: list[Callable[[], Any]], turns: int) -> list[float]:
    """The least time of each job, run in turns."""
    times = [[timeit.timeit(job, number=1) for job in jobs] for _ in range(turns)]
    return [min(column) for column in zip(*times, strict=True)]


def small() -> None:
    X, y = datasets.load_iris(return_X_y=True)
    wide, labels = datasets.make_classification(10_000, 20, random_state=0)
    cases: dict[str, Callable[[Any], Callable[[], Any]]] = {
        "fit iris": lambda kind: partial(kind().fit, X, y),
        "one row of iris": lambda kind: partial(kind().fit(X, y).predict, X[:1]),
        "one row, after 10,000": lambda kind: partial(kind().fit(wide, labels).predict, wide[:1]),
    }
    for name, job in cases.items():
        ours, theirs = best([job(smo_svm.SVC), job(svm.SVC)], 500)
        print(f"| {name} | {1e6 * ours:.1f} µs | {1e6 * theirs:.0f} µs | {theirs / ours:.1f}× |")


def large(folder: str) -> None:
    import sklearnex.svm

    problems = {"generated": datasets.make_classification(10_000, 20, random_state=0)}
    for name in ("magic", "a9a", "letter", "shuttle", "housing"):
        X, y = datasets.load_svmlight_file(str(Path(folder) / f"{name}.train.gz"))
        rows = np.random.default_rng(0).permutation(len(y))[:10_000]
        problems[name] = X[rows].toarray(), y[rows]
    for name, (X, y) in problems.items():
        kind = "SVR" if name == "housing" else "SVC"
        X = X if name == "a9a" else StandardScaler().fit_transform(X)
        y = y / y.std() if kind == "SVR" else y
        modules = (smo_svm, svm, sklearnex.svm)
        ours, *peers = best([partial(getattr(m, kind)().fit, X, y) for m in modules], 5)
        print(f"| {name} | {ours:.3f} |", *(f"{peer / ours:.0f}× |" for peer in peers), flush=True)


def block(seed: int, rows: int) -> Any:
    """Two Gaussian classes in 10 columns, with the label in the last."""
    random = np.random.default_rng(seed)
    y = random.integers(2, size=rows)
    return np.column_stack([random.normal(size=(rows, 10)) + 1.6 * y[:, None], y])


def on_dask(rows: int) -> None:
    import dask.array as da
    import psutil
    from dask.delayed import delayed
    from distributed import Client, LocalCluster

    from smo_svm.dask import SVC

    def sent() -> int:
        return int(psutil.net_io_counters(pernic=True)["lo"].bytes_sent)

    def peak() -> float:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024

    local = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": local}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster):
        size = rows // 20
        blocks = [da.from_delayed(delayed(block)(i, size), (size, 11), float) for i in range(20)]
        table = da.concatenate(blocks)
        before, idle, start = sent(), peak(), time.perf_counter()
        model = SVC().fit(table[:, :10], table[:, 10])
        print(
            f"| {rows:,} | {len(model.support_):,} | {model.n_rounds_} | {model.n_rows_sent_:,} "
            f"| {(sent() - before) / 2**20:.0f} | {peak():.0f} (from {idle:.0f}) "
            f"| {time.perf_counter() - start:.1f} | {model.kkt_gap_:.1e} |"
        )


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["small"]:
            small()
        case ["large", folder]:
            large(folder)
        case ["dask", rows]:
            on_dask(int(rows))
        case _:
            sys.exit("usage: estimators.py small | large DATA | dask ROWS")
