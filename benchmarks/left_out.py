"""The real stars, and the bundled recipe as it turns out without one telescope."""

import sys
from functools import cache

from harness import ROOT, SHARED

sys.path.append(str(ROOT / "scripts"))

import polars as pl
from bundled.fitting import fit_bundled
from bundled.rows import Rows
from bundled.sets import UNSCORED, RealStars, read_sets


@cache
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
    return Rows(real_stars(), folder).table()


def model_without(telescope, folder):
    """It sees none of that telescope's signals, noise or times. It is trained with less effort."""
    rows = all_rows(folder).filter(pl.col("telescope") != telescope, pl.col("host") != telescope)
    return fit_bundled(rows, 1)
