"""SVC and SVR for Dask arrays that no one machine holds. The support vectors must fit one."""

import copy
from contextlib import suppress
from typing import Any, Self

import dask.array as da
import numpy as np
import scipy.sparse as sp
from dask.base import is_dask_collection
from dask.delayed import Delayed, delayed
from distributed import get_client
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import compute_class_weight
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _classifiers, _regressors
from ._base import BaseSVM
from ._partition import Partition, Problem, Survey
from ._rounds import Rounds, gather
from ._run import running
from ._types import Array, Table

__all__ = ["SVC", "SVR"]


def _array(table: Any) -> Any:
    """A Dask array whose blocks are whole rows."""
    if hasattr(table, "to_dask_array"):
        table = table.to_dask_array()
    elif not is_dask_collection(table):
        table = da.from_array(table if sp.issparse(table) else np.asarray(table))
    return table.rechunk({1: -1}) if table.ndim == 2 and table.numblocks[1] > 1 else table


def _blocks_beside(X: Any, column: Any, name: str) -> list[Any]:
    if column is None:
        return [None] * X.numblocks[0]
    column = _array(column)
    # Data frames do not know their lengths. Each partition checks its own.
    if np.isnan(X.shape[0] + column.shape[0]):
        if column.numblocks[0] != X.numblocks[0]:
            raise ValueError(f"X and {name} differ in partitions; call compute_chunk_sizes()")
    elif column.shape[0] != X.shape[0]:
        raise ValueError(f"X has {X.shape[0]} samples, but {name} has {column.shape[0]}")
    elif column.chunks[0] != X.chunks[0]:
        column = column.rechunk({0: X.chunks[0]})
    return list(column.to_delayed().ravel())


def _partitions(X: Any, y: Any, sample_weight: Any, has_classes: bool) -> list[Delayed]:
    columns = _blocks_beside(X, y, "y"), _blocks_beside(X, sample_weight, "sample_weight")
    blocks = zip(X.to_delayed().ravel(), *columns, strict=True)
    partitions = [delayed(Partition)(*block, has_classes) for block in blocks]
    # With no cluster to keep them, they are read again in each round.
    with suppress(ValueError):
        return list(get_client().persist(partitions))
    return partitions


def _gamma_by_variance(surveys: list[Survey]) -> float:
    sizes, means = [s.shape[0] for s in surveys], [s.mean for s in surveys]
    mean = np.average(means, weights=sizes)
    variance = np.average([s.variance + (s.mean - mean) ** 2 for s in surveys], weights=sizes)
    return 1.0 / (surveys[0].shape[1] * float(variance)) if variance > 0 else 1.0


def _on_block(block: Table, estimator: BaseSVM, method: str, like: Array) -> Any:
    return getattr(estimator, method)(block) if block.shape[0] > 0 else like


