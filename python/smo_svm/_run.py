"""How a native call runs: its threads, and its line of progress."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from joblib import cpu_count
from joblib.parallel import get_active_backend

from ._types import Run

#: `OMP_NUM_THREADS` if it is set, else a thread for each core.
DEFAULT = 0


def threads(n_jobs: int | None) -> int:
    if n_jobs == 0:
        raise ValueError("n_jobs == 0 has no meaning")
    if n_jobs is not None and n_jobs > 0:
        return min(int(n_jobs), 1 << 16)
    backend, configured = get_active_backend()
    is_main = threading.current_thread() is threading.main_thread()
    # joblib's Dask back end does not count its levels.
    if backend.nesting_level or (not is_main and type(backend).__module__ == "joblib._dask"):
        # A worker that is a process of its own is told its share of the cores by this variable.
        has_share = is_main and "OMP_NUM_THREADS" in os.environ
        return DEFAULT if has_share else 1
    if n_jobs is None:
        return threads(configured) if configured else DEFAULT
    return DEFAULT if n_jobs == -1 else max(int(cpu_count() + 1 + n_jobs), 1)


@contextmanager
def running(name: str, n_jobs: int | None, verbose: int) -> Iterator[Run]:
    """With `verbose`, keeps one line of standard output up to date."""
    shown = None

    def show(done: float) -> None:
        nonlocal shown
        if (line := f"\r[{name}] {done:4.0%}") != shown:
            print(line, end="", flush=True)
            shown = line

    if not verbose:
        yield threads(n_jobs), None
        return
    try:
        show(0.0)
        yield threads(n_jobs), show
        show(1.0)
    finally:
        print(flush=True)
