"""SVCCV and SVRCV against GridSearchCV over scikit-learn's classes."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from problems import classes, numbers
from sklearn import svm
from sklearn.metrics import make_scorer, matthews_corrcoef
from sklearn.model_selection import GridSearchCV, LeaveOneOut, TimeSeriesSplit

from smo_svm import SVC, SVCCV, SVR, SVRCV

GRID = {"C": [0.5, 8.0], "gamma": [0.05, 0.5]}


def assert_same_search(ours, peer, grid, X, y):
    theirs = GridSearchCV(peer, grid, cv=ours.cv, scoring=ours.scoring).fit(X, y)
    ours.fit(X, y)
    order = [ours.cv_results_["params"].index(point) for point in theirs.cv_results_["params"]]
    for key in ("mean_test_score", "std_test_score", "split1_test_score"):
        assert_allclose(ours.cv_results_[key][order], theirs.cv_results_[key], atol=1e-4)
    assert ours.best_params_ == theirs.best_params_
    assert ours.best_score_ == pytest.approx(theirs.best_score_, abs=1e-4)
    assert ours.score(X, y) == pytest.approx(theirs.score(X, y), abs=1e-4)


@pytest.mark.parametrize(
    ("count", "cv", "scoring"),
    [
        (3, None, None),
        (3, 3, "balanced_accuracy"),
        (2, TimeSeriesSplit(3), "roc_auc"),
        (2, 3, "f1"),
        (3, 3, make_scorer(matthews_corrcoef)),
    ],
)
def test_classes_score_as_in_a_grid_search(count, cv, scoring):
    ours = SVCCV(Cs=GRID["C"], gammas=GRID["gamma"], cv=cv, scoring=scoring, tol=1e-6)
    assert_same_search(ours, svm.SVC(tol=1e-6), GRID, *classes(count))


@pytest.mark.parametrize(
    "scoring",
    [None, "neg_mean_squared_error", "neg_root_mean_squared_error", "neg_mean_absolute_error"],
)
def test_numbers_score_as_in_a_grid_search(scoring):
    ours = SVRCV(Cs=GRID["C"], gammas=GRID["gamma"], epsilons=[0.1, 0.4], scoring=scoring, tol=1e-6)
    assert_same_search(ours, svm.SVR(tol=1e-6), GRID | {"epsilon": [0.1, 0.4]}, *numbers())


@pytest.mark.parametrize(
    ("kind", "plain", "data"), [(SVCCV, SVC, classes()), (SVRCV, SVR, numbers())]
)
def test_an_open_search_ends_with_the_plain_model_of_its_choice(kind, plain, data):
    X, y = 1000 * data[0], data[1]
    model = kind().fit(X, y)
    assert model.best_score_ > 0.8
    assert (model.C_, model.gamma_) == (model.best_params_["C"], model.best_params_["gamma"])
    assert_array_equal(model.dual_coef_, plain(**model.best_params_).fit(X, y).dual_coef_)


def test_groups_stay_in_one_fold():
    # The labels are noise, which only a row's twins in its group give away.
    random = np.random.default_rng(0)
    groups = np.tile(np.arange(60), 5)
    X, y = random.normal(size=(60, 5))[groups], random.integers(2, size=60)[groups]
    assert SVCCV().fit(X, y).best_score_ > 0.95
    assert SVCCV().fit(X, y, groups=groups).best_score_ < 0.75


def test_splits_of_one_row_still_rank_a_regression():
    X, y = numbers(30)
    scorings = (None, "neg_mean_squared_error")
    first, second = (SVRCV(cv=LeaveOneOut(), scoring=s).fit(X, y).best_params_ for s in scorings)
    assert first == second


@pytest.mark.parametrize(
    "params", [{"Cs": []}, {"Cs": [-1]}, {"gammas": [np.nan]}, {"scoring": "best"}, {"cv": 1}]
)
def test_bad_parameters_are_refused(params):
    with pytest.raises(ValueError, match=next(iter(params))):
        SVCCV(**params).fit(*classes())
