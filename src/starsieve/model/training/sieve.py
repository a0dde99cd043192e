"""From rows of real, degraded and planted stars to a whole sieve, such as the bundled model."""

import math
from collections import Counter
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from starsieve.arrays import Array, Floats, Integers
from starsieve.classifiers import Boost, Network
from starsieve.classifiers.base import Classifier, TrainingData
from starsieve.curves import LightCurves
from starsieve.errors import StarsieveError, some_of
from starsieve.features.measurements import SEARCH
from starsieve.features.registry import NAMES
from starsieve.features.sets import SETS
from starsieve.model import agreement
from starsieve.model.agreement import MAY_HAVE, NO_PERIOD, PERIODIC, PULSATING
from starsieve.model.evidence.likelihood import Populations
from starsieve.model.evidence.populations import POPULATIONS
from starsieve.model.evidence.stage import EvidenceStage
from starsieve.model.finding import with_findings
from starsieve.model.model import Model
from starsieve.model.recipe import Recipe
from starsieve.model.sieve import Stage
from starsieve.model.stages import GuardedClassStage, VariabilityStage
from starsieve.model.training.examples import check_classes, is_labelled_constant
from starsieve.model.training.gates import Gate, learn_gates
from starsieve.model.training.novelty import learn_novelty
from starsieve.model.training.rows import COLUMNS, PLANTED, RealStars, RowMaker, real_rows
from starsieve.predictors import Predictor
from starsieve.predictors.calibrated import Calibrated
from starsieve.predictors.combination import Combination, combine
from starsieve.predictors.constant import Constant
from starsieve.simulation.field import CONSTANT
from starsieve.simulation.kinds import KINDS
from starsieve.tuning.calibration import calibrate

# What tells of the survey alone. A gate needs it, to know what noise can do; a class must not.
CADENCE = (
    *("pooled_points", "pooled_span", "typical_error", "close_share", "nights", "coverage"),
    *("eclipse_points", "colour_precision", "daily_window"),
)
PERIOD_FREE, SEARCHED = list(SETS["sky-fast"]), [*SETS["sky"], *NAMES["rivals"], "daily_window"]
ORIGINS = {"real": 0.12, "copy": 0.23, "planted": 0.65}  # shares of a class's weight
REAL_FIRST = {"real": 0.35, "copy": 0.3, "planted": 0.35}  # for a blend's later members
CONSTANT_ORIGINS = {"real": 0.42, "copy": 0.2, "planted": 0.38}
LEAST_PLANTED = 500
LABELS = sorted({kind.label for kind in KINDS.values()})
COMMON_FIRST = 0.3  # the power of the number of telescopes by which a class counts
LEAST_STARS = 15  # of a class, for a telescope to hold it
# One star in so many sets the blend, the calibration and the thresholds, up to so many rows.
HELD_OUT, MOST_HELD_OUT = 8, 16_000
ROWS_AN_EFFORT = 65_000
BLENDS = (0.6, 0.3, 0.1), (0.5, 0.3, 0.2)  # of two kinds of trees, and the networks
VARIES_FROM = 0.5  # suits a list of stars; a field, of which few vary, lowers the odds itself
UNSEARCHED_VARIES_FROM = 0.8  # without a period, noise with wrong errors looks like a weak signal
RIGHT_WITHOUT_PERIOD = 0.99  # of the stars that end early, the share that the full stage agrees on
NEW_SURVEY = 2.0  # how many times as often the curve misleads there as on held-out stars
MISMATCHED = 0.01  # the least weight of a class against the best, should a row be another star's