class Distributed(BaseSVM):
    n_rounds_: int
    n_rows_sent_: int

    def fit(self, X: Table, y: Any, sample_weight: Any = None) -> Self:
        """Trains on Dask arrays or data frames, whose rows stay on the workers."""
        self._begin_fit()
        if callable(self.kernel) or self.kernel == "precomputed":
            raise ValueError("a callable or precomputed kernel cannot be fitted in partitions")
        if y is None:
            raise ValueError("this estimator requires y to be passed, but the target y is None")
        if (rows := _array(X)).ndim != 2:
            raise ValueError(f"Expected 2D array, got {rows.ndim}D array instead")
        validate_data(self, _head(X, rows), skip_check_array=True)
        partitions = _partitions(rows, y, sample_weight, self._task == "SVC")
        surveys = gather([delayed(Partition.survey)(part) for part in partitions])
        sizes = [survey.shape[0] for survey in surveys]
        if sum(sizes) == 0:
            raise ValueError("X has no samples")
        rounds = Rounds(partitions, sizes, self._problem(surveys))
        self._check_weights(rounds.held.targets, rounds.held.weights)
        with running(type(self).__name__, self.n_jobs, self.verbose) as run:
            ending = rounds.solve(run)
        self.shape_fit_, self._refuses_sparse = (sum(sizes), rows.shape[1]), False
        self._adopt(rounds.model.checked_on(sum(sizes), rounds.tolerance, rounds.gap))
        self._report(rounds.support, rounds.steps, *ending)
        # There can be more rows than 32 bits count.
        self.support_ = rounds.support
        self.n_rounds_, self.n_rows_sent_ = rounds.count, rounds.rows_sent
        return self

    def _problem(self, surveys: list[Survey]) -> Problem:
        settings = BaseSVM._settings(self)
        if settings["gamma"] == "scale":
            settings["gamma"] = _gamma_by_variance(surveys)
        return Problem(settings, None, None)

    def _lazily(self, method: str, X: Table) -> Any:
        """The result of `method`, which is a Dask array if `X` is."""
        check_is_fitted(self)
        rows = _array(X)
        if rows.ndim != 2:
            raise ValueError(f"Expected 2D array, got {rows.ndim}D array instead")
        validate_data(self, _head(X, rows), reset=False, skip_check_array=True)
        # The names have been checked, and Dask runs a task on each core.
        local = copy.copy(self).set_params(n_jobs=1)
        vars(local).pop("feature_names_in_", None)
        like = getattr(local, method)(np.zeros((1, rows.shape[1])))[:0]
        return rows.map_blocks(
            _on_block,
            delayed(local, traverse=False),
            method,
            delayed(like),
            chunks=(rows.chunks[0], *like.shape[1:]),
            drop_axis=[1] if like.ndim == 1 else [],
            meta=like,
        )

    def score(self, X: Table, y: Any, sample_weight: Any = None) -> float:
        """Accuracy, or R² for regression. It brings a few numbers for each row to the client."""
        y, sample_weight = gather([y, sample_weight])
        metric = accuracy_score if self._task == "SVC" else r2_score
        return float(metric(y, gather([self.predict(X)])[0], sample_weight=sample_weight))


def _head(X: Table, rows: Any) -> Any:
    """A stand-in that has the columns of `X`."""
    if hasattr(X, "columns"):
        return X._meta if is_dask_collection(X) else X.head(0)
    return np.empty((1, rows.shape[1]))


class SVC(Distributed, _classifiers.SVC):
    """`smo_svm.SVC` by partition, without probabilities. It adds `n_rounds_` and `n_rows_sent_`."""

    def _begin_fit(self) -> None:
        super()._begin_fit()
        if self._wants_probabilities():
            raise ValueError("probability=True needs all the rows on one machine")

    def _problem(self, surveys: list[Survey]) -> Problem:
        labels = np.concatenate([survey.classes for survey in surveys if survey.shape[0] > 0])
        counts = np.concatenate([survey.counts for survey in surveys])
        self._set_classes(np.unique(labels))
        self.class_weight_ = compute_class_weight(
            self.class_weight, classes=self.classes_, y=labels, sample_weight=counts
        )
        return Problem(super()._problem(surveys).settings, self.classes_, self.class_weight_)

    def predict(self, X: Table) -> Any:
        """The class of each row: lazily, by partition, if `X` is Dask's."""
        return self._lazily("predict", X) if is_dask_collection(X) else super().predict(X)

    def decision_function(self, X: Table) -> Any:
        """Each row's decision values: lazily, by partition, if `X` is Dask's."""
        if is_dask_collection(X):
            return self._lazily("decision_function", X)
        return super().decision_function(X)


class SVR(Distributed, _regressors.SVR):
    """`smo_svm.SVR` by partition. It adds `n_rounds_` and `n_rows_sent_`."""

    def predict(self, X: Table) -> Any:
        """The value of each row: lazily, by partition, if `X` is Dask's."""
        return self._lazily("predict", X) if is_dask_collection(X) else super().predict(X)
