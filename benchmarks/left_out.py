"""The real stars, and the bundled recipe as it turns out without one telescope."""

import sys
from functools import cache
from pathlib import Path

from harness import ROOT, SHARED

sys.path.append(str(ROOT / "scripts"))

import polars as pl
from sets import UNSCORED, read_sets, training_rows

from starsieve import load_model
from starsieve.model.training.rows import RealStars
from starsieve.model.training.sieve import fit_sieve


def real_stars():
    return read_sets(SHARED / "data")


def sample(stars, most):
    """At most so many of each subtype of each set, with the weights that undo the sampling."""
    kind = "set", "label", "subtype"
    weight = (pl.len().over(kind) / most).clip(1)
    facts = stars.facts.with_columns(weight=weight)
    place = pl.int_range(pl.len()).shuffle(0).over(kind)
    return RealStars(stars.curves, facts).filter(place < most, ~pl.col("set").is_in(UNSCORED))


@cache
def all_rows(folder):
    """Without the infrared rounds, since no telescope that is left out works there."""
    return training_rows(SHARED / "data", folder, n_infrared=0)


@cache
def model_without(telescope, folder):
    """Its stages see none of that telescope's signals, noise or times, and take less effort.

    Its period search still has the default choice, which several of these telescopes taught.
    """
    path = folder and Path(folder, f"without-{telescope}.sieve")
    if path and path.exists():
        return load_model(path)
    rows = all_rows(folder).filter(pl.col("telescope") != telescope, pl.col("host") != telescope)
    model = fit_sieve(rows, 1)
    if path:
        model.save(path)
    return model
