"""Find the ids that belong to one star by their positions."""

import numpy as np
import polars as pl

from starsieve.arrays import Floats, Integers, Mask
from starsieve.curves.units import directions as directions
from starsieve.errors import StarsieveError

_ARCSECOND = np.radians(1 / 3600)
_NEIGHBOURS = 16  # of each position; a larger crowd is joined through its members
_SAME_STAR, _SMALL_INPUT = 1.5, 500


def is_position(ra: Floats, dec: Floats) -> Mask:
    """False for placeholders, such as 0, 0 and -1, -1."""
    return (abs(ra) <= 360) & (abs(dec) <= 90) & ((ra > 0) | (ra != dec))


def weighted_directions(runs: pl.DataFrame) -> pl.DataFrame:
    """`x`, `y` and `z` of each run. Summed over the runs of a star, they point at it."""
    vectors = directions(runs["ra"].to_numpy(), runs["dec"].to_numpy())
    return pl.DataFrame(vectors * runs["size"].to_numpy()[:, None], ["x", "y", "z"], orient="row")


def position(vectors: Floats) -> tuple[Floats, Floats]:
    """Right ascension and declination in degrees, rounded so that the order of sums is lost."""
    x, y, z = np.where(vectors.any(axis=1), vectors.T, np.nan)
    ra, dec = np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))])
    return (ra % 360).round(8) % 360, dec.round(8)


def leaders(vectors: Floats, arcseconds: float) -> Integers:
    """For each id the first one that a chain of steps, each within the distance, leads to."""
    from scipy.sparse import coo_array, csgraph
    from scipy.spatial import KDTree

    known = np.flatnonzero(vectors.any(axis=1))
    first = np.arange(len(vectors))
    if len(known):
        places, place = np.unique(directions(*position(vectors[known])), False, True, axis=0)
        tree, reach = KDTree(places), arcseconds * _ARCSECOND
        pairs = []
        for start in range(0, len(places), 100_000):
            near = tree.query(places[start:][:100_000], _NEIGHBOURS, distance_upper_bound=reach)[1]
            pairs.append([start + np.nonzero(near < len(places))[0], near[near < len(places)]])
        one, other = np.hstack(pairs)
        links = coo_array((np.ones(len(one), bool), (one, other)))
        group = csgraph.connected_components(links, directed=False)[1][place]
        first[known] = known[np.unique(group, return_index=True)[1]][group]
    return first


def check_positions(has_positions: bool) -> None:
    if not has_positions:
        raise StarsieveError(
            "`match=` needs positions, and the input has none. Name columns of degrees with "
            '`columns="ra=NAME,dec=NAME"`, or join all of it with `one_star=True`.'
        )


def shared_position(ids: list[str], ra: Floats, dec: Floats) -> str:
    """A warning if two stars of a small batch lie at one place, or else ""."""
    if len(ids) > _SMALL_INPUT or np.isnan(ra).all():
        return ""
    vectors = directions(ra, dec)
    pairs = np.argwhere(np.triu(vectors @ vectors.T > np.cos(_SAME_STAR * _ARCSECOND), 1))
    if not len(pairs):
        return ""
    return (
        f"The ids {ids[pairs[0, 0]]} and {ids[pairs[0, 1]]} share a position, and are read as two "
        f"stars. To join such ids, add `match={_SAME_STAR}`."
    )