ANY = (0, np.inf)
# Role, days and magnitudes, with room for any band and a noisy fit.
LIMITS = {
    "RRLYR": (PULSATING, (0.2, 1.2), (0.03, 2.6)),
    "CEP": (PULSATING, (0.22, 150), (0.01, 3)),
    "ACEP": (PULSATING, (0.35, 3), (0.08, 2.6)),
    "T2CEP": (PERIODIC, (0.75, 200), (0.03, 5)),
    "DSCT": (PULSATING, (0.01, 0.33), (0, 1.5)),
    "GDOR": (PULSATING, (0.2, 6), (0, 0.4)),
    "ECL": (PERIODIC, (0.04, np.inf), ANY),
    "ROT": (PERIODIC, (0.1, 400), (0, 1.5)),
    "LPV": (PULSATING, (7, np.inf), ANY),
    **dict.fromkeys(("SOLAR", "SN", "ML", "QSO"), (NO_PERIOD, ANY, ANY)),
}
SHOWN_BY = (  # the features by which a made variable must show
    *("best_period", "pooled_cycle", "best_period_false_alarm", "box_significance"),
    *("pooled_scatter_over_error", "night_significance"),
)
MANY_MODES = ("DSCT", "GDOR", "ROT", "LPV")  # any period near the planted one is their own
_IS_CONSTANT = pl.col("label") == CONSTANT


