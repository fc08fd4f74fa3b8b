"""scikit-learn's own checks and tests."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from problems import ESTIMATORS
from sklearn import svm
from sklearn.utils.estimator_checks import check_estimator

import smo_svm


def failures(estimator):
    results = check_estimator(estimator, on_fail=None, on_skip=None)
    assert len(results) > 40
    return {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("name", "params"),
    [
        *((name, {}) for name in ESTIMATORS),
        ("SVC", {"kernel": "precomputed"}),
        ("SVC", {"kernel": "linear"}),
        ("SVR", {"kernel": "precomputed"}),
        ("SVCCV", {"Cs": [1, 10], "cv": 2}),
        ("SVRCV", {"Cs": [1, 10], "epsilons": [0.1], "cv": 2}),
    ],
)
def test_estimator_checks_pass_where_scikit_learns_do(name, params):
    ours = failures(getattr(smo_svm, name)(**params))
    peer = getattr(svm, name.removesuffix("CV"))(kernel=params.get("kernel", "rbf"))
    excused = failures(peer) if ours else {}
    assert {check: error for check, error in ours.items() if check not in excused} == {}


def test_scikit_learns_own_tests_pass(tmp_path):
    files = ["sklearn.svm.tests.test_svm", "sklearn.svm.tests.test_sparse"]
    command = [sys.executable, "-m", "pytest", "-q", "-p", "swap", "-p", "no:cacheprovider"]
    run = subprocess.run(
        [*command, "--pyargs", *files],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(Path(__file__).parent)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert run.returncode == 0, run.stdout + run.stderr
