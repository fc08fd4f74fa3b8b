"""Arrays on their way to the native module, and back."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn import get_config
from sklearn.utils import check_array

from ._types import Array, Floats, Matrix, Table

#: What scikit-learn's validation must deliver. Either type of float is read where it lies.
LAYOUT: dict[str, Any] = {"dtype": [np.float64, np.float32], "order": "C", "accept_sparse": "csr"}


def is_ready(X: Table) -> bool:
    """Whether `X` already has the `LAYOUT` of a dense table."""
    return (
        type(X) is np.ndarray
        and X.ndim == 2
        and X.size > 0
        and X.dtype in (np.float64, np.float32)
        and X.flags.c_contiguous
        and X.flags.aligned
    )


def is_whole_numbers(y: Any) -> bool:
    """Whether `y` is a vector of integers, which need no checks."""
    return type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in "iu"


def _packed(values: Any, dtype: Any = None) -> Array:
    array: Array = np.require(values, dtype, ("C", "A", "E"))
    return array


def to_native(X: Table) -> Matrix:
    """Takes a table that has the `LAYOUT`, and never changes it."""
    if not sp.issparse(X):
        return _packed(X)
    # SciPy's own routines trust the indices, and its check of them rewrites the matrix.
    X = sp.csr_array((X.data, X.indices, X.indptr), shape=X.shape)
    X.check_format(full_check=True)
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return _packed(X.indptr), _packed(X.indices), _packed(X.data), X.shape[1]


def from_native(matrix: Matrix) -> Table:
    if not isinstance(matrix, tuple):
        return matrix
    starts, columns, values, width = matrix
    # SciPy narrows the indices where it can.
    return csr(sp.csr_matrix((values, columns, starts), shape=(len(starts) - 1, width)))


def csr(table: Table) -> Table:
    """The kind of sparse table that scikit-learn is set to return."""
    is_array = get_config().get("sparse_interface") == "sparray"
    return (sp.csr_array if is_array else sp.csr_matrix)(table)


def dense(table: Table) -> Table:
    return table.toarray() if sp.issparse(table) else table


def floats(values: Any) -> Floats:
    return _packed(values, np.float64)


def checked_weights(sample_weight: Any, rows: int) -> Floats | None:
    if sample_weight is None:
        return None
    if np.isscalar(sample_weight):
        sample_weight = np.full(rows, sample_weight)
    weights = floats(
        check_array(
            sample_weight, ensure_2d=False, ensure_min_samples=0, input_name="sample_weight"
        )
    )
    if weights.shape != (rows,):
        raise ValueError(
            f"sample_weight and X have incompatible shapes: {weights.shape} for {rows} samples"
        )
    return weights