def train_sieve(
    curves: LightCurves, labels: Array, subtypes: Array | None, recipe: Recipe
) -> Model:
    """The bundled model's recipe, on these stars and `recipe.params["inject"]` planted ones."""
    count = recipe.params["inject"]
    if not isinstance(count, int) or count < LEAST_PLANTED:
        raise StarsieveError(f"inject takes a whole number from {LEAST_PLANTED}, not {count!r}.")
    if recipe != Recipe(params={"inject": count}, seed=recipe.seed):
        raise StarsieveError(
            "inject brings its own features and classifiers. Leave out the recipe's other options."
        )
    labels = np.where(is_labelled_constant(labels), CONSTANT, labels)
    check_classes(np.where(labels == CONSTANT, "", labels))
    facts = pl.DataFrame({"id": curves.ids, "label": labels}).with_columns(
        subtype=pl.lit("") if subtypes is None else subtypes,
        period=pl.lit(None, pl.Float64),
        telescope=pl.lit("own"),
        credit=pl.lit(None, pl.String),
    )
    stars = RealStars(curves, facts).filter((labels != "") & curves.all_bands.usable)
    maker = RowMaker(stars, real := real_rows(stars))
    if len(maker.kinds) < 2:
        raise StarsieveError(
            f"No label is a class that can be simulated. Those are {some_of(LABELS, 20)}."
        )
    rounds = count / sum(PLANTED[kind] for kind in maker.kinds)
    maker.scale = rounds / math.ceil(rounds)
    made = (maker.round(number, recipe.seed) for number in range(math.ceil(rounds)))
    rows = pl.concat([real, *made], how="diagonal_relaxed")
    return fit_sieve(rows, min(1 + len(rows) // 50_000, 4), recipe.seed)


def fit_sieve(rows: pl.DataFrame, effort: int = 4, seed: int = 0) -> Model:
    """`effort` scales the networks that vote, the rounds of boosting and the rows that it sees."""
    rows = rows.filter(pl.col("pooled_scatter").is_not_nan(), pl.col("best_period").is_not_nan())
    # A made star that owes nothing to a real one is a group of its own.
    own = pl.when(pl.col("id") != "").then("id").otherwise(pl.int_range(pl.len()).cast(str))
    rows = rows.with_columns(group=own.rank("dense"))
    every = max(HELD_OUT, len(rows) // MOST_HELD_OUT)
    rows = rows.with_columns(tests=(pl.col("group") + seed) % every == 0)
    variables = rows.filter(~_IS_CONSTANT)
    classes = sorted(variables["label"].unique())
    pairs = sorted(
        map(list, variables.filter(pl.col("subtype") != "")["label", "subtype"].unique().rows())
    )

    small = Network(1, width=96, epochs=12, random_state=seed)
    large = Network(min(effort, 3), width=256, epochs=20, noise=0.3, random_state=seed)
    most = ROWS_AN_EFFORT * effort
    rounds, rate = 65 + 30 * effort, 0.16 - 0.015 * effort
    shared: dict[str, Any] = {"tree_features": 0.2, "max_bins": 63, "random_state": seed}
    trees = [
        Boost(rounds, rate, 16, 40, 0.6, 2 * most, **shared),
        Boost(rounds, 1.25 * rate, 31, 40, 1.0, 2 * most, random_cuts=True, **shared),
    ]
    with threadpool_limits(1, "blas"):  # its threads would change the order of sums
        glance, period_free, screened, searched = _gates(rows, effort, seed)
        last, confusions = _class_stage(variables, SEARCHED, [*trees, large], most, classes, pairs)
        first, _ = _class_stage(variables, PERIOD_FREE, [small], most, classes, pairs, last)
        timing = _class_and_period_stage(variables, classes, seed)
    binaries = [name for name, kind in KINDS.items() if kind.label == "ECL"]
    evidence = EvidenceStage(
        Populations.of(POPULATIONS, binaries), MISMATCHED, NEW_SURVEY * confusions
    )
    sieve: list[Stage] = [glance, period_free, screened, first, searched, last, evidence, timing]

    real = dict(rows.filter(origin="real")["label"].value_counts().rows())
    return Model.of_stages(
        "curves",
        classes,
        with_findings(sieve),
        subtypes=pairs,
        search=SEARCH,
        finds_noise=True,
        uses_field=True,
        recipe=asdict(Recipe(features="sky", classifier="network", seed=seed)),
        summary={
            "rows": {name: real.get(name, 0) for name in classes},
            "copies": len(rows.filter(origin="copy")),
            "planted": len(rows.filter(origin="planted")),
            "constant stars": real.get(CONSTANT, 0),
        },
        credits=rows["credit"].drop_nulls().unique(maintain_order=True).to_list(),
    )


def weights(
    rows: pl.DataFrame, column: str = "label", origins: dict[str, float] = ORIGINS
) -> Floats:
    """Each value of `column` weighs the same, and within it the `origins` have their shares.

    Within those, a telescope's stars of a subtype count by the root of their number.
    """
    source = pl.when(origin="planted").then(pl.lit("")).otherwise("telescope")
    rows = rows.with_columns(weight=pl.len().over("label", "subtype", "origin", source) ** -0.5)
    weight = pl.col("weight") / pl.col("weight").sum().over(column, "origin")
    rows = rows.with_columns(weight * pl.col("origin").replace_strict(origins))
    return rows.select(pl.col("weight") / pl.col("weight").sum().over(column))[:, 0].to_numpy()


def training_data(
    rows: pl.DataFrame, features: list[str], codes: Integers, n_codes: int, weight: Floats
) -> TrainingData:
    X, scored = rows.select(features).to_numpy().astype(float), np.ones(len(rows), bool)
    groups = rows["group"].to_numpy() if "group" in rows.columns else None
    n_levels = np.zeros(len(features), np.int64)
    return TrainingData(X, codes, n_codes, weight / weight.mean(), None, groups, scored, n_levels)


def codes_of(rows: pl.DataFrame, column: str, names: list[str]) -> Integers:
    return rows[column].replace_strict(names, range(len(names))).to_numpy().astype(np.int64)


def variability_data(rows: pl.DataFrame, features: list[str]) -> TrainingData:
    """Constant and variable stars weigh the same.

    A made variable that shows nothing at all is left out. So is a weak one whose best period is
    not its own, since it would teach that the peaks of noise are signals.
    """
    scatter = pl.col("pooled_scatter_over_error")
    octaves = (pl.col("pooled_cycle") / pl.col("period")).log(2).fill_nan(None).fill_null(np.inf)
    is_own = octaves.abs() < pl.when(pl.col("label").is_in(MANY_MODES)).then(0.5).otherwise(0.01)
    is_own |= (octaves + 1).abs() < 0.01
    has_peak = (pl.col("best_period_false_alarm") <= -2) | (pl.col("box_significance") >= 5)
    shows = has_peak & (is_own | (scatter.fill_nan(2) > 1.5))
    shows |= (scatter.fill_nan(0) >= 2) | (pl.col("night_significance") >= 4)
    rows = rows.filter(_IS_CONSTANT | (pl.col("origin") == "real") | shows)
    varies = (rows["label"] != CONSTANT).to_numpy()
    by_origin = pl.col("origin").replace_strict(CONSTANT_ORIGINS) / pl.len().over("origin")
    weight = np.empty(len(rows))
    weight[varies] = weights(rows.filter(varies))
    weight[~varies] = rows.filter(~varies).select(by_origin).to_series()
    weight /= np.bincount(varies, weight)[varies.astype(int)]
    return training_data(rows, features, varies.astype(np.int64), 2, weight)


def _gates(rows: pl.DataFrame, effort: int, seed: int) -> list[VariabilityStage]:
    tiny, small = (Network(1, width=width, epochs=10, random_state=seed) for width in (32, 96))
    # Trees suffer less than networks from the real variables among the ordinary stars.
    shared: dict[str, Any] = {"tree_features": 0.25, "max_bins": 63, "random_state": seed}
    trees = Boost(110 + 35 * effort, 0.11, 24, 40, 0.6, 40_000 * (1 + effort), **shared)
    screened = [*PERIOD_FREE, *NAMES["screen"], "daily_window"]
    gates = [
        # The second stage costs little more than the first.
        Gate(list(NAMES["glance"]), [tiny], loses=0.0003, varies_from=UNSEARCHED_VARIES_FROM),
        Gate(PERIOD_FREE, [small], loses=0.002, varies_from=UNSEARCHED_VARIES_FROM),
        Gate(screened, [small, trees], "screen", varies_from=VARIES_FROM),
        Gate(SEARCHED, [trees], "full", varies_from=VARIES_FROM),
    ]
    return learn_gates(gates, variability_data(rows, COLUMNS), COLUMNS, seed)


def _class_stage(
    rows: pl.DataFrame,
    features: list[str],
    classifiers: list[Classifier],
    most: int,
    classes: list[str],
    pairs: list[list[str]],
    later: GuardedClassStage | None = None,
) -> tuple[GuardedClassStage, Floats]:
    """The stage, which passes stars on to any `later` one, and its `EvidenceStage.confusions`."""
    features = ["infrared", *(name for name in features if name not in CADENCE)]
    blend = partial(_blend, features=features, classifiers=classifiers, most=most)
    predictor, data = blend(rows, "label", classes)
    finer, names = rows.filter(pl.col("subtype") != ""), [subtype for _, subtype in pairs]
    subtypes = blend(finer, "subtype", names)[0] if pairs[1:] else None

    test = data.take_rows(rows["tests"].to_numpy())
    probabilities = predictor.predict_proba(test.X)
    sure_from: Floats = np.zeros(len(classes))
    if later:
        X = rows.filter("tests").select(later.features).to_numpy().astype(float)
        sure_from = _sure_from(probabilities, later.predictor.predict_proba(X), classes)
    outcomes = np.zeros((len(classes), len(classes)))
    np.add.at(outcomes, (probabilities.argmax(axis=1), test.y), test.weights)
    confusions = (
        outcomes / outcomes.sum(axis=1, keepdims=True).clip(1e-9) * (1 - np.eye(len(classes)))
    )
    novelty = learn_novelty(data, 0)
    return GuardedClassStage(
        features, predictor, sure_from, not later, novelty, subtypes
    ), confusions


def _blend(
    rows: pl.DataFrame,
    column: str,
    names: list[str],
    features: list[str],
    classifiers: list[Classifier],
    most: int,
) -> tuple[Predictor, TrainingData]:
    """The classifiers' geometric mean, with its shares and sharpness from the held-out rows.

    Those come from known surveys, so they are not let to sharpen it, or to favour the later
    members: trees that lean on planted stars carry over to a new survey best. A class that more
    telescopes hold counts for more.
    """
    codes, tests = codes_of(rows, column, names), rows["tests"].to_numpy()
    data = training_data(rows, features, codes, len(names), weights(rows, column))
    members: list[Predictor] = []
    for classifier in classifiers:
        own = replace(data, weights=weights(rows, column, REAL_FIRST if members else ORIGINS))
        members.append(classifier.learn(_drawn_by_weight(own.take_rows(~tests), most)))
    opinions = np.stack([member.predict_proba(data.X[tests]) for member in members])
    y, counted = codes[tests], data.weights[tests] / data.weights[tests].sum()

    def fitted(shares: Floats) -> tuple[float, float]:
        blended = combine(opinions, "generalised", shares, 0.0)
        calibration = calibrate(blended, y, counted)
        loss = -counted @ np.log(calibration.apply(blended)[np.arange(len(y)), y] + 1e-3)
        return float(loss), min(calibration.power, 1.0)

    grid = np.array(BLENDS if members[1:] else [[1.0]])
    losses, powers = zip(*map(fitted, grid), strict=True)
    best = int(np.argmin(losses))
    shares, power = grid[best], powers[best]
    inner = Combination(members, "generalised", shares, 0.0) if members[1:] else members[0]
    held = rows.filter(origin="real").group_by("telescope", "label").len()
    holders = Counter(held.filter(pl.col("len") >= LEAST_STARS)["label"])
    offsets = COMMON_FIRST * np.log([max(holders[name], 1) for name in names])
    return Calibrated(inner, power, offsets * (column == "label")), data


def _drawn_by_weight(data: TrainingData, most: int) -> TrainingData:
    """At most about so many rows. Light ones go first, and those left stand in for them."""
    chances = np.ones(len(data))
    if len(data) > most:
        chances = np.minimum(data.weights / data.weights.sum() * most, 1)
    drawn = np.random.default_rng(0).random(len(data)) < chances
    kept = data.weights[drawn] / chances[drawn]
    return replace(data.take_rows(drawn), weights=kept / kept.mean())


def _sure_from(early: Floats, late: Floats, classes: list[str]) -> Floats:
    """Only a class without a period may end before the search, and only where it is sure enough."""
    sure_from, first = np.full(len(classes), 2.0), early.argmax(axis=1)
    for code, name in enumerate(classes):
        if LIMITS.get(name, (PERIODIC,))[0] == NO_PERIOD and name != "SOLAR":
            for least in (0.99, 0.98, 0.97, 0.95, 0.9):
                ends = (first == code) & (early[:, code] >= least)
                if (
                    ends.sum() > 20
                    and (late[ends].argmax(axis=1) == code).mean() >= RIGHT_WITHOUT_PERIOD
                ):
                    sure_from[code] = least
    return sure_from


def _class_and_period_stage(rows: pl.DataFrame, classes: list[str], seed: int) -> Stage:
    roles, periods, amplitudes = zip(
        *(LIMITS.get(name, (MAY_HAVE, ANY, ANY)) for name in classes), strict=True
    )
    timed = rows.filter(pl.col("period").fill_nan(None) > 0)
    kind = pl.when(pl.col("subtype") != "").then("subtype").otherwise("label").alias("kind")
    logs = pl.col("period").log10()
    usual = (
        timed.filter(origin="planted")
        .group_by(kind)
        .agg(logs.mean(), spread=logs.std())
        .sort("kind")
    )

    binaries = timed.filter(label="ECL")
    ratios = (binaries["period"] / binaries["best_period"]).to_numpy()
    is_multiple = np.isclose(ratios[:, None], agreement.MULTIPLES, rtol=0.01)
    known, features = is_multiple.any(axis=1), list(agreement.ClassAndPeriodStage.features)
    multiples: Predictor = Constant(np.eye(3)[0])
    if is_multiple.any(axis=0).all():
        binaries, codes = binaries.filter(known), is_multiple[known].argmax(axis=1)
        data = training_data(binaries, features, codes, 3, weights(binaries))
        multiples = Boost(80, 0.08, 12, 40, 0.4, random_state=seed).learn(data)
    limits = np.hstack([periods, amplitudes]).astype(float)
    about = usual["kind"].to_list(), usual.drop("kind").to_numpy(order="c"), multiples
    return agreement.ClassAndPeriodStage(np.array(roles), limits, ["EW"], *about)
