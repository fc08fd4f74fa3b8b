"""The GIL, Ctrl-C, progress and threads."""

import os
import re
import signal
import threading
import time

import joblib
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from problems import classes

from smo_svm import SVC, SVCCV
from smo_svm._run import DEFAULT, threads


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize("kind", [SVC, SVCCV])
def test_another_thread_runs_during_a_fit_and_can_interrupt_it(kind, n_jobs, capsys):
    # Random labels make this a fit of many minutes.
    random = np.random.default_rng(0)
    X, y = random.normal(size=(300_000, 30)), random.integers(2, size=300_000)
    pressed = []

    def press_once_started():
        while "%" not in capsys.readouterr().out:
            time.sleep(0.01)
        time.sleep(0.3)
        pressed.append(time.monotonic())
        signal.raise_signal(signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=press_once_started, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        kind(n_jobs=n_jobs, verbose=True).fit(X, y)
    signal.signal(signal.SIGINT, before)
    assert time.monotonic() - pressed[0] < 20


def test_progress_is_shown_only_when_verbose(capfd):
    X, y = classes(rows=20_000, flip_y=0.3)
    SVC().fit(X[:100], y[:100])
    assert capfd.readouterr() == ("", "")
    SVC(verbose=True).fit(X, y)
    shares = [int(share) for share in re.findall(r"\[SVC\] +(\d+)%", capfd.readouterr().out)]
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 100)


def test_threads_do_not_change_the_model():
    X, y = classes(3, rows=3000)
    assert_array_equal(*(SVC(n_jobs=n).fit(X, y).dual_coef_ for n in (1, 2)))


def test_threads_follow_n_jobs():
    assert [threads(n) for n in (None, -1, 3, -1000)] == [DEFAULT, DEFAULT, 3, 1]
    with joblib.parallel_config(n_jobs=3):
        assert threads(None) == 3


def threads_in_effect(n_jobs):
    return threads(n_jobs) or int(os.environ["OMP_NUM_THREADS"])


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_threads_do_not_multiply_under_joblib(backend, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    tasks = (joblib.delayed(threads_in_effect)(n_jobs) for n_jobs in (None, -1))
    assert max(joblib.Parallel(2, backend)(tasks)) <= max(joblib.cpu_count() // 2, 1)
