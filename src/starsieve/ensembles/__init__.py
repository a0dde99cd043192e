"""Meta-estimators, one method a file."""

from starsieve.ensembles.cautious import Cautious, error_against_abstention
from starsieve.ensembles.cerp import CERP
from starsieve.ensembles.decimation import InputDecimation
from starsieve.ensembles.delegating import Delegating
from starsieve.ensembles.diversity import Diversity, diversity
from starsieve.ensembles.genetic import Genetic
from starsieve.ensembles.subspace import RandomSubspace

__all__ = [
    "CERP",
    "Cautious",
    "Delegating",
    "Diversity",
    "Genetic",
    "InputDecimation",
    "RandomSubspace",
    "diversity",
    "error_against_abstention",
]
