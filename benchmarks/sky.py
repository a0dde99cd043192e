"""The bundled model on the real sky: the tables of docs/model-card.md.

python benchmarks/sky.py [held_out] [controls] [vvv] [speed] [left_out] [--cache DIR]

`left_out` trains a model for each telescope, on the rows that scripts/ makes.
"""

import argparse
from itertools import pairwise

from evidence import AS_GAIA
from harness import SHARED, best_time, print_table
from left_out import model_without, real_stars, sample

# isort: split
import numpy as np
import polars as pl
from peers import as_arrays, light_curve_features, nifty_search
from sets import CONSTANT, OTHER
from sklearn.metrics import roc_auc_score

import starsieve
from starsieve.model.training.rows import RealStars
from starsieve.simulation import KINDS
from starsieve.simulation.degrade import Observations, as_curves, thin

SEVEN = ["BE", "CEP", "DSCT", "ECL", "LPV", "RRLYR", "T2CEP"]
LEAST_STARS = 15  # of a class in a survey, to be scored
SPARSE = 30
SET_ASIDE = pl.col("status") == "not variable"


def answers(model, stars, **options):
    """A variable that is set aside is wrong, and a subtype is right only if its class is."""
    found = model.classify(stars.curves, **{"curve_only": True, "field": False} | options)
    is_gaia = stars.facts["set"] == "gaia"  # its labels are broader than ours
    found = found.with_columns(
        pl.when(is_gaia).then(pl.col("class").replace(AS_GAIA)).otherwise("class")
    )
    return stars.facts.with_columns(
        found["probability"],
        found["status"],
        found["novelty"],
        right=found["class"].eq_missing(stars.facts["label"]),
        right_subtype=found["subtype"].eq_missing(stars.facts["subtype"]),
    )


def recalls(results, by, hit="right"):
    known = results.filter(~pl.col(by[-1]).is_in([CONSTANT, OTHER, ""]))
    recall = (pl.col(hit) * pl.col("weight")).sum() / pl.col("weight").sum()
    found = known.group_by(by).agg(recall=recall, n=pl.len())
    return found.filter(pl.col("n") >= (LEAST_STARS if len(by) > 1 else 1)).sort(by)


def share(results, condition=SET_ASIDE):
    return f"{results.select(condition.mean()).item():.3f}"


def thinned(stars):
    random = np.random.default_rng(0)
    kept = [
        thin(Observations.of(stars.curves, at), random, SPARSE) for at in range(len(stars.curves))
    ]
    return RealStars(as_curves(kept), stars.facts)


def held_out(_):
    model, stars = starsieve.load_model(), sample(real_stars().filter("held_out"), 10**6)
    rows = []
    for period in ("never", "auto"):
        found = answers(model, stars, period=period)
        others = found.filter(pl.col("set") != "gaia")
        classes, subtypes = (
            recalls(others, ["label"]),
            recalls(others, ["subtype"], "right_subtype"),
        )
        rows.append(
            [
                period,
                *(share(found.filter(set=name)) for name in ("catalina-field", "ztf-field")),
                share(found.filter(pl.col("label") != OTHER, set="catalina-north"), ~SET_ASIDE),
                *(f"{part['recall'].mean():.3f}" for part in (classes, subtypes)),
            ]
        )
    header = ["Catalina set aside", "ZTF set aside", "variables kept", "classes", "subtypes"]
    print_table(["--period", *header], rows)
    for part in (classes, subtypes):
        print_table(part[:, 0], [[f"{recall:.2f}" for recall in part["recall"]]])
    rated = found.drop_nulls("novelty").filter(pl.col("label") != CONSTANT)
    area = roc_auc_score(rated["label"] == OTHER, rated["novelty"])
    algols = found.filter("right", subtype="EA")
    print(f"Algols with a novelty over 0.5: {share(algols, pl.col('novelty') > 0.5)}.")
    print(f"Novelty tells the other kinds apart with an area under the ROC curve of {area:.3f}.")


def controls(_):
    """White noise at each set's real times, and our own simulated RR Lyrae at those times."""
    random, rows = np.random.default_rng(0), []
    for name in real_stars().facts["set"].unique(maintain_order=True):
        stars = real_stars().filter("held_out", set=name)
        noise, planted = [], []
        for star in random.choice(len(stars.curves), 100).tolist():
            time, _, error, bands = Observations.of(stars.curves, star)
            noise.append((time, random.normal(15, error), error, bands))
            signal = KINDS[random.choice(["RRAB", "RRC"])].simulate(time, random)
            planted.append((time, noise[-1][1] + signal, error, bands))
        quiet, pulsating = (
            starsieve.classify(as_curves([Observations(*star) for star in made]), field=False)
            for made in (noise, planted)
        )
        rows.append([name, share(quiet), share(pulsating, pl.col("class").eq_missing("RRLYR"))])
    print_table(["times of", "noise set aside", "planted RR Lyrae found"], rows)


