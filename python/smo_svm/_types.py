"""Names for the types that the package passes around."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
#: An array, a nested list, a sparse matrix or a data frame.
Table: TypeAlias = Any
#: A dense array, or a CSR matrix's indptr, indices, data and width.
Matrix: TypeAlias = Array | tuple[Array, Array, Array, int]
#: Rows, targets and weights.
Data: TypeAlias = tuple[Matrix, Floats | None, Floats | None]
#: The most threads (0 for the default), and a function that is told the share done.
Run: TypeAlias = tuple[int, Callable[[float], None] | None]

Kernel: TypeAlias = str | Callable[[Any, Any], Any]
Gamma: TypeAlias = Literal["scale", "auto"] | float
ClassWeight: TypeAlias = Literal["balanced"] | Mapping[Any, float] | None
Seed: TypeAlias = int | np.random.RandomState | None
