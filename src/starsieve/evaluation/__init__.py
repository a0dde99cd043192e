"""Cross-validation, metrics and the comparison of methods."""

from starsieve.evaluation.comparison import Comparison
from starsieve.evaluation.crossval import evaluate
from starsieve.evaluation.experiment import compare
from starsieve.evaluation.metrics import Evaluation
from starsieve.evaluation.ranks import RankTest
from starsieve.evaluation.recovery import Completeness

__all__ = ["Comparison", "Completeness", "Evaluation", "RankTest", "compare", "evaluate"]
