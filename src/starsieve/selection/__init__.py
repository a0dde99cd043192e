"""Column selectors, as scikit-learn transformers."""

from starsieve.selection.base import Selector
from starsieve.selection.boruta import Boruta
from starsieve.selection.cfs import CFS
from starsieve.selection.cmim import CMIM
from starsieve.selection.cut import cut_ranking
from starsieve.selection.fcbf import FCBF
from starsieve.selection.forest import ForestEntropy, ForestGini, ForestPermutation
from starsieve.selection.ftest import FTest
from starsieve.selection.jmi import JMI
from starsieve.selection.lasso import Lasso
from starsieve.selection.mrmr import MRMR
from starsieve.selection.registry import SELECTORS, make_selector
from starsieve.selection.relieff import ReliefF
from starsieve.selection.resampling import stability
from starsieve.selection.statistics import ColumnTests, benjamini_hochberg
from starsieve.selection.univariate import GainRatio, InfoGain, SymmetricalUncertainty

__all__ = [
    "CFS",
    "CMIM",
    "FCBF",
    "JMI",
    "MRMR",
    "SELECTORS",
    "Boruta",
    "ColumnTests",
    "FTest",
    "ForestEntropy",
    "ForestGini",
    "ForestPermutation",
    "GainRatio",
    "InfoGain",
    "Lasso",
    "ReliefF",
    "Selector",
    "SymmetricalUncertainty",
    "benjamini_hochberg",
    "cut_ranking",
    "make_selector",
    "stability",
]
