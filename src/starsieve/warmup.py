"""A helper of the first run: `python -m starsieve.warmup NUMBER COUNT` fills the cache of kernels.

The command that started it compiles the reader first and the Fourier features last. The helpers
begin at that far end, and each takes from the cache what another has finished.
"""

import gc
import sys
from collections.abc import Callable

import numpy as np

from starsieve.curves import OK, LightCurves
from starsieve.features import eclipses, extract
from starsieve.features.registry import FEATURES, SEARCHED
from starsieve.period import find_periods, fit_fold, fit_fourier
from starsieve.period.candidates import N_CANDIDATES
from starsieve.period.candidates.boxes import box_candidates
from starsieve.period.choice.measures import measure
from starsieve.period.series.pooling import pool_star


def help_to_compile(number: int, count: int) -> None:
    """Do every `count`th step from `number` on, and then the others."""
    time, period = np.sort(np.random.default_rng(0).uniform(0, 100, 200)), np.array([3.0])
    value = 15 + 0.01 * np.sin(time) + (time / period % 1 < 0.1)
    # Built directly, as cleaning would compile what the command is busy with.
    star = LightCurves(time, value, np.full(200, 0.01), np.array([0, 200]), ["star"], [OK])
    block, no_candidates = pool_star(star, 0), np.zeros((1, N_CANDIDATES))
    block.stars["skewness"] = 1  # so that eclipses are measured too
    steps: list[Callable[[], object]] = [
        lambda: fit_fourier(star, period),
        lambda: fit_fold(star, 0, period[0]),
        lambda: measure(block, no_candidates),
        lambda: box_candidates(block, np.zeros(1), no_candidates),
        lambda: (eclipses.compute(star, period), extract(star, sorted(FEATURES - SEARCHED))),
        lambda: find_periods(star),
    ]
    for step in steps[number::count] + steps:
        step()


if __name__ == "__main__":
    gc.set_threshold(200_000)
    help_to_compile(*map(int, sys.argv[1:]))
