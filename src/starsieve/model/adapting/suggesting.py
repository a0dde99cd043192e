"""The stars most worth labelling next."""

import zlib
from collections.abc import Iterable

import numpy as np
import polars as pl

from starsieve.arrays import Floats, Mask
from starsieve.curves import OK, LightCurves
from starsieve.errors import StarsieveError
from starsieve.model.metadata import with_positions
from starsieve.model.model import Model
from starsieve.model.stages import ClassStage
from starsieve.predictors.kernel import squared_distances

MOST_SUGGESTED, MOST_CANDIDATES = 1000, 2500
SURE_WORTH = 0.2  # of a star that the model is sure of, where a wholly doubtful one has 1 more
SAME_STAR = 1.5 / 3600  # degrees
SHOWN = ("id", "predicted", "probability", "runner_up", "period", "novelty", "n_points")


def check_count(n: int) -> None:
    if not 1 <= n <= MOST_SUGGESTED:
        raise StarsieveError(f"Ask for 1 to {MOST_SUGGESTED:,} stars to label, not {n:,}.")


def suggest_stars(
    model: Model,
    batches: Iterable[LightCurves],
    n: int,
    is_labelled: Mask | None = None,
    metadata: pl.DataFrame | None = None,
) -> pl.DataFrame:
    """At most `n` variables, the most useful first. Memory does not grow with the input."""
    pool, start = pl.DataFrame(), 0
    for batch in batches:
        own = slice(start, start := start + len(batch))
        done = np.zeros(len(batch), bool) if is_labelled is None else is_labelled[own]
        pool = _evenly(pl.concat([pool, _candidates(model, batch, done, metadata)], how="diagonal"))
    if pool.is_empty() or pool["labelled"].all():
        raise StarsieveError("No star varies that has no label yet, so there is none to suggest.")
    worth = pool.select((1 + SURE_WORTH - pl.col("probability")) / pl.len().over("predicted"))
    scores, done = pool["scores"].to_numpy(), pool["labelled"].to_numpy()
    picks = representatives(scores, worth.to_numpy()[:, 0], done, n, _twins(pool))
    further = (name for name in ("ra", "dec", "joined") if name in pool.columns)
    return pool[picks].select("id", pl.lit(None, pl.String).alias("label"), *SHOWN[1:], *further)


def representatives(scores: Floats, worth: Floats, done: Mask, n: int, twins: Mask) -> list[int]:
    """Each pick most shortens the way from all stars, weighed by `worth`, to a labelled one.

    So an outlier, which stands for itself alone, comes late, and a repeat never.
    """
    distances = np.sqrt(squared_distances(scores, scores), dtype=np.float32)
    distances[distances < 0.01 * distances.mean()] = 0
    nearest = distances[done].min(axis=0, initial=distances.max() + 1)
    is_open, gains = ~twins[done].any(axis=0), np.full(len(done), np.inf)
    picks: list[int] = []
    while len(picks) < n and (is_open := is_open & (nearest > 0)).any():
        # Gains only fall, so a star that still leads once it is brought up to date is the best.
        star = int(np.where(is_open, gains, -1).argmax())
        gains[star] = worth @ (nearest - distances[star]).clip(0)
        if gains[star] >= gains[is_open].max():
            picks.append(star)
            nearest, is_open = np.minimum(nearest, distances[star]), is_open & ~twins[star]
    return picks


def _candidates(
    model: Model, curves: LightCurves, done: Mask, metadata: pl.DataFrame | None
) -> pl.DataFrame:
    """The variables, with their places in the space of the last class stage."""
    sifting = model.sift(curves, metadata=metadata)
    found, stage = sifting.predictions, [s for s in model.sieve if isinstance(s, ClassStage)][-1]
    assert stage.novelty
    varies = found.status == OK
    X = sifting.inputs.columns(stage.features, varies)[:, stage.seen]
    ranking = np.argsort(-found.probabilities[varies], axis=1)
    return (
        with_positions(found.to_frame(), curves)
        .filter(varies)
        .with_columns(
            pl.Series("predicted", model.classes).gather(ranking[:, 0]),
            pl.Series("runner_up", model.classes).gather(ranking[:, 1]),
            pl.Series("scores", stage.novelty.rescale(X) * stage.novelty.relevance**2),
            pl.Series("labelled", done[varies]),
            pl.Series("luck", [zlib.crc32(star.encode()) for star in curves.ids]).filter(varies),
        )
    )


def _evenly(pool: pl.DataFrame) -> pl.DataFrame:
    """A random sample, shared evenly among the classes, that does not depend on the batches."""
    turn = pl.int_range(pl.len()).over("predicted", "labelled")
    return pool.sort("luck", "id").sort(turn, maintain_order=True).head(MOST_CANDIDATES)


def _twins(pool: pl.DataFrame) -> Mask:
    """Which pairs of ids are one star."""
    same = np.eye(len(pool), dtype=bool)
    if "ra" not in pool.columns:
        return same
    ra, dec = pool["ra", "dec"].to_numpy().T
    across = ((ra[:, None] - ra + 180) % 360 - 180) * np.cos(np.radians(dec))
    return same | (np.hypot(across, dec[:, None] - dec) < SAME_STAR)
