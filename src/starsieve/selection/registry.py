"""Selectors by the names that the command line uses."""

from typing import Any

from starsieve.errors import StarsieveError
from starsieve.selection.base import Selector
from starsieve.selection.boruta import Boruta
from starsieve.selection.cfs import CFS
from starsieve.selection.cmim import CMIM
from starsieve.selection.cut import Amount, count_to_keep, is_auto, share_of_mass
from starsieve.selection.fcbf import FCBF
from starsieve.selection.forest import ForestEntropy, ForestGini, ForestPermutation
from starsieve.selection.ftest import FTest
from starsieve.selection.jmi import JMI
from starsieve.selection.lasso import Lasso
from starsieve.selection.mrmr import MRMR
from starsieve.selection.relieff import ReliefF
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
    "ftest": FTest,
    "lasso": Lasso,
    "boruta": Boruta,
    "relieff": ReliefF,
    "cfs": CFS,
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
    """Make a selector by its name on the command line.

    Parameters
    ----------
    name : str
        A key of `SELECTORS`.
    keep : int or str, optional
        50, "10%" or "auto". By default 50; for boruta and cfs, all that they find.
    mass : float or str, optional
        In place of `keep`: 0.25 or "25%" of the summed score.
    seed : int
    categorical_features : optional
        See `Selector`.
    **params
        The selector's other settings, such as `fdr` for ftest.

    Returns
    -------
    Selector
        Unfitted.

    Examples
    --------
    >>> make_selector("lasso", keep="auto", l1_ratio=1)
    Lasso(k='auto', l1_ratio=1)
    """
    if name.lower() not in SELECTORS:
        raise StarsieveError(f"There is no selector {name}. Use one of {', '.join(SELECTORS)}.")
    cuts = {"keep": keep, "mass": mass, "fdr": params.get("fdr")}
    if len(named := [f"`{cut}=`" for cut, value in cuts.items() if value is not None]) > 1:
        raise StarsieveError(f"{named[0]} and {named[1]} both cut the ranking. Give one of them.")
    selector = SELECTORS[name.lower()]()
    keep = selector.usual_keep if keep is None else keep
    if keep is not None and not is_auto(keep):
        count_to_keep(keep, n_columns=1)  # a slip is reported now, not after the files are read
    if "fdr" in params and not isinstance(selector, FTest):
        raise StarsieveError(
            f"`fdr=` is for the selector ftest: the picks of {name} have no false discovery rate. "
            'Use ftest, or cut with `keep="auto"`.'
        )
    known = selector.get_params()
    if unknown := [key for key in params if key not in known]:
        settings = ", ".join(sorted(known.keys() - _SET_BY_OPTIONS))
        raise StarsieveError(f"The selector {name} has no setting {unknown[0]}. It has {settings}.")
    given = {"k": keep, "categorical_features": categorical_features}
    given |= {"mass": None if mass is None else share_of_mass(mass)}
    given |= {"random_state": seed} if "random_state" in known else {}
    return selector.set_params(**given | params)
