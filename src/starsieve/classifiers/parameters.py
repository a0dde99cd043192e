"""Checks of an estimator's parameters, with messages that name them."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from starsieve.errors import StarsieveError, some_of


class CheckedParameters:
    random_state: Any

    def _seed(self) -> int:
        """`random_state` as a number, whichever of scikit-learn's forms it has."""
        if isinstance(self.random_state, Integral):
            return int(self.random_state) % 2**32
        return int(check_random_state(self.random_state).randint(2**31))

    def _number(self, name: str, low: float, high: float = np.inf, above: bool = False) -> float:
        """The parameter `name`, checked to be from `low` (or `above` it) to `high`."""
        value: Any = getattr(self, name)
        is_number = isinstance(value, Real) and not isinstance(value, bool)
        if not (is_number and low <= value <= high and value < np.inf) or (above and value == low):
            floor = f"above {low:g}" if above else f"of at least {low:g}"
            ceiling = f" and at most {high:g}" if high < np.inf else ""
            raise self._wrong(name, f"a number {floor}{ceiling}")
        return float(value)

    def _count(self, name: str, low: int = 1) -> int:
        """The parameter `name`, checked to be a whole number of at least `low`."""
        value: Any = getattr(self, name)
        if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < low:
            raise self._wrong(name, f"a whole number of at least {low}")
        return int(value)

    def _choice(self, name: str, choices: Any) -> Any:
        """The parameter `name`, checked to be one of `choices`."""
        if getattr(self, name) not in tuple(choices):
            raise self._wrong(name, f"one of {some_of(choices, 20)}")
        return getattr(self, name)

    def _wrong(self, name: str, wanted: str) -> StarsieveError:
        given = getattr(self, name)
        return StarsieveError(f"{type(self).__name__}: {name} must be {wanted}, not {given!r}.")
