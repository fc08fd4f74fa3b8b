"""A worker's part of a fit on Dask: its rows, and those of them that violate a model."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from dask.sizeof import sizeof
from sklearn.utils import check_X_y
from sklearn.utils.multiclass import check_classification_targets

from ._arrays import LAYOUT, checked_weights, floats, to_native
from ._native import Model
from ._types import Array, Data, Floats, Table


@dataclass(frozen=True)
class Sample:
    """Some rows, with their numbers among all the partitions' rows."""

    ids: Array
    X: Table
    targets: Floats
    weights: Floats

    @classmethod
    def joined(cls, samples: list[Self]) -> Self:
        """In the order of their numbers."""
        ids, tables, targets, weights = zip(*(vars(s).values() for s in samples), strict=True)
        is_sparse = any(map(sp.issparse, tables))
        X = sp.vstack(list(map(sp.csr_array, tables)), "csr") if is_sparse else np.vstack(tables)
        whole = cls(np.concatenate(ids), X, np.concatenate(targets), np.concatenate(weights))
        return whole[np.argsort(whole.ids)]

    def __getitem__(self, rows: Array) -> Self:
        return type(self)(self.ids[rows], self.X[rows], self.targets[rows], self.weights[rows])

    def __len__(self) -> int:
        return len(self.ids)

    def data(self) -> Data:
        return to_native(self.X), self.targets, self.weights


@dataclass(frozen=True)
class Survey:
    """What the client needs to know of a partition before it can pose the problem."""

    shape: tuple[int, int]
    mean: float
    variance: float
    #: The classes, and the rows that each has.
    classes: Array
    counts: Array


@dataclass(frozen=True)
class Problem:
    settings: dict[str, Any]
    #: Both are `None` for regression.
    classes: Array | None
    class_weights: Floats | None


@dataclass(frozen=True)
class Reply:
    #: Some of the rows that violate the model and that the client lacks, and how many there are.
    sample: Sample
    violators: int
    #: See `Model::violations` in the Rust library.
    extremes: Floats


class Partition:
    def __init__(self, X: Table, y: Any, sample_weight: Any, has_classes: bool) -> None:
        self.X, self.y = X, np.ravel(y)
        if X.shape[0] > 0 or len(self.y) > 0:
            self.X, self.y = check_X_y(X, y, y_numeric=not has_classes, **LAYOUT)
            if has_classes:
                check_classification_targets(self.y)
        self.weights = checked_weights(sample_weight, len(self.y)) if len(self.y) else None
        if self.weights is not None and (self.weights < 0).any():
            raise ValueError("sample_weight has negative values")
        self.has_classes = has_classes

    def __sizeof__(self) -> int:
        # Dask goes by this, to bring tasks to the rows and to spill them to disk.
        return sum(sizeof(array) for array in (self.X, self.y, self.weights))

    def survey(self) -> Survey:
        classes, counts = np.unique(self.y if self.has_classes else [], return_counts=True)
        size = max(self.X.shape[0] * self.X.shape[1], 1)
        values = self.X.data if sp.issparse(self.X) else self.X.ravel()
        mean = values.sum(dtype=np.float64) / size
        squares = np.square(values - mean).sum() + (size - len(values)) * mean**2
        return Survey(self.X.shape, mean, squares / size, classes, counts)

    def _posed(self, problem: Problem, first_id: int) -> Sample:
        ids, targets = first_id + np.arange(len(self.y)), self.y
        weights = np.ones(len(ids)) if self.weights is None else self.weights
        if problem.classes is not None and problem.class_weights is not None:
            targets = np.searchsorted(problem.classes, self.y)
            weights = weights * problem.class_weights[targets]
        return Sample(ids, self.X, floats(targets), weights)

    def first_sample(self, problem: Problem, first_id: int, share: float) -> Sample:
        """A `share` of the rows, with at least one of each class."""
        rows = self._posed(problem, first_id)
        weighty = np.flatnonzero(rows.weights > 0)
        strata = rows.targets[weighty] if self.has_classes else np.zeros(len(weighty))
        is_chosen = np.random.default_rng(first_id).random(len(weighty)) < share
        is_chosen[np.unique(strata, return_index=True)[1]] = True
        return rows[weighty[is_chosen]]

    def check(
        self,
        problem: Problem,
        first_id: int,
        model: Model,
        held: Array,
        support: tuple[Array, Array],
        most: int,
    ) -> Reply:
        """Tests every row. The client holds the rows `held`, of which `support` has the vectors."""
        rows = self._posed(problem, first_id)
        own_support = (support[0] - first_id, support[1])
        violations, extremes = model.violations(
            rows.data(), own_support, problem.settings, (1, None)
        )
        violations[held - first_id] = -np.inf
        # The held rows are within half the tolerance, so a wider gap needs a row beyond this.
        violators = np.flatnonzero(violations > problem.settings["tol"] / 4)
        # The worst violators are mostly noise, and a model of those alone would be far off.
        chosen = np.random.default_rng(first_id).permutation(violators)[:most]
        return Reply(rows[chosen], len(violators), extremes)
