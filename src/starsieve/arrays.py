"""Names for the array types that the packages pass to each other."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.floating[Any]]
Integers: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Index: TypeAlias = int | np.integer[Any]  # a constant cast to int64 spares Numba a compilation

# A float array or a SciPy CSR array, rows by columns. NaN is a missing cell, and a nominal
# column holds the position of each cell's level.
Matrix: TypeAlias = Any
