"""What all the estimators share: fitting, fitted attributes, prediction and files."""

import warnings
from collections.abc import Callable
from numbers import Integral
from os import PathLike
from typing import Any, ClassVar, Literal, Self

import numpy as np
import scipy.sparse as sp
from sklearn import get_config
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array, check_consistent_length, column_or_1d
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _native
from ._arrays import (
    LAYOUT,
    checked_weights,
    csr,
    dense,
    floats,
    from_native,
    is_ready,
    is_whole_numbers,
    to_native,
)
from ._run import running, threads
from ._types import Array, Data, Floats, Kernel, Matrix, Run, Table

#: The parameters that the native module takes as they are, from the estimators that have them.
SETTINGS = ("C", "nu", "epsilon", "degree", "gamma", "coef0")
SETTINGS_OF_SOLVER = ("tol", "shrinking", "cache_size", "max_iter")


def constraints_of(peer: Any) -> dict[str, Any]:
    """The parameters' ranges, and so the errors, are those of scikit-learn's own class."""
    return {**peer._parameter_constraints, "n_jobs": [Integral, None]}


def _support_vectors(model: _native.Model) -> Table:
    is_precomputed = model.settings()["kernel"] == "precomputed"
    return np.empty((0, 0)) if is_precomputed else from_native(model.support_vectors())


