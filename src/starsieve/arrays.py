"""Names for the array types that the packages pass to each other."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.floating[Any]]
Integers: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Index: TypeAlias = int | np.integer[Any]  # a constant cast to int64 spares Numba a compilation
Row: TypeAlias = Any  # a `record` in a kernel, whose fields are attributes

# A float array or a SciPy CSR array, rows by columns. NaN is a missing cell, and a nominal
# column holds the position of each cell's level.
Matrix: TypeAlias = Any


def record(fields: str) -> np.dtype[np.void]:
    """The type of a row of named floats. `name[4,3]` among the `fields` is an array of them."""
    parts = (field.rstrip("]").partition("[") for field in fields.split())
    return np.dtype(
        [
            (name, float, tuple(map(int, shape.split(","))) if shape else ())
            for name, _, shape in parts
        ]
    )


def as_columns(records: Array) -> Floats:
    """The same memory as plain floats, with the fields along a new last axis."""
    return records[..., None].view(float)
