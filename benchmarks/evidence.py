"""Colour and distance: what they win on Gaia's stars, and what a wrong row costs.

python benchmarks/evidence.py [--model M] [--cache DIR]

With --cache, Gaia's stars are also scored by a model that was trained without them.
"""

import argparse

from harness import SHARED, print_table
from left_out import model_without, real_stars

# isort: split
import numpy as np
import polars as pl

import starsieve
from starsieve.model.evidence.likelihood import Stars
from starsieve.model.evidence.stage import EvidenceStage
from starsieve.simulation import KINDS

AS_GAIA = {"T2CEP": "CEP", "ACEP": "CEP", "GDOR": "DSCT"}
MEASURES = ["g_mag", "bp_rp", "parallax"]


def is_right(found, stars):
    return found["class"].replace(AS_GAIA).eq_missing(stars.facts["label"])


def on_gaia(name, model, stars):
    listed = pl.read_csv(SHARED / "data/sky/gaia.labels.csv", schema_overrides={"id": pl.String})
    rows = stars.facts.select("id").join(
        listed.select("id", *MEASURES), "id", maintain_order="left"
    )
    strangers = rows.with_columns(pl.col("id").shuffle(0))
    alone, sky, auto = (
        model.classify(stars.curves, curve_only=True, shares=shares)
        for shares in (None, "sky", "auto")
    )
    matched, mismatched = (
        model.classify(stars.curves, metadata=each) for each in (rows, strangers)
    )
    is_cepheid = stars.facts["label"] == "CEP"
    shares = [
        *(is_right(found, stars).mean() for found in (alone, auto, matched)),
        (mismatched["class"] == alone["class"]).filter(alone["probability"] > 0.95).mean(),
        is_right(sky, stars).filter(is_cepheid).mean(),
    ]
    return [name, len(rows), *(f"{share:.3f}" for share in shares)]


def on_catalogues(model):
    """The share of known variables whose own class has at least a twentieth of the best support."""
    known = pl.read_parquet(SHARED / "data/catalogues/variables.parquet")
    known = known.filter(pl.col("label").is_in(model.classes))
    known = known.filter(pl.int_range(pl.len()).shuffle(0).over("source") < 3000)
    stage = next(stage for stage in model.sieve if isinstance(stage, EvidenceStage))
    measures = ["g_mag", "to_g", *Stars._fields[2:]]
    cycle = pl.col("period") / (1 + (pl.col("label") == "ECL"))
    columns = known.with_columns(to_g=0.0, cycle=cycle, trust=0.9).select(measures)
    owners = np.array([KINDS[kind].label for kind in stage.populations.kinds])
    of_class = np.array(model.classes) == owners[:, None]
    support = np.vstack(
        [
            stage.support(Stars(*part.to_numpy().T), np.ones(len(part), bool))[0]
            for part in columns.iter_slices(256)
        ]
    ) @ (of_class / of_class.sum(axis=0))
    own = support[np.arange(len(known)), [model.classes.index(name) for name in known["label"]]]
    known = known.with_columns(holds=own >= support.max(axis=1) / 20)
    by_source = known.group_by("source").agg(pl.len(), pl.mean("holds").round(3)).sort("source")
    mean = ["mean", "", f"{by_source['holds'].mean():.3f}"]
    print_table(["source", "stars", "own class holds"], [*by_source.rows(), mean])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    parser.add_argument("--cache", help="the folder given to scripts/build_bundled_model.py")
    arguments = parser.parse_args()
    model, gaia = starsieve.load_model(arguments.model), real_stars().filter(set="gaia")
    rows = [on_gaia("held-out stars", model, gaia.filter("held_out"))]
    if arguments.cache:
        rows.insert(0, on_gaia("Gaia left out", model_without("Gaia", arguments.cache), gaia))
    header = "curve alone", "--shares auto", "with evidence", "survive a wrong row", "Cepheids, sky"
    print_table(["", "stars", *header], rows)
    on_catalogues(model)
