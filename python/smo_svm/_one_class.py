"""OneClassSVM."""

from typing import Any, Self

import numpy as np
from sklearn import svm
from sklearn.base import OutlierMixin
from sklearn.utils.validation import validate_data

from ._arrays import LAYOUT
from ._base import BaseSVM, constraints_of
from ._native import Model
from ._types import Array, Floats, Gamma, Kernel, Table


class OneClassSVM(OutlierMixin, BaseSVM):
    """Tells usual rows (+1) from outliers (-1), which are at most a share `nu` in training.

    It has the parameters and attributes of `sklearn.svm.OneClassSVM`, and `n_jobs` and `kkt_gap_`.
    """

    _task = "OneClassSVM"
    _parameter_constraints = constraints_of(svm.OneClassSVM)

    def __init__(
        self,
        *,
        kernel: Kernel = "rbf",
        degree: int = 3,
        gamma: Gamma = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        nu: float = 0.5,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: int = False,
        max_iter: int = -1,
        n_jobs: int | None = None,
    ) -> None:
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.tol = tol
        self.nu = nu
        self.shrinking = shrinking
        self.cache_size = cache_size
        self.verbose = verbose
        self.max_iter = max_iter
        self.n_jobs = n_jobs

    def fit(self, X: Table, y: Any = None, sample_weight: Any = None) -> Self:
        """Finds the region of the rows of `X`. `y` is not used."""
        return super().fit(X, None, sample_weight)

    def _validated(self, X: Table, y: Any) -> tuple[Table, None]:
        return validate_data(self, X, **LAYOUT), None

    def _targets(self, y: Any) -> None:
        return None

    def _describe(self, dual_coef: Floats, intercept: Floats) -> None:
        super()._describe(dual_coef, intercept)
        self.offset_ = -intercept

    def decision_function(self, X: Table) -> Floats:
        """A value for each row, which is positive for usual ones."""
        return self._evaluate(Model.decision_values, X).ravel()

    def score_samples(self, X: Table) -> Floats:
        """`decision_function` without its offset."""
        return self.decision_function(X) + self.offset_

    def predict(self, X: Table) -> Array:
        """+1 for each usual row, and -1 for each outlier."""
        return self._evaluate(Model.predict, X).astype(np.intp)
