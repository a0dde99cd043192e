"""How a model is to be trained."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from starsieve.errors import StarsieveError

DEFAULT_COPIES = 5


@dataclass(frozen=True)
class Recipe:
    """Features, selection and classifier. The fields follow the options of `starsieve train`.

    features: for light curves, a set's name, or a list of sets and features.
    metadata_features: columns of the metadata to use as features too.
    params: the classifier's settings; `select.KEY` for the selector's; `augment`, the number of
        thinned copies of each star; and `tolerance`, the accuracy that a cascade may give up.
    costs: `costs[true][predicted]`, by the classes' names.
    transform: for tables, "log2" or "logcpm".
    """

    features: str | Sequence[str] = "fast"
    select: str | None = None
    keep: int | str | None = None
    mass: float | str | None = None
    classifier: str = "auto"
    params: Mapping[str, Any] = field(default_factory=dict)
    costs: Mapping[str, Mapping[str, float]] | None = None
    priors: str = "uniform"
    seed: int = 0
    transform: str | None = None
    metadata_features: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.keep is not None and self.mass is not None:
            raise StarsieveError("--keep and --mass both say where to cut. Give one of them.")
        if self.select is None and (self.keep, self.mass) != (None, None):
            raise StarsieveError("--keep and --mass need a selector. Add --select NAME.")
        if self.select is None and self.selector_params:
            raise StarsieveError("--param select.KEY needs a selector. Add --select NAME.")
        if not isinstance(self.copies, int) or self.copies < 0:
            raise StarsieveError(f"augment must be a whole number from 0, not {self.copies!r}.")

    @property
    def copies(self) -> int:
        return self.params.get("augment", DEFAULT_COPIES)

    @property
    def selector_params(self) -> dict[str, Any]:
        own = (key for key in self.params if key.startswith("select."))
        return {key.removeprefix("select."): self.params[key] for key in own}

    @property
    def classifier_params(self) -> dict[str, Any]:
        return {
            key: value
            for key, value in self.params.items()
            if key not in ("augment", "tolerance") and not key.startswith("select.")
        }
