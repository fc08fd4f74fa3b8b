"""The five estimators against scikit-learn's."""

import inspect
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from problems import ESTIMATORS, classes, kkt_gap, numbers, problem, values
from sklearn import svm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import smo_svm
from smo_svm import SVC, SVR, NuSVC


@pytest.mark.parametrize("name", ESTIMATORS)
def test_parameters_and_defaults_are_scikit_learns(name):
    ours, theirs = (inspect.signature(getattr(m, name)).parameters for m in (smo_svm, svm))
    assert ours.keys() - {"n_jobs", "probability"} == theirs.keys() - {"probability"}
    assert all(ours[p].default == theirs[p].default for p in theirs if p != "probability")


@pytest.mark.parametrize("count", [2, 4])
@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
@pytest.mark.parametrize("name", ESTIMATORS)
def test_attributes_and_values_are_scikit_learns(name, kernel, count):
    X, y = problem(name, count)
    X = X + 2 * (name == "OneClassSVM")
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    params = {"kernel": kernel, "tol": 1e-7, "coef0": 1.0}
    params |= {"SVC": {"class_weight": {1: 3.0}}, "NuSVC": {"nu": 0.8}}.get(name, {})
    ours, theirs = (getattr(m, name)(**params).fit(X, y, weights) for m in (smo_svm, svm))
    fitted = [a for a in vars(theirs) if a.endswith("_") and not a.startswith("_")]
    for attribute in [*fitted, "n_support_", *(["coef_"] if kernel == "linear" else [])]:
        got, wanted = getattr(ours, attribute), getattr(theirs, attribute)
        assert (type(got), np.shape(got)) == (type(wanted), np.shape(wanted)), attribute
        # LIBSVM keeps kernel values in f32, which moves single coefficients most.
        atol = 0.02 if attribute == "dual_coef_" else 5e-3
        if attribute != "n_iter_":
            assert_allclose(got, wanted, rtol=1e-3, atol=atol, err_msg=attribute)
    assert_allclose(values(ours, X), values(theirs, X), rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize(("kind", "data"), [(SVC, classes(3)), (SVR, numbers())])
def test_the_kkt_gap_is_the_recomputed_one(kind, data):
    model = kind().fit(*data)
    assert model.kkt_gap_ == pytest.approx(kkt_gap(model, *data), abs=1e-9)
    assert model.kkt_gap_ <= 1e-3


def with_duplicates(X):
    X = sp.csr_array(X)
    return sp.csr_array((np.repeat(X.data / 2, 2), np.repeat(X.indices, 2), 2 * X.indptr))


def with_wide_indices(X):
    X = sp.csr_array(X)
    X.indices, X.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    return X


def unaligned(X):
    return np.frombuffer(b"\0" + X.tobytes(), offset=1).reshape(X.shape)


@pytest.mark.parametrize(
    "form",
    [
        lambda X: X.astype(np.float32),
        lambda X: X.astype(">f8"),
        lambda X: X.astype(int).tolist(),
        lambda X: np.repeat(X, 2, axis=1)[:, ::2],
        lambda X: sp.csr_matrix(X.astype(np.float32)),
        *(np.asfortranarray, unaligned, pd.DataFrame, sp.csc_array, sp.coo_matrix),
        *(with_duplicates, with_wide_indices),
    ],
)
def test_every_form_of_table_gives_the_same_model(form):
    X, y = classes(3)
    X = np.round(2 * X)
    table = form(X)
    before = getattr(table, "nnz", None)
    wanted = SVC(tol=1e-8).fit(X, y).decision_function(X)
    assert_allclose(SVC(tol=1e-8).fit(table, y).decision_function(table), wanted, atol=1e-6)
    assert getattr(table, "nnz", None) == before


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_arrays_are_not_copied(dtype):
    y = np.arange(2000) % 2
    X = (np.random.default_rng(0).normal(size=(2000, 500)) + 3 * y[:, None]).astype(dtype)
    tracemalloc.start()
    SVC().fit(X, y).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 4


def test_data_frames_keep_their_names():
    X, y = classes()
    frame = pd.DataFrame(X, columns=list("abcdef"))
    model = SVC().fit(frame, pd.Series(y).map({0: "no", 1: "yes"}))
    assert list(model.feature_names_in_) == list("abcdef")
    assert set(model.predict(frame)) == {"no", "yes"}
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame[list("fedcba")])
    with pytest.warns(UserWarning, match="valid feature names"):
        model.predict(X)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_a_pickle_predicts_the_same(name):
    X, y = problem(name, 3)
    model = getattr(smo_svm, name)().fit(X, y)
    copy = pickle.loads(pickle.dumps(model))
    assert_array_equal(values(copy, X), values(model, X))
    assert_array_equal(copy.support_, model.support_)


