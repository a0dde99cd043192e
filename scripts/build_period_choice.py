"""Fit a period choice, and compare it with the default on the stars that are held out.

python scripts/build_period_choice.py ../shared/data -o choice.npz [--without TELESCOPE]

It takes about a quarter of an hour on one core. `Perceptrons(**np.load("choice.npz"))` is the
`choice` of a model's `SearchSettings`.
"""

import argparse

import numpy as np
import polars as pl
from sets import read_sets

from starsieve.model.training.period_choice import fit_period_choice
from starsieve.period import SearchSettings, find_periods
from starsieve.simulation.planting import Planter, Surveys
from starsieve.simulation.templates import Templates

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", help="the folder that holds curves/ and sky/")
parser.add_argument("-o", "--output", required=True)
parser.add_argument("--without", default="", help="a telescope to learn nothing from")
parser.add_argument("--size", type=float, default=1.0, help="the share of the stars to use")
arguments = parser.parse_args()

real, random = read_sets(arguments.data), np.random.default_rng(0)
facts = real.facts.with_columns(
    used=pl.col("period").is_not_null()
    & pl.Series(random.random(len(real.facts)) < arguments.size),
    unseen=pl.col("held_out") | (pl.col("telescope") == arguments.without),
    kind=pl.when(pl.col("subtype") != "").then("subtype").otherwise("label"),
)
learned, scored = ((facts["used"] & (facts["unseen"] == it)).to_numpy() for it in (False, True))
periods, kinds = facts["period"].to_numpy(), facts["kind"].filter(learned).to_list()
planter = Planter(Surveys(), Templates.shipped().without(arguments.without), random)
choice = fit_period_choice(
    real.curves.take(learned), periods[learned], kinds, planter, arguments.size
)
np.savez(arguments.output, **vars(choice))

right = {}
for name, networks in (("default", None), ("new", choice)):
    found = find_periods(real.curves.take(scored), settings=SearchSettings(choice=networks))
    right[name] = np.abs(found.period / periods[scored] - 1) < 0.01
print(facts.filter(scored).select("telescope", **right).group_by("telescope").mean())
