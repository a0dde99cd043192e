"""`train --from` and `suggest`, starting from a model that never saw the survey's telescope.

python benchmarks/adapting.py [unlabelled] [labels] [suggest] [--cache DIR]

Labels come from one half of a survey, and the other half is scored, among the survey's classes.
Without labels it is scored with the defaults.
"""

import argparse
import logging

from evidence import AS_GAIA
from harness import print_table
from left_out import model_without, real_stars, sample

# isort: split
import numpy as np
import polars as pl
from sets import CONSTANT, OTHER
from sklearn.metrics import balanced_accuracy_score

import starsieve
from starsieve.model.adapting.injecting import injected_model
from starsieve.simulation import Templates

SURVEYS = {
    "OGLE": ["ogle3"],
    "Catalina": ["catalina"],
    "ASAS": ["asas"],
    "ZTF": ["ztf-quasars", "ztf-supernovae", "ztf-young-stars"],
    "Kepler": ["kepler", "k2-young-stars"],
    "Gaia": ["gaia"],
}
LEAST_STARS, MOST_STARS, MOST_SCORED = 24, 3000, 80
N_DRAWS, A_CLASS, N_SUGGESTED = 4, 10, 50


def halves(telescope, seed):
    """The stars that may be labelled, with classes as unequal as they come, and those scored."""
    stars = (
        real_stars()
        .filter(pl.col("set").is_in(SURVEYS[telescope]), ~pl.col("label").is_in([CONSTANT, OTHER]))
        .filter(pl.len().over("label") >= LEAST_STARS)
    )
    place = pl.int_range(pl.len()).shuffle(seed)
    is_scored = place.over("label") % 2 == 0
    pool = stars.filter(~is_scored).filter(place < MOST_STARS)
    return pool, sample(stars.filter(is_scored), MOST_SCORED)


def score(model, stars, among_own):
    labels = stars.facts["label"]
    options = {"classes": labels.unique().to_list(), "noise": False} if among_own else {}
    found = model.classify(stars.curves, curve_only=True, **options)
    called, weights = found["class"].fill_null(""), stars.facts["weight"]
    if stars.facts["set"][0] == "gaia":  # its labels are broader than ours
        called = called.replace(AS_GAIA)
    return balanced_accuracy_score(labels, called, sample_weight=weights)


def adapted(start, stars):
    return starsieve.adapt(stars.curves, stars.facts["label"].to_list(), start)


def labels(start, pool, seed):
    few = pool.filter(pl.int_range(pl.len()).shuffle(seed).over("label") < A_CLASS)
    alone = starsieve.train(few.curves, few.facts["label"].to_list(), starsieve.Recipe("sky"))
    return {"starting model": start, "labels alone": alone, "`--from`": adapted(start, few)}


def suggest(start, pool, seed):
    at_random = pool.filter(pl.int_range(pl.len()).shuffle(seed) < N_SUGGESTED)
    chosen = starsieve.suggest(pool.curves, N_SUGGESTED, start)["id"]
    suggested = pool.filter(np.isin(pool.curves.ids, chosen))
    return {"at random": adapted(start, at_random), "`suggest`": adapted(start, suggested)}


def unlabelled(start, pool, seed):
    templates = Templates.shipped().without(pool.facts["telescope"][0])
    mixed = pool.curves.take(np.random.default_rng(seed).permutation(len(pool.curves)))
    return {"starting model": start, "no labels": injected_model(start, mixed, templates=templates)}


def report(part, folder):
    rows = []
    for telescope in SURVEYS:
        for seed in range(1 if part is unlabelled else N_DRAWS):
            pool, scored = halves(telescope, seed)
            models = part(model_without(telescope, folder), pool, seed)
            scores = {k: score(m, scored, part is not unlabelled) for k, m in models.items()}
            rows.append({"left out": telescope} | scores)
    means = pl.DataFrame(rows).group_by("left out", maintain_order=True).mean()
    means = pl.concat([means, means.mean().with_columns(pl.nth(0).fill_null("mean"))])
    print_table(means.columns, [[name, *(f"{x:.3f}" for x in xs)] for name, *xs in means.rows()])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["unlabelled", "labels", "suggest"])
    parser.add_argument("--cache", help="the folder given to scripts/build_bundled_model.py")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    for name in arguments.parts:
        report(
            {"unlabelled": unlabelled, "labels": labels, "suggest": suggest}[name], arguments.cache
        )