def test_meta_estimators_give_scikit_learns_results():
    X, y = classes(3)

    def results(kind):
        pipeline = make_pipeline(StandardScaler(), kind(tol=1e-6))
        search = GridSearchCV(pipeline, {"svc__C": [0.1, 10]}, cv=3).fit(X, y)
        calibrated = CalibratedClassifierCV(kind(tol=1e-6), ensemble=False).fit(X, y)
        return search.cv_results_["mean_test_score"], calibrated.predict_proba(X)

    for ours, theirs in zip(results(SVC), results(svm.SVC), strict=True):
        assert_allclose(ours, theirs, atol=1e-3)


@pytest.mark.filterwarnings("error")
def test_probabilities_follow_the_seed_and_are_not_deprecated():
    X, y = classes(3)
    first, again, other = (
        SVC(probability=True, random_state=seed).fit(X, y).predict_proba(X) for seed in (1, 1, 2)
    )
    assert_array_equal(first, again)
    assert 0 < np.abs(first - other).max() < 0.2
    assert np.mean(first.argmax(axis=1) == y) > 0.7


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
@pytest.mark.parametrize(("count", "absent"), [(3, 0), (3, 2), (4, 1)])
def test_a_class_that_weighs_nothing_keeps_its_place(count, absent, form):
    X, y = classes(count)
    kept, others = y != absent, np.delete(np.arange(count), absent)
    params = {"kernel": "linear", "probability": True, "random_state": 0, "tol": 1e-8}
    model = SVC(**params).fit(form(X), y, sample_weight=kept)
    without = SVC(**params).fit(X[kept], y[kept])
    assert_array_equal(model.classes_, np.arange(count))
    assert_array_equal(model.support_, np.flatnonzero(kept)[without.support_])
    assert_array_equal(model.predict(X), without.predict(X))
    assert_allclose(model.predict_proba(X)[:, others], without.predict_proba(X), atol=1e-5)
    assert not model.predict_proba(X)[:, absent].any()
    assert (model.decision_function(X).argmin(axis=1) == absent).all()
    pairs = model.set_params(decision_function_shape="ovo").decision_function(X)
    assert_allclose(pairs, X @ model.coef_.T + model.intercept_, atol=1e-9)
    assert model.n_iter_.shape == pairs.shape[1:]
    if form is np.asarray:
        weights = svm._base._one_vs_one_coef(model.dual_coef_, model.n_support_, X[model.support_])
        assert_allclose(weights, model.coef_, atol=1e-9)


@pytest.mark.parametrize(
    ("params", "weights", "message"),
    [
        ({"C": 0}, None, "'C' parameter"),
        ({"degree": 10**30, "kernel": "poly"}, None, "degree is too large"),
        ({"n_jobs": 0}, None, "n_jobs"),
        ({"class_weight": {0: -1}}, None, "class weight"),
        ({"C": np.inf, "kernel": "linear"}, None, "overlap"),
        ({"kernel": lambda a, b: np.full((len(a), len(b)), np.nan)}, None, "NaN"),
        ({}, [1.0] * 199 + [-1.0], "row 199"),
        ({}, [np.nan] * 200, "NaN"),
        ({}, [1.0], "incompatible shapes"),
    ],
)
def test_a_bad_fit_raises_and_leaves_no_model(params, weights, message):
    X, y = classes()
    model = SVC().fit(X, y).set_params(**params)
    with pytest.raises(ValueError, match=message):
        model.fit(X, y, weights)
    if "C" not in params:
        with pytest.raises(NotFittedError):
            model.predict(X)


@pytest.mark.parametrize(("array", "value"), [("indices", 99), ("indices", -1), ("indptr", 10**8)])
def test_a_damaged_sparse_matrix_is_refused(array, value):
    X, y = classes()
    table = sp.csr_array(X)
    getattr(table, array)[3] = value
    with pytest.raises(ValueError):
        SVC().fit(table, y)


def test_bad_rows_to_predict_get_scikit_learns_words():
    model = SVC().fit(*classes())
    for rows, message in [(np.full((1, 6), np.nan), "contains NaN"), (np.ones((1, 5)), "has 5 f")]:
        with pytest.raises(ValueError, match=message):
            model.predict(rows)


def test_a_tolerance_out_of_reach_gives_the_nearest_model_and_a_warning():
    with pytest.warns(ConvergenceWarning, match="KKT gap"):
        model = SVC(tol=1e-300).fit(*classes())
    assert model.fit_status_ == 1
    assert kkt_gap(model, *classes()) < 1e-9


def test_nu_is_refused_when_too_large_and_raised_when_too_small():
    X, y = classes(weights=[0.8], flip_y=0.2)
    with pytest.raises(ValueError, match="specified nu is infeasible"):
        NuSVC(nu=0.9).fit(X, y)
    with pytest.warns(UserWarning, match="was raised"):
        NuSVC(nu=0.01, kernel="linear").fit(X, y)
