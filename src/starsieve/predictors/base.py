"""What every predictor is."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from starsieve.arrays import Array, Floats, Matrix
from starsieve.errors import StarsieveError


class PlainData(ABC):
    """A frozen dataclass whose fields are arrays, JSON scalars, plain data, or lists of plain data.

    The model file stores the fields by name, so `kind` and the field names are part of its format.
    `starsieve.model.kinds` lists every kind.
    """

    kind: ClassVar[str]

    @abstractmethod
    def check(self, n_features: int, n_classes: int) -> None:
        """Raise `StarsieveError` unless every shape and index is safe for a kernel to trust."""

    def require(self, condition: object, what: str) -> None:
        if not condition:
            raise StarsieveError(f"its {self.kind} predictor has wrong {what}")

    def require_array(self, name: str, dtype: type, *shape: int | None) -> Array:
        """Check the type and shape of a field; None stands for any length."""
        array = getattr(self, name)
        self.require(
            isinstance(array, np.ndarray)
            and array.dtype == dtype
            and array.ndim == len(shape)
            and all(want in (None, got) for want, got in zip(shape, array.shape, strict=True)),
            name,
        )
        return array


class Predictor(PlainData):
    """What learning ends in: arrays that give each row its probabilities."""

    @abstractmethod
    def predict_proba(self, X: Matrix) -> Floats:
        """Each row's probability of each class. A row's result never depends on the others."""
