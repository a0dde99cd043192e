"""The bundled model on the real sky: the tables of docs/model-card.md.

python benchmarks/sky.py [held_out] [controls] [field] [speed] [left_out] [--cache DIR]

`left_out` trains a model for each telescope, on the rows that scripts/ makes.
"""

import argparse
from itertools import pairwise

from harness import SHARED, best_time, print_table
from left_out import model_without, real_stars, sample

# isort: split
import numpy as np
import polars as pl
from bundled.rows import as_curves
from bundled.sets import CONSTANT, OTHER, RealStars
from peers import as_arrays, light_curve_features, nifty_search
from sklearn.metrics import roc_auc_score

import starsieve
from starsieve import LightCurves
from starsieve.simulation import KINDS

SEVEN = ["BE", "CEP", "DSCT", "ECL", "LPV", "RRLYR", "T2CEP"]
LEAST_STARS = 15  # of a class in a survey, to be scored
SPARSE = 30
SET_ASIDE = pl.col("status") == "not variable"


def answers(model, stars, **options):
    """A variable that is set aside is wrong, and a subtype is right only if its class is."""
    found = model.classify(stars.curves, **options)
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
    random, kept = np.random.default_rng(0), []
    for star in range(len(stars.curves)):
        points = stars.points(star)
        chosen = np.sort(random.permutation(len(points[0]))[:SPARSE])
        kept.append([column[chosen] for column in points])
    return RealStars(as_curves(kept), stars.facts)


def held_out(_):
    model, stars = starsieve.load_model(), sample(real_stars().filter("held_out"), 10**6)
    rows = []
    for period in ("never", "auto"):
        found = answers(model, stars, period=period)
        classes, subtypes = recalls(found, ["label"]), recalls(found, ["subtype"], "right_subtype")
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
    print(f"Novelty tells the other kinds apart with an area under the ROC curve of {area:.3f}.")


def controls(_):
    """Noise at each set's real times, and RR Lyrae planted at those times."""
    random, rows = np.random.default_rng(0), []
    for name in real_stars().facts["set"].unique(maintain_order=True):
        stars = real_stars().filter("held_out", set=name)
        noise, planted = [], []
        for star in random.choice(len(stars.curves), 100).tolist():
            time, _, error, bands = stars.points(star)
            noise.append((time, random.normal(15, error), error, bands))
            signal = KINDS[random.choice(["RRAB", "RRC"])].simulate(time, random)
            planted.append((time, noise[-1][1] + signal, error, bands))
        quiet, pulsating = (starsieve.classify(as_curves(made)) for made in (noise, planted))
        rows.append([name, share(quiet), share(pulsating, pl.col("class").eq_missing("RRLYR"))])
    print_table(["times of", "noise set aside", "planted RR Lyrae found"], rows)


def field(_):
    curves = starsieve.read_curves(SHARED / "data/formats/curves/ztf/dr5-field.parquet")
    given = [starsieve.classify(curves, field=asked)["class"].count() for asked in (False, True)]
    stars, random = real_stars().filter(set="ztf-field"), np.random.default_rng(0)
    is_host, points = stars.facts["held_out"].to_numpy(), as_arrays(stars.curves)
    for star in np.flatnonzero(is_host):
        time, magnitude, error = points[star]
        signal = KINDS[random.choice(["RRAB", "RRC"], p=[0.7, 0.3])].simulate(time, random)
        points[star] = time, magnitude + 0.85 * signal, error  # in r
    planted = LightCurves.from_arrays(points)
    found = (starsieve.classify(planted, field=asked).filter(is_host) for asked in (False, True))
    print_table(
        ["", "without --field", "with"],
        [
            [f"dr5-field: stars given a class, of {curves.usable.sum()}", *given],
            [
                "RR Lyrae planted in ztf-field",
                *(share(f, pl.col("class").eq_missing("RRLYR")) for f in found),
            ],
        ],
    )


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
            print(
                f"{name}'s ordinary stars set aside: {share(answers(model, constant))}", flush=True
            )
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


PARTS = {part.__name__: part for part in (held_out, controls, field, speed, left_out)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS)[:-1])
    parser.add_argument("--cache", help="the folder given to scripts/build_bundled_model.py")
    arguments = parser.parse_args()
    for part in arguments.parts:
        PARTS[part](arguments)
