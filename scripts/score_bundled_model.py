"""Print the tables of the model card. Give it the sets that the model was built from.

python scripts/score_bundled_model.py ogle3.tar.gz catalina.parquet asas.parquet
"""

import argparse
from itertools import pairwise

import numpy as np
import polars as pl
from bundled_recipe import CLASSES, fit_bundled, pooled_examples, read_survey

import starsieve
from starsieve import LightCurves, tuning
from starsieve.model.copies import crop_and_thin, make_copies

SPARSE = 30
NOISE_STARS = 600


def print_table(title, header, rows):
    print(f"\n{title}\n\n| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print("| " + " | ".join(cells) + " |", flush=True)


def thinned(curves):
    def thin(curve, random):
        return crop_and_thin(curve, random, 1, SPARSE / len(curve[0]))

    return make_copies(curves, np.ones(len(curves), int), 1, thin)


def trials(model, survey, stars, training):
    """The model's answers for these stars, whole and thinned, under each --period."""
    curves, labels = survey.curves.take(stars), survey.labels[stars]
    for points, tested in (("all", curves), (str(SPARSE), thinned(curves))):
        for when in ("never", "auto", "always"):
            yield model.classify(tested, when, noise=False).with_columns(
                label=labels,
                training=pl.lit(training),
                survey=pl.lit(survey.name),
                points=pl.lit(points),
                when=pl.lit(when),
            )


def held_out_results(surveys, cache):
    examples, threshold = pooled_examples(surveys, cache), starsieve.load_model().cascade.threshold
    ids = np.array(examples.table.ids)
    for survey in surveys:
        others = examples.take_rows(~np.char.startswith(ids, f"{survey.name}/"))
        yield from trials(fit_bundled(others, threshold), survey, slice(None), "other surveys")
    tests = [tuning.folds(survey.labels, 4)[0][1] for survey in surveys]
    pairs = list(zip(surveys, tests, strict=True))
    hidden = [f"{survey.name}/{survey.curves.ids[star]}" for survey, test in pairs for star in test]
    model = fit_bundled(examples.take_rows(~np.isin(ids, hidden)), threshold)
    for survey, test in pairs:
        yield from trials(model, survey, test, "other stars")


def sensitivities(results):
    hits = results.group_by("label").agg(hit=(pl.col("class") == pl.col("label")).mean())
    return dict(hits.rows())


def print_accuracy(results):
    rows, by_class = [], []
    for key, part in results.group_by("training", "survey", "points", maintain_order=True):
        scores = [sensitivities(part.filter(when=when)) for when in ("never", "auto", "always")]
        searched = part.filter(when="auto")["period"].is_not_null().mean()
        rows.append([*key, *(np.mean(list(s.values())) for s in scores), f"{searched:.0%}"])
        if key[2] == "all":
            by_class.append([*key[:2], *(scores[1].get(name, "") for name in CLASSES)])
    header = ["trained on", "tested on", "points", "never", "auto", "always", "searched by auto"]
    print_table("Balanced accuracy", header, rows)
    print_table("Sensitivity", ["trained on", "tested on", *CLASSES], by_class)


def print_calibration(results):
    """Each class of each survey weighs the same, as the uniform priors assume."""
    results = results.filter(when="auto").with_columns(
        weight=1 / pl.len().over("training", "survey", "points", "label"),
        hit=pl.col("class") == pl.col("label"),
    )
    parts = results.partition_by("training", "points", as_dict=True)
    edges, rows = (0, 0.5, 0.7, 0.9, 0.97, 1), []
    for low, high in pairwise(edges):
        inside = [p.filter(pl.col("probability").is_between(low, high)) for p in parts.values()]
        shares = (np.average(p["hit"], weights=p["weight"]) if len(p) else "" for p in inside)
        rows.append([f"{low} to {high}", *shares])
    header = ["probability", *(f"{training}, {points} points" for training, points in parts)]
    print_table("Share right", header, rows)


def print_noise(surveys):
    random = np.random.default_rng(0)

    def not_variable(curves):
        return (starsieve.classify(curves)["status"] == "not variable").mean()

    def noise(curves, understated):
        picked = map(curves.curve, random.choice(len(curves), NOISE_STARS))
        return LightCurves.from_arrays(
            [(t, random.normal(15, understated * e), e) for t, _, e in picked]
        )

    rows = (
        [survey.name, points, *(not_variable(c) for c in (noise(own, 1), noise(own, 1.5), own))]
        for survey in surveys
        for points, own in (("all", survey.curves), (SPARSE, thinned(survey.curves)))
    )
    header = ["survey", "points", "noise", "noise, errors understated 1.5 times", "variables"]
    print_table("Share called not variable", header, rows)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("sets", nargs="+")
parser.add_argument("--cache", help="a folder that keeps the features between runs")
parser.add_argument("--noise-only", action="store_true")
arguments = parser.parse_args()

labelled = [read_survey(path) for path in arguments.sets]
print_noise(labelled)
if not arguments.noise_only:
    everything = pl.concat(held_out_results(labelled, arguments.cache))
    print_accuracy(everything)
    print_calibration(everything)
