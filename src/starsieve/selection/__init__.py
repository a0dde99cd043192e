"""Column selectors, as scikit-learn transformers."""

from starsieve.selection.base import Selector
from starsieve.selection.cmim import CMIM
from starsieve.selection.cut import cut_ranking
from starsieve.selection.fcbf import FCBF
from starsieve.selection.forest import ForestEntropy, ForestGini, ForestPermutation
from starsieve.selection.jmi import JMI
from starsieve.selection.mrmr import MRMR
from starsieve.selection.registry import SELECTORS, make_selector
from starsieve.selection.resampling import stability
from starsieve.selection.univariate import GainRatio, InfoGain, SymmetricalUncertainty

__all__ = [
    "CMIM",
    "FCBF",
    "JMI",
    "MRMR",
    "SELECTORS",
    "ForestEntropy",
    "ForestGini",
    "ForestPermutation",
    "GainRatio",
    "InfoGain",
    "Selector",
    "SymmetricalUncertainty",
    "cut_ranking",
    "make_selector",
    "stability",
]