def vvv(_):
    """Infrared candidates, many of them blends and artefacts."""
    found = starsieve.classify(SHARED / "data/sky/vvv-candidates.parquet")
    labels = pl.read_csv(SHARED / "data/sky/vvv-candidates.labels.csv").filter(label="RRLYR")
    pulsators = pl.col("class").is_in(["RRLYR", "CEP", "T2CEP", "ACEP", "DSCT", "GDOR", "LPV"])
    likely = found.filter(pulsators, pl.col("probability") > 0.6)
    timed = share(likely, (pl.col("false_alarm") < 0.05).fill_null(False))
    known = share(found.join(labels, "id", "semi"), pl.col("class").eq_missing("RRLYR"))
    print(f"Of {len(likely)} likely pulsators {timed} have a period. RR Lyrae found: {known}.")


def speed(_):
    curves = real_stars().filter("held_out", set="catalina-field").curves
    few = as_arrays(curves.take(slice(None, None, 10)))
    peers = best_time(lambda: (light_curve_features(few), [nifty_search(*c) for c in few]), 2)
    times = {"light-curve and nifty-ls": peers / len(few)}
    for period in ("auto", "never"):
        seconds = best_time(
            lambda period=period: starsieve.classify(curves, period=period, n_jobs=1)
        )
        times[f"starsieve, --period {period}"] = seconds / len(curves)
    rows = [[name, f"{t * 1e6:,.0f}", f"{peers / len(few) / t:.0f}"] for name, t in times.items()]
    print_table(["a Catalina field", "µs a star", "speed"], rows)
    print(f"Searched in full: {starsieve.load_model().sift(curves).searched.mean():.3f}")


def left_out(options):
    stars = sample(real_stars(), 100)
    whole, sparse, seven = [], [], []
    for name in stars.facts["telescope"].unique(maintain_order=True):
        if name == "Gaia":  # benchmarks/evidence.py scores it
            continue
        model = model_without(name, options.cache)
        own = stars.filter(telescope=name)
        whole.append(answers(model, own))
        if name != "Kepler":  # no survey takes 30 points in a few weeks to a millimagnitude
            sparse.append(answers(model, thinned(own)))
        old = own.filter(pl.col("set").is_in(["ogle3", "catalina", "asas"]))
        seven.append(
            answers(model, old.filter(pl.col("label").is_in(SEVEN)), classes=SEVEN, noise=False)
        )
        if len((constant := real_stars().filter(telescope=name, label=CONSTANT)).facts):
            shares = (share(answers(model, constant, field=field)) for field in (None, False))
            print("{}'s ordinary stars set aside: {}; with --no-field {}".format(name, *shares))
    whole, sparse, seven = map(pl.concat, (whole, sparse, seven))
    _print_left_out(whole, sparse)
    old = seven.group_by("set", "label").agg(pl.col("right").dot("weight") / pl.col("weight").sum())
    print_table(
        ["left out", "seven classes"], old.group_by("set").agg(pl.mean("right").round(3)).rows()
    )


def _print_left_out(whole, sparse):
    columns = [
        recalls(results, ["telescope", by], hit)
        for results in (whole, sparse)
        for by, hit in (("label", "right"), ("subtype", "right_subtype"))
    ]
    rows = [
        [
            name,
            *(c.filter(pl.col("telescope").str.contains(name))["recall"].mean() for c in columns),
        ]
        for name in (*whole["telescope"].unique(maintain_order=True), "")
    ]
    print_table(
        ["left out", "classes", "subtypes", f"classes, {SPARSE} points", "subtypes"],
        [[name or "all", *(f"{x:.3f}" if x else "" for x in rest)] for name, *rest in rows],
    )
    by_class = columns[0].pivot("label", index="telescope", values="recall", sort_columns=True)
    print_table(
        by_class.columns,
        by_class.select(pl.nth(0), pl.exclude("telescope").round(2).cast(str).fill_null("")).rows(),
    )

    rows = []
    for low, high in pairwise((0, 0.5, 0.7, 0.9, 1)):
        shares = []
        for results in (whole, sparse):
            scored = results.join(recalls(results, ["telescope", "label"]), ["telescope", "label"])
            weight = pl.col("weight") / pl.col("weight").sum().over("telescope", "label")
            inside = scored.with_columns(weight).filter(pl.col("probability").is_between(low, high))
            shares.append(f"{np.average(inside['right'], weights=inside['weight']):.3f}")
        rows.append([f"{low} to {high}", *shares])
    print_table(["probability", "share right", f"with {SPARSE} points"], rows)


PARTS = {part.__name__: part for part in (held_out, controls, vvv, speed, left_out)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS)[:-1])
    parser.add_argument("--cache", help="the folder given to scripts/build_bundled_model.py")
    arguments = parser.parse_args()
    for part in arguments.parts:
        PARTS[part](arguments)
