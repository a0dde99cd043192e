"""Selectors by the names that the command line uses."""

from typing import Any

from starsieve.errors import StarsieveError
from starsieve.selection.base import Selector
from starsieve.selection.cmim import CMIM
from starsieve.selection.cut import DEFAULT_KEEP, Amount, count_to_keep, share_of_mass
from starsieve.selection.fcbf import FCBF
from starsieve.selection.forest import ForestEntropy, ForestGini, ForestPermutation
from starsieve.selection.jmi import JMI
from starsieve.selection.mrmr import MRMR
from starsieve.selection.univariate import GainRatio, InfoGain, SymmetricalUncertainty

SELECTORS: dict[str, type[Selector]] = {
    "infogain": InfoGain,
    "gainratio": GainRatio,
    "su": SymmetricalUncertainty,
    "fcbf": FCBF,
    "cmim": CMIM,
    "mrmr": MRMR,
    "jmi": JMI,
    "forest-gini": ForestGini,
    "forest-entropy": ForestEntropy,
    "forest-permutation": ForestPermutation,
}
_SET_BY_OPTIONS = {"k", "mass", "categorical_features", "random_state", "n_jobs"}


def make_selector(
    name: str,
    /,
    keep: Amount | None = None,
    mass: Amount | None = None,
    seed: int = 0,
    categorical_features: Any = None,
    **params: Any,
) -> Selector:
    """The selector `name`, unfitted. `keep` is 50, "50" or "10%"; `mass` is 0.25 or "25%"."""
    if name.lower() not in SELECTORS:
        raise StarsieveError(f"There is no selector {name}. Use one of {', '.join(SELECTORS)}.")
    if keep is not None and mass is not None:
        raise StarsieveError("--keep and --mass are two ways to cut a ranking. Give one of them.")
    keep = DEFAULT_KEEP if keep is None else keep
    count_to_keep(keep, n_columns=1)  # a slip is reported now, not after the files are read
    selector = SELECTORS[name.lower()]()
    known = selector.get_params()
    if unknown := [key for key in params if key not in known]:
        settings = ", ".join(sorted(known.keys() - _SET_BY_OPTIONS))
        raise StarsieveError(f"The selector {name} has no setting {unknown[0]}. It has {settings}.")
    given = {"k": keep, "categorical_features": categorical_features}
    given |= {"mass": None if mass is None else share_of_mass(mass)}
    given |= {"random_state": seed} if "random_state" in known else {}
    return selector.set_params(**given | params)
