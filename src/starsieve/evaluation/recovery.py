"""How complete a list of variables is, from planted signals, and how pure, from decoys."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from starsieve.arrays import Floats, Integers
from starsieve.curves import LightCurves
from starsieve.errors import StarsieveError, some_of
from starsieve.evaluation.intervals import wilson
from starsieve.field.fields import Fields
from starsieve.model.fielding import SHARED_PERIOD
from starsieve.simulation import KINDS, inject
from starsieve.simulation.kinds import kinds_of

Classifier = Callable[[LightCurves], pl.DataFrame]

COMMON_KINDS = ("RRAB", "RRC", "DSCT", "DCEP", "EA", "EB", "EW", "ROT", "SR", "M")
SAME_PERIOD = 0.01
LEAST_STRENGTH = 2  # of a period in the corrected curve; noise seldom reaches it
SECURE_PERIOD, SECURE_DRIFT = 1e-4, 4  # a false alarm; deviations of the nights' correlation
BETWEEN_NIGHTS = 0.3  # days
POINTS_AT_ONCE = 200_000
BLIND_SPOT = (
    "The decoys keep the field's shared faults and each star's own scatter and stray points. They "
    "cannot show a fault of one star that lasts for many nights or has a period, such as light "
    "from a variable neighbour, nor a real variable in the wrong class. A real outburst or eclipse "
    "on a few nights counts as false."
)


@dataclass(frozen=True, repr=False)
class Completeness:
    """What a list of variables misses, and what it holds in error. `completeness` makes one.

    Attributes
    ----------
    injections : polars.DataFrame
        A row for each planted signal: `id` of its host, `kind`, `magnitude`, `true_period`,
        `true_amplitude`, the `class` and `period` that were found, `recovered` (the class is
        right) and `period_recovered` (to 1%; null if there is no true period).
    false_variables : polars.DataFrame
        For each `class`, the stars `listed` and the estimate of the `false` ones among them, with
        its 95% interval from `low` to `high`. The last row, of the class "all", is their sum.
    n_stars, n_quiet : int
        The usable stars of the input, and those that do not vary.

    Examples
    --------
    >>> rows = pl.DataFrame({"kind": "EA", "class": ["ECL", None], "period_recovered": False})
    >>> rows = rows.with_columns(recovered=pl.col("class").is_not_null())
    >>> Completeness(rows, pl.DataFrame(), 9, 9).by("kind")["recovered"].to_list()
    [0.5]
    """

    injections: pl.DataFrame
    false_variables: pl.DataFrame
    n_stars: int
    n_quiet: int

    def __repr__(self) -> str:
        return f"<Completeness: {len(self.injections):,} signals among {self.n_stars:,} stars>"

    def by(self, column: str | None = None, n_bins: int = 6) -> pl.DataFrame:
        """The share of the signals that is recovered.

        Parameters
        ----------
        column : {"kind", "magnitude", "true_period", "true_amplitude"}, optional
            What to group by; by default nothing.
        n_bins : int
            Numbers are cut into so many bins of equal count.

        Returns
        -------
        polars.DataFrame
            The kind, or a bin's median with its `from` and `to`; `n`; `recovered` with its 95%
            interval from `low` to `high`; `detected`, with any class; and `period_recovered`.
        """
        shares = {
            "n": pl.len(),
            "recovered": pl.mean("recovered"),
            "detected": pl.col("class").is_not_null().mean(),
            "period_recovered": pl.mean("period_recovered"),
        }
        if column is None:
            table = self.injections.select(**shares)
        elif column == "kind":
            table = self.injections.group_by(column, maintain_order=True).agg(**shares)
        else:
            own = pl.col(column)
            bins = ((own.rank("min") - 1) * n_bins // pl.len()).alias("bin")
            edges = own.median(), own.min().alias("from"), own.max().alias("to")
            table = self.injections.drop_nulls(column).group_by(bins).agg(*edges, **shares)
            table = table.sort("bin").drop("bin")
        low, high = wilson(table["recovered"].to_numpy(), table["n"].to_numpy()).T
        last = "detected", "period_recovered"
        return table.with_columns(low=low, high=high).select(pl.exclude(last), *last)


def kinds_to_plant(kinds: str | Sequence[str] | None, classes: Sequence[str]) -> list[str]:
    """The names in KINDS that `kinds` stands for. The model must know their classes."""
    names = kinds.split(",") if isinstance(kinds, str) else kinds
    asked = [name.strip() for name in names or () if name.strip()]
    if not asked or [name.lower() for name in asked] == ["all"]:
        chosen = [
            name for name in (KINDS if asked else COMMON_KINDS) if KINDS[name].label in classes
        ]
    else:
        chosen = list(dict.fromkeys(kind for name in asked for kind in kinds_of(name)))
    unknown = [name for name in chosen if KINDS[name].label not in classes]
    if unknown or not chosen:
        raise StarsieveError(
            f"No {some_of(unknown) or 'simulated signal'} could be recovered, as the classes are "
            f"{some_of(classes, 20)}. Give `kinds=` of those, or another `model=`."
        )
    return chosen


def recover(
    hosts: LightCurves, classify: Classifier, kinds: Sequence[str], n: int, seed: int
) -> pl.DataFrame:
    """`Completeness.injections`: each kind in turn, on hosts that are used about equally often."""
    random, parts = np.random.default_rng(seed), []
    order = np.concatenate([random.permutation(len(hosts)) for _ in range(-(-n // len(hosts)))])
    for trials in _batches(hosts.all_bands.n_points[order[:n]]):
        quiet = hosts.take(order[trials])
        names = [kinds[trial % len(kinds)] for trial in trials]
        planted, truth = inject(quiet, names, seed=int(random.integers(2**32)))
        found = classify(planted)
        magnitude = [np.median(quiet.curve(star)[1]) for star in range(len(quiet))]
        is_close = (found["period"] / truth["period"] - 1).abs() < SAME_PERIOD
        parts.append(
            truth.select(
                "id",
                "kind",
                magnitude=pl.Series(magnitude),
                true_period="period",
                true_amplitude="amplitude",
                **{"class": found["class"], "period": found["period"]},
                recovered=found["class"].eq_missing(truth["label"]),
                period_recovered=pl.when(pl.col("period") > 0).then(is_close.fill_null(False)),
            )
        )
    return pl.concat(parts)


def count_false(
    sample: LightCurves,
    found: pl.DataFrame,
    fields: Fields,
    classify: Classifier,
    listed: Counter[str],
    n_stars: int,
    n: int,
    seed: int,
) -> pl.DataFrame:
    """`Completeness.false_variables`, from at least `n` decoys of a `sample` with results `found`.

    A decoy is a star whose own changes are turned upside down on a random half of its nights.
    That breaks any period or slow change, and leaves the field's trends and bad exposures as
    they were. Stars whose period or slow change is beyond doubt are taken to be real.
    """
    random, n_rounds = np.random.default_rng(seed), -(-n // len(sample))
    night, own = _nights(sample), _own_changes(sample, fields)
    is_periodic = (found["false_alarm"] < SECURE_PERIOD).fill_null(False)
    is_periodic &= ~found["cautions"].str.contains(SHARED_PERIOD, literal=True).fill_null(False)
    # Where the pipeline left the field's faults in, they can make a period that seems secure.
    _, strength = fields.weigh_periods(fields.correct(sample), found["period"].to_numpy())
    is_own = is_periodic.to_numpy() & ~(strength < LEAST_STRENGTH)
    is_coherent = is_own | (_drift(sample, night, own) > SECURE_DRIFT)
    doubtful = np.flatnonzero(~(found["class"].is_not_null().to_numpy() & is_coherent))
    counts, every = Counter[str](), sample.all_bands
    for _ in range(n_rounds):
        is_turned = random.random(night.max() + 1) < 0.5
        decoys = sample.with_points(every.value - 2 * own * is_turned[night], every.error)
        for stars in _batches(every.n_points[doubtful]):
            counts.update(classify(decoys.take(doubtful[stars]))["class"].drop_nulls())
    names = [name for name, _ in listed.most_common()]
    n_listed = np.array([*(listed[name] for name in names), listed.total()])
    n_decoys = np.array([*(counts[name] for name in names), counts.total()])
    share = n_decoys / n_rounds / len(sample)
    # The decoys of one star are alike, so the interval counts stars.
    false, low, high = (np.array([share, *wilson(share, len(sample)).T]) * n_stars).clip(
        0, n_listed
    )
    columns = {"listed": n_listed, "false": false, "low": low, "high": high}
    return pl.DataFrame({"class": [*names, "all"], **columns})


def _batches(n_points: Integers) -> list[Integers]:
    """The places of these stars, in runs of a bounded number of points."""
    ends = np.flatnonzero(np.diff(n_points.cumsum() // POINTS_AT_ONCE)) + 1
    return np.split(np.arange(len(n_points)), ends) if len(n_points) else []


def _nights(curves: LightCurves) -> Integers:
    """A number for each point of `all_bands`, which rises with each star and night."""
    every = curves.all_bands
    star = np.arange(len(curves)).repeat(every.n_points)
    order, night = np.lexsort((every.time, star)), np.empty(len(star), np.int64)
    is_new = (np.diff(every.time[order]) > BETWEEN_NIGHTS) | (np.diff(star) > 0)
    night[order] = np.append(0, is_new.cumsum())
    return night


def _own_changes(curves: LightCurves, fields: Fields) -> Floats:
    """Each point's distance from its band's median that the field does not explain."""
    every = curves.all_bands
    star, light = np.arange(len(curves)).repeat(every.n_points), pl.col("light").fill_nan(None)
    points = pl.DataFrame({"star": star, "band": every.band, "light": fields.own_light(curves)})
    changes = points.select((light - light.median().over("star", "band")).fill_null(0))
    return changes.to_series().to_numpy()


def _drift(curves: LightCurves, night: Integers, own: Floats) -> Floats:
    """For each star, in deviations, how much more often than not a night is on the last's side."""
    side = np.sign(np.bincount(night, own))
    star = np.empty(len(side), np.int64)
    star[night] = np.arange(len(curves)).repeat(curves.all_bands.n_points)
    agreement = np.bincount(star[1:], side[1:] * side[:-1] * (np.diff(star) == 0), len(curves))
    return agreement / np.sqrt(np.bincount(star))