class BaseSVM(BaseEstimator):
    _task: ClassVar[str]
    kernel: Kernel
    max_iter: int
    n_jobs: int | None
    verbose: int

    support_: Array
    support_vectors_: Table
    n_support_: Array
    dual_coef_: Table
    intercept_: Floats
    n_iter_: Any
    fit_status_: int
    shape_fit_: tuple[int, ...]
    kkt_gap_: float

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.sparse = self.kernel != "precomputed"
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        # The model has them too.
        state.pop("support_vectors_", None)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if self.__sklearn_is_fitted__():
            self.support_vectors_ = _support_vectors(self._model)

    def fit(self, X: Table, y: Any, sample_weight: Any = None) -> Self:
        """Trains on the rows of `X`. A weight multiplies its row's C, and 0 leaves the row out."""
        self._begin_fit()
        data = self._training_data(X, y, sample_weight)
        return self._train(data, self._settings())

    def _begin_fit(self) -> None:
        if not get_config()["skip_parameter_validation"]:
            self._validate_params()
        # A fit that fails must not leave the last model under new classes or names.
        self.__dict__.pop("_model", None)
        self._fit_rows = None

    def _settings(self) -> dict[str, Any]:
        given = {name: getattr(self, name, None) for name in SETTINGS + SETTINGS_OF_SOLVER}
        kernel = "precomputed" if callable(self.kernel) else self.kernel
        settings = {name: value for name, value in given.items() if value is not None}
        return {**settings, "task": self._task, "kernel": kernel}

    def _training_data(self, X: Table, y: Any, sample_weight: Any) -> Data:
        if callable(self.kernel):
            check_consistent_length(X, y)
            self._fit_rows = X
            rows = X.shape[0] if hasattr(X, "shape") else len(X)
            self.shape_fit_ = getattr(X, "shape", (rows,))
            table = check_array(dense(self.kernel(X, X)), **LAYOUT)
            if table.size == 1:
                # scikit-learn takes a single value for all pairs of rows.
                table = np.full((rows, rows), table.item())
        else:
            if sp.issparse(X) and self.kernel == "precomputed":
                raise TypeError("Sparse precomputed kernels are not supported.")
            table, y = self._validated(X, y)
            self.shape_fit_ = table.shape
        rows = self.shape_fit_[0]
        if (callable(self.kernel) or self.kernel == "precomputed") and table.shape != (rows, rows):
            raise ValueError(
                "Precomputed matrix must be a square matrix. "
                f"Input is a {table.shape[0]}x{table.shape[1]} matrix, for {rows} samples."
            )
        self._refuses_sparse = not sp.issparse(table)
        targets, weights = self._targets(y), checked_weights(sample_weight, rows)
        if weights is not None:
            self._check_weights(targets, weights)
        return to_native(table), targets, weights

    def _validated(self, X: Table, y: Any) -> tuple[Table, Any]:
        # Validation takes longer than a small fit.
        is_small = is_ready(X) and X.size < 100_000
        if not (is_small and is_whole_numbers(y) and len(X) == len(y) and np.isfinite(X).all()):
            return validate_data(self, X, y, **LAYOUT)  # type: ignore[no-any-return]
        self.n_features_in_ = X.shape[1]
        self.__dict__.pop("feature_names_in_", None)
        return X, y

    def _targets(self, y: Any) -> Floats | None:
        return floats(column_or_1d(y, warn=True))

    def _check_weights(self, targets: Floats | None, weights: Floats) -> None:
        if not (weights > 0).any():
            raise ValueError("Invalid input - all samples have zero or negative weights.")

    def _train(self, data: Data, settings: dict[str, Any]) -> Self:
        with running(type(self).__name__, self.n_jobs, self.verbose) as run:
            model, is_cut_short, shortfall = _native.fit(data, settings, run)
        self._adopt(model)
        self._report(model.support_rows, model.steps, is_cut_short, shortfall)
        return self

    def _adopt(self, model: _native.Model) -> None:
        """Sets the attributes that follow from a model, wherever it comes from."""
        self._model = model
        settings = model.settings()
        self._gamma = settings.get("gamma", 0.0)
        self.kkt_gap_ = model.kkt_gap
        self.support_vectors_ = _support_vectors(model)
        dual_coef, rho = model.libsvm_arrays()
        self._describe(dual_coef, 0.0 - rho)
        if sp.issparse(self.support_vectors_):
            self.dual_coef_ = csr(self.dual_coef_)
        if model.is_scaled and settings["kernel"] == "linear":
            self.intercept_ = self._signed(-model.hyperplanes()[1])

    def _describe(self, dual_coef: Floats, intercept: Floats) -> None:
        """Takes LIBSVM's signs."""
        self.dual_coef_, self.intercept_ = dual_coef, intercept
        self.n_support_ = np.array(self._model.support_counts, np.int32)

    def _signed(self, by_decision: Table) -> Table:
        """Turns the model's decision functions, along the first axis, into scikit-learn's."""
        return by_decision

    def _report(self, rows: Array, steps: Array, is_cut_short: bool, shortfall: str | None) -> None:
        """Sets the attributes that only training knows."""
        self.support_ = rows.astype(np.int32)
        self.n_iter_ = self._iterations(steps)
        self.fit_status_ = int(is_cut_short or shortfall is not None)
        if is_cut_short:
            shortfall = (
                f"Solver terminated early (max_iter={self.max_iter}).  Consider pre-processing "
                "your data with StandardScaler or MinMaxScaler."
            )
        elif shortfall:
            shortfall += f". The model returned has a KKT gap of {self.kkt_gap_:.1e}."
        if shortfall:
            warnings.warn(shortfall, ConvergenceWarning, stacklevel=4)

    def _iterations(self, steps: Array) -> Any:
        return int(steps[0])

    @property
    def coef_(self) -> Table:
        """A linear model's weights, with a row for each decision function."""
        if self.kernel != "linear":
            raise AttributeError("coef_ is only available when using a linear kernel")
        check_is_fitted(self)
        weights = self._signed(from_native(self._model.hyperplanes()[0]))
        is_sparse = sp.issparse(self.support_vectors_)
        coef = csr(weights) if is_sparse else weights.toarray()
        (coef.data if is_sparse else coef).flags.writeable = False
        return coef

    def _evaluate(self, method: Callable[[_native.Model, Matrix, Run], Floats], X: Table) -> Floats:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        if self._takes_as_is(X):
            # Validation takes far longer than a row's prediction. It still words any error.
            try:
                return method(self._model, X, (1 if len(X) == 1 else threads(self.n_jobs), None))
            except ValueError:
                pass
        return method(
            self._model, to_native(self._rows_to_predict(X)), (threads(self.n_jobs), None)
        )

    def _takes_as_is(self, X: Table) -> bool:
        return (
            is_ready(X)
            and self._fit_rows is None
            and X.shape[1] == getattr(self, "n_features_in_", None)
            and not hasattr(self, "feature_names_in_")
        )

    def _rows_to_predict(self, X: Table) -> Table:
        if callable(self.kernel):
            X = check_array(dense(self.kernel(X, self._fit_rows)), **LAYOUT)
            if X.shape[1] != self.shape_fit_[0]:
                raise ValueError(
                    f"X.shape[1] = {X.shape[1]} should be equal to {self.shape_fit_[0]}, "
                    "the number of samples at training time"
                )
            return X
        X = validate_data(self, X, reset=False, **LAYOUT)
        if sp.issparse(X) and self._refuses_sparse:
            name = type(self).__name__
            raise ValueError(f"cannot use sparse input in {name!r} trained on dense data")
        return X

    def _labels(self) -> list[str]:
        """The text of each of the model's classes."""
        return []

    def _named_model(self) -> _native.Model:
        check_is_fitted(self)
        return self._model.named(self._labels(), list(getattr(self, "feature_names_in_", [])))

    def save(self, path: str | PathLike[str], format: Literal["smo", "libsvm"] = "smo") -> None:
        """Writes a model file, which `smo_svm.load`, the C library and the command line read."""
        self._named_model().save(path, format)

    def to_c_header(self, path: str | PathLike[str] | None = None, *, name: str = "model") -> str:
        """The model as a C99 header with the function `<name>_predict`, also written to `path`."""
        return self._named_model().c_header(name, path)
