"""What the bundled model learns from, and how."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from other_surveys import as_another_survey

import starsieve
from starsieve import LightCurves, Recipe, Table
from starsieve.classifiers import Boost, Network
from starsieve.classifiers.select_then_classify import SelectThenClassify
from starsieve.ensembles import Delegating
from starsieve.features.periodic import PERIODIC
from starsieve.features.sequence import LABELS
from starsieve.features.sets import DISTANCE_DEPENDENT, SETS
from starsieve.model.copies import make_copies
from starsieve.model.examples import Examples, feature_rows
from starsieve.model.training import fit
from starsieve.predictors.combination import Combination
from starsieve.tables import read_labels

CLASSES = ("BE", "CEP", "DSCT", "ECL", "LPV", "RRLYR", "T2CEP")
FEATURES = [name for name in SETS["full"] if name not in DISTANCE_DEPENDENT]
RECIPE = Recipe(features="full", classifier="network, then network and boost")
# With a period at hand, these add little but a memory of each survey's cadence and noise.
SHORT_LAGS = [f"variogram_{lag}" for lag in LABELS[: LABELS.index("8d")]]
FIRST_STAGE_ONLY = ("quantile_", "step_", *SHORT_LAGS)
TOLERANCE = 0.01
COPIES = 400  # of each star, over the square root of the size of its class in its survey
MOST_COPIES = 50
CREDITS = {
    "ogle3": "OGLE-III Catalog of Variable Stars (Soszyński, Poleski, Graczyk et al.); "
    "Be candidates from OGLE-II",
    "catalina": "Catalina Surveys Southern periodic variable catalogue (Drake et al. 2017)",
    "asas": "All Sky Automated Survey (Pojmański), with labels by Richards et al. 2012",
}


@dataclass(frozen=True)
class Survey:
    name: str
    curves: LightCurves
    labels: np.ndarray


def read_survey(path, classes=CLASSES):
    """The stars of these classes in NAME.*, with their labels from NAME.labels.csv beside it."""
    name = Path(path).name.partition(".")[0]
    curves = starsieve.read_curves(path)
    labels = read_labels(Path(path).with_name(f"{name}.labels.csv"), curves.ids)
    kept = curves.usable & np.isin(labels, classes)
    return Survey(name, curves.take(kept), labels[kept])


def survey_rows(survey, cache=None):
    """The features of the survey's stars and then of their copies, and each row's star."""
    saved = cache and Path(cache, f"{survey.name}.npz")
    if saved and saved.exists():
        return tuple(np.load(saved).values())
    _, codes, sizes = np.unique(survey.labels, return_inverse=True, return_counts=True)
    counts = np.minimum(COPIES / np.sqrt(sizes), MOST_COPIES).astype(int)[codes]
    copies = make_copies(survey.curves, counts, RECIPE.seed, as_another_survey)
    curves = LightCurves.concatenate([survey.curves, copies])
    stars = np.concatenate([np.arange(len(counts)), np.repeat(np.arange(len(counts)), counts)])
    rows = feature_rows(curves, FEATURES)[curves.usable], stars[curves.usable]
    if saved:
        saved.parent.mkdir(parents=True, exist_ok=True)
        np.savez(saved, *rows)
    return rows


def pooled_examples(surveys, cache=None):
    """Every survey's rows, with ids `survey/star`.

    Copies count as scored, so that the threshold and the novelty suit sparse surveys too.
    """
    matrices, ids, labels = [], [], []
    for survey in surveys:
        X, stars = survey_rows(survey, cache)
        matrices.append(X)
        ids += [f"{survey.name}/{survey.curves.ids[star]}" for star in stars]
        labels.append(survey.labels[stars])
    table = Table(np.vstack(matrices), FEATURES, ids, np.concatenate(labels))
    groups = np.unique(ids, return_inverse=True)[1]
    return Examples("curves", table, groups, np.ones(len(ids), bool))


class NetworkAndBoost(Network):
    """Trees and perceptrons go wrong in different ways on a survey that they have not seen."""

    def _learn(self, data):
        trees = Boost(
            120,
            learning_rate=0.1,
            max_leaves=24,
            min_samples_leaf=100,
            max_features=0.2,
            max_samples=60_000,
            random_state=self.random_state,
        )
        return Combination([super()._learn(data), trees.learn(data)])


class AcrossSurveys(Delegating):
    """Chooses the threshold with each survey left out in turn, as a user's survey will be."""

    surveys = None

    def learn(self, data):
        return super().learn(replace(data, groups=self.surveys))


def fit_bundled(examples, threshold=None):
    surveys = np.array([star.partition("/")[0] for star in examples.table.ids])
    first = [at for at, name in enumerate(FEATURES) if name not in PERIODIC]
    second = [at for at, name in enumerate(FEATURES) if not name.startswith(FIRST_STAGE_ONLY)]
    cascade = AcrossSurveys(
        SelectThenClassify(Network(2, epochs=12, noise=0.1), columns=first),
        SelectThenClassify(NetworkAndBoost(3, epochs=10, noise=0.08), columns=second),
        threshold=threshold,
        second_learns="all",
        tolerance=TOLERANCE,
    )
    cascade.surveys = surveys
    model = fit(examples, RECIPE, cascade)
    stars = np.unique(examples.groups, return_index=True)[1]
    rows = {name: int((examples.labels[stars] == name).sum()) for name in model.classes}
    return replace(
        model,
        finds_noise=True,
        summary=model.summary | {"rows": rows, "copies": len(examples.groups) - len(stars)},
        credits=[CREDITS.get(name, name) for name in dict.fromkeys(surveys.tolist())],
    )
