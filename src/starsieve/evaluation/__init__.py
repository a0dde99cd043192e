"""Cross-validation, metrics and the comparison of methods."""

from starsieve.evaluation.comparison import Comparison
from starsieve.evaluation.metrics import Evaluation
from starsieve.evaluation.ranks import RankTest

__all__ = ["Comparison", "Evaluation", "RankTest"]
