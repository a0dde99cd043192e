"""The search up to the choice: what a new choice is learned from."""

from typing import NamedTuple

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.curves import LightCurves
from starsieve.parallel import thread_map
from starsieve.period.candidates import N_CANDIDATES, propose
from starsieve.period.candidates.ranges import set_ranges
from starsieve.period.choice import options_of
from starsieve.period.choice.measures import N_INPUTS, measure
from starsieve.period.series.dips import remove_trends
from starsieve.period.series.pooling import observations_of, pool_bands, split_work
from starsieve.period.settings import SearchSettings


class Options(NamedTuple):
    """By stars, and then by candidates. What a star or a candidate lacks is NaN."""

    spans: Floats
    frequencies: Floats  # of the period, if it holds one cycle and if two
    sinusoids: Floats  # the log likelihood of one
    inputs: Floats  # of the networks


def list_options(curves: LightCurves, n_jobs: int | None = None) -> Options:
    """The periods that the default search chooses among, and what it knows of each."""
    points, usable = observations_of(curves)
    settings, shape = SearchSettings(), (len(curves), N_CANDIDATES)
    blank = (np.full(own, np.nan) for own in (len(curves), (*shape, 2), shape))
    found = Options._make([*blank, np.full((*shape, N_INPUTS), np.nan, np.float32)])

    def fill(stars: Integers) -> None:
        block = pool_bands(points, stars)
        set_ranges(block, settings)
        remove_trends(block)
        candidates = propose(block, np.ones(len(stars), bool), settings)
        found.inputs[stars], evidences = measure(block, candidates)
        found.spans[stars], found.sinusoids[stars] = block.stars["span"], evidences["sinusoid"]
        found.frequencies[stars] = options_of(block, candidates)

    thread_map(fill, split_work(points, usable), n_jobs)
    return found
