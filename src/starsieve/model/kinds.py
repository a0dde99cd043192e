"""What each `kind` in a model file stands for. A name here is part of the format, and stays."""

from starsieve.model.agreement import AgreementStage, ClassAndPeriodStage
from starsieve.model.evidence.likelihood import Populations
from starsieve.model.evidence.stage import EvidenceStage
from starsieve.model.finding import DetrendingStage, FlareStage, TransitStage
from starsieve.model.noise_test import NoiseTest
from starsieve.model.stages import ClassStage, GuardedClassStage, VariabilityStage
from starsieve.model.table_preparation import Adjustment, Normalisation
from starsieve.predictors.adapted import Adapted
from starsieve.predictors.base import PlainData
from starsieve.predictors.bayes import Bayes
from starsieve.predictors.calibrated import Calibrated
from starsieve.predictors.cautious import Abstaining
from starsieve.predictors.classes import OnClasses
from starsieve.predictors.columns import OnColumns
from starsieve.predictors.combination import Combination
from starsieve.predictors.constant import Constant
from starsieve.predictors.delegating import Delegation
from starsieve.predictors.encoded import Encoded
from starsieve.predictors.forest import Forest
from starsieve.predictors.kernel import KernelMachine
from starsieve.predictors.linear import Linear
from starsieve.predictors.neighbours import Neighbours
from starsieve.predictors.network import Perceptrons
from starsieve.predictors.novelty import NoveltyScale
from starsieve.predictors.pairwise import Pairwise
from starsieve.predictors.ranks import OnRanks
from starsieve.predictors.table_profile import TableProfile
from starsieve.predictors.tree import Tree

KINDS: dict[str, type[PlainData]] = {
    "detrending_stage": DetrendingStage,
    "transit_stage": TransitStage,
    "flare_stage": FlareStage,
    "variability_stage": VariabilityStage,
    "noise_test": NoiseTest,
    "class_stage": ClassStage,
    "agreement_stage": AgreementStage,
    "guarded_class_stage": GuardedClassStage,
    "class_and_period_stage": ClassAndPeriodStage,
    "evidence_stage": EvidenceStage,
    "populations": Populations,
    "adapted": Adapted,
    "adjustment": Adjustment,
    "bayes": Bayes,
    "calibrated": Calibrated,
    "cautious": Abstaining,
    "classes": OnClasses,
    "columns": OnColumns,
    "combination": Combination,
    "constant": Constant,
    "delegating": Delegation,
    "encoded": Encoded,
    "familiarity": NoveltyScale,
    "forest": Forest,
    "kernel": KernelMachine,
    "linear": Linear,
    "neighbours": Neighbours,
    "network": Perceptrons,
    "normalisation": Normalisation,
    "pairwise": Pairwise,
    "ranks": OnRanks,
    "table_profile": TableProfile,
    "tree": Tree,
}
