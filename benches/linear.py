"""Linear fits beside LIBLINEAR on many classes and regression, and alone on very many rows.

Run it in the project's folder after `cargo build --release`. It calls libsmo.so on rows in memory,
needs Linux and 10 GB, and what make_suite.py needs, and: pip install liblinear-official
"""

from __future__ import annotations

import ctypes as c
import re
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
from liblinear import liblinearutil
from make_suite import texts
from numpy.random import RandomState as Random

SMO = c.CDLL("target/release/libsmo.so")
C_SVC, EPSILON_SVR, LINEAR, THREADS = 0, 3, 0, 2


# The structs of smo.h, as far as they are used here.
class Rows(c.Structure):
    _fields_ = (
        ("count", c.c_size_t),
        ("features", c.c_size_t),
        *((name, c.c_void_p) for name in ("values", "starts", "columns")),
        ("rest", c.c_uint64 * 7),
    )


class Params(c.Structure):
    _fields_ = (("task", c.c_int), ("kernel", c.c_int), ("rest", c.c_uint64 * 29))


class Control(c.Structure):
    _fields_ = (("threads", c.c_size_t), ("rest", c.c_uint64 * 7))


def resident(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def fit(x: Any, y: np.ndarray, task: int = C_SVC) -> tuple[float, int, int]:
    """The seconds of a checked fit, the data's bytes, and the most bytes that the fit added."""
    arrays = [x.data, x.indptr.astype(np.uintp), x.indices.view(np.uint32)] if sp.issparse(x) else [x]
    y = y.astype(float)
    SMO.smo_default_params.restype, SMO.smo_last_error.restype = Params, c.c_char_p
    params, data, model = SMO.smo_default_params(), c.c_void_p(), c.c_void_p()
    params.task, params.kernel = task, LINEAR
    Path("/proc/self/clear_refs").write_text("5")
    before = resident("VmRSS")
    failed = SMO.smo_data_new(Rows(*x.shape, *(a.ctypes.data for a in arrays)), c.c_void_p(y.ctypes.data), c.byref(data))
    start = time.perf_counter()
    if failed or SMO.smo_train(data, c.byref(params), c.byref(Control(THREADS)), c.byref(model)):
        sys.exit(SMO.smo_last_error().decode())
    seconds, added = time.perf_counter() - start, resident("VmHWM") - before
    SMO.smo_model_free(model)
    SMO.smo_data_free(data)
    return seconds, sum(a.nbytes for a in [*arrays, y]), added


def others(random: Random) -> None:
    """Against LIBLINEAR at its default tolerance."""
    table = random.randn(100_000, 30)
    values = table @ random.randn(30) + 3 * random.randn(len(table))
    problems = [("20 classes of texts", *texts(random, 30_000, 20), C_SVC, 3), ("regression", table, values / values.std(), EPSILON_SVR, 13)]
    for name, x, y, task, solver in problems:
        problem = liblinearutil.problem(y, sp.csr_matrix(x), bias=1)
        start = time.perf_counter()
        liblinearutil.train(problem, liblinearutil.parameter(f"-q -s {solver} -c 1 -p 0.1 -B 1"))
        theirs, ours = time.perf_counter() - start, fit(x, y, task)[0]
        print(f"| {name} | {ours:.3f} | {theirs:.3f} | {theirs / ours:.1f}× |", flush=True)


def growth(random: Random) -> None:
    """Overlapping Gaussian classes, and texts."""

    def show(x: Any, y: np.ndarray) -> None:
        seconds, data, added = fit(x, y)
        cells = f"{x.shape[0]:,} | {x.shape[1]:,} | {x.size:,} | {seconds:.3f} | {1e9 * seconds / x.size:.0f}"
        print(f"| {cells} | {data / 2**20:,.0f} | {1 + added / data:.2f} |", flush=True)

    for rows, width in [(50_000, 10), (200_000, 10), (10_000_000, 10), (10_000_000, 50)]:
        x, y = np.random.default_rng(random.randint(2**31)).standard_normal((rows, width)), random.randint(2, size=rows)
        x[:, 0] += 2 * y
        show(x, y)
    x, y = texts(random, 100_000)
    copies = -(-100_000_000 // x.nnz)
    show(x, y)
    # Copies whose values are each stretched a little, so that no two rows are alike.
    x = sp.vstack([x] * copies, format="csr")
    x.data *= random.uniform(0.7, 1.3, x.nnz)
    show(x, np.tile(y, copies))


if __name__ == "__main__":
    {"others": others, "growth": growth}[sys.argv[1]](Random(int(sys.argv[2])))
