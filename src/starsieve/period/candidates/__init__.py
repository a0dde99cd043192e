"""The second step: each star's candidate frequencies, from the spectrum's peaks and from boxes."""

import numpy as np

from starsieve.arrays import Floats, Mask
from starsieve.period.candidates.boxes import N_BOXES, box_candidates
from starsieve.period.candidates.peaks import N_SMOOTH, smooth_candidates
from starsieve.period.candidates.ranges import aliases_beyond
from starsieve.period.series.pooling import Block
from starsieve.period.settings import SearchSettings

N_CANDIDATES = N_SMOOTH + N_BOXES
MOST_WIDENINGS = 2


def propose(block: Block, searched: Mask, settings: SearchSettings) -> Floats:
    """Frequencies, stars by candidates, with NaN for none and for a star that is not `searched`.

    Without a least period, a star's range is doubled while an alias beyond it fits as well.
    """
    highest = block.stars["highest"]
    limits = highest * searched
    candidates = np.full((len(limits), N_CANDIDATES), np.nan)
    smooth_candidates(block, limits, candidates)
    for _ in range(MOST_WIDENINGS if settings.min_period is None else 0):
        beyond = aliases_beyond(block, candidates[:, 0].copy()) > 0
        if not beyond.any():
            break
        highest[beyond] *= 2
        candidates[beyond] = np.nan
        smooth_candidates(block, highest * beyond, candidates)
    if (block.stars["skewness"] * limits).any():  # or a first run would compile it for nothing
        box_candidates(block, limits, candidates)
    return candidates
