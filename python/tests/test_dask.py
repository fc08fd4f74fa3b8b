"""Searches and fits on a cluster of two processes, on the loopback address."""

import os

import dask
import dask.array as da
import dask.dataframe as dd
import joblib
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal
from problems import classes, kkt_gap, numbers
from sklearn.model_selection import GridSearchCV

import smo_svm
from smo_svm import _rounds
from smo_svm._run import threads
from smo_svm.dask import SVC, SVR


@pytest.fixture(scope="module")
def client():
    # Even without a dashboard, the scheduler serves HTTP at this address.
    options = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        # Or an idle worker could take over a task, and fetch its partition.
        dask.config.set({"distributed.scheduler.work-stealing": False}),
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs=options,
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(_rounds, "LEAST_BATCH", 100)


def chunked(*arrays):
    return [da.from_array(array, chunks=700) for array in arrays]


def assert_optimal(model, X, y, weights=None):
    assert model.kkt_gap_ == pytest.approx(kkt_gap(model, X, y, weights), abs=1e-9)
    assert model.kkt_gap_ <= model.tol
    assert_array_equal(model.support_vectors_, X[model.support_])


def test_a_grid_search_runs_on_the_workers(client):
    X, y = classes()
    search = GridSearchCV(smo_svm.SVC(), {"C": [0.1, 1, 10]}, n_jobs=-1)
    wanted = search.set_params(n_jobs=1).fit(X, y).cv_results_["mean_test_score"]
    scoring = {
        "score": "accuracy",
        "process": lambda *_: os.getpid(),
        "threads": lambda *_: threads(None),
    }
    with joblib.parallel_config(backend="dask"):
        results = search.set_params(n_jobs=-1, scoring=scoring, refit=False).fit(X, y).cv_results_
    assert_array_equal(results["mean_test_score"], wanted)
    assert set(results["split0_test_process"]) <= set(client.run(os.getpid).values())
    assert set(results["mean_test_threads"]) == {1}


def test_partitions_sorted_by_class_reach_the_optimum(client, tmp_path):
    X, y = classes(3, rows=4000, class_sep=2, weights=[0.7, 0.28])
    X, y = X[np.argsort(y)], np.array(["a", "b", "c"])[np.sort(y)]
    model = SVC().fit(*chunked(X, y))
    assert_optimal(model, X, y)
    assert model.n_rounds_ > 2
    assert model.n_rows_sent_ < len(X) / 2
    local = smo_svm.SVC().fit(X, y)
    assert np.mean(model.predict(X) == local.predict(X)) > 0.999
    model.save(tmp_path / "model")
    assert smo_svm.load(tmp_path / "model").kkt_gap_ == model.kkt_gap_


def test_weights_reach_the_optimum(client):
    X, y = classes(rows=2000, weights=[0.8])
    weights = np.random.default_rng(0).integers(3, size=len(y)) / 2
    model = SVC(class_weight="balanced").fit(*chunked(X, y, weights))
    assert_allclose(model.class_weight_, len(y) / (2 * np.bincount(y)))
    assert_optimal(model, X, y, weights)


def test_a_regression_reaches_the_optimum(client):
    X, y = numbers(3000)
    model = SVR(epsilon=0.2).fit(da.from_array(X, (500, 2)), da.from_array(y, 1100))
    assert_optimal(model, X, y)
    assert model.score(*chunked(X, y)) == pytest.approx(smo_svm.SVR.score(model, X, y))


def test_partitions_stay_with_their_workers(client):
    def moved():
        logs = client.run(lambda dask_worker: list(dask_worker.transfer_incoming_log)).values()
        keys = (str(key) for log in logs for transfer in log for key in transfer["keys"])
        return {key for key in keys if key.startswith("Partition")}

    X, y = classes(rows=8000)
    before = moved()
    SVC().fit(da.from_array(X, (400, 6)), da.from_array(y, 400))
    assert moved() == before


def test_a_fit_outlives_a_worker(client, monkeypatch):
    X, y = classes(rows=4000)
    undisturbed = SVC().fit(*chunked(X, y))
    check, before = _rounds.Rounds._check, set(client.run(os.getpid).values())

    def check_after_a_death(rounds):
        if rounds.count == 2:
            holder = max(client.has_what().items(), key=lambda item: len(item[1]))[0]
            os.kill(client.run(os.getpid, workers=[holder])[holder], 9)
        return check(rounds)

    monkeypatch.setattr(_rounds.Rounds, "_check", check_after_a_death)
    model = SVC().fit(*chunked(X, y))
    client.wait_for_workers(2)
    assert set(client.run(os.getpid).values()) != before
    assert_array_equal(model.dual_coef_, undisturbed.dual_coef_)


@pytest.mark.parametrize("count", [2, 3])
def test_prediction_is_lazy(client, count):
    X, y = classes(count, rows=1000)
    model = SVC().fit(*chunked(X, y))
    broken = da.from_delayed(dask.delayed(np.load)("no such file"), (5, 6), float)
    rows = da.concatenate([da.from_array(X, ((600, 0, 400), 6)), broken])
    for method in (model.predict, model.decision_function):
        lazy, wanted = method(rows), method(X)
        assert (lazy.shape[1:], lazy.dtype) == (wanted.shape[1:], wanted.dtype)
        assert_allclose(lazy[:1000].compute(), wanted)


def test_sparse_blocks_and_unknown_lengths(client):
    X, y = classes(rows=2000)
    X = np.maximum(X, 0)
    rows, labels = chunked(X, y)
    rows = rows.rechunk({1: -1})
    wanted = smo_svm.SVC(tol=1e-6).fit(X[700:], y[700:]).decision_function(X)
    sparse = SVC(tol=1e-6).fit(rows[700:].map_blocks(sp.csr_matrix), labels[700:])
    is_late = da.arange(2000, chunks=700) >= 700
    filtered = SVC(tol=1e-6).fit(rows[is_late], labels[is_late])
    for model in (sparse, filtered):
        assert_allclose(model.decision_function(X), wanted, atol=1e-4)


def test_data_frames_keep_their_names(client):
    X, y = classes(rows=1000)
    names = list("abcdef")
    table = pd.DataFrame(X, columns=names).assign(label=np.array(["no", "yes"])[y])
    frame = dd.from_pandas(table, npartitions=3)
    model = SVC(tol=1e-6).fit(frame[names], frame["label"])
    local = smo_svm.SVC(tol=1e-6).fit(table[names], table["label"])
    assert list(model.feature_names_in_) == names
    assert_array_equal(model.predict(frame[names]).compute(), local.predict(table[names]))
    assert model.score(frame[names], frame["label"]) == local.score(table[names], table["label"])
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame[names[::-1]])


def test_bad_input_is_refused(client):
    X, y = classes(rows=1000)
    damaged = np.where(np.arange(1000)[:, None] == 900, np.nan, X)
    for model, data, message in [
        (SVC(), (damaged, y), "NaN"),
        (SVC(), (X, y[1:]), "999"),
        (SVC(), (X, 0 * y), "one"),
        (SVC(), (X, y, 0 * y), "zero"),
        (SVC(probability=True), (X, y), "probability"),
        (SVR(kernel="precomputed"), (X, y), "precomputed"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.fit(*chunked(*data))
