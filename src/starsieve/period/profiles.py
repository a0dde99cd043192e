"""The true shape of an eclipse. The search's trapezoid cuts the tip off a pointed one."""

import numpy as np

from starsieve.arrays import Floats

REACH = np.linspace(0, 2, 401)  # from mid-eclipse, in the trapezoid's half widths
WIDTHS = np.geomspace(0.75, 2, 24)
# A round shape is (1 - x ** flatness) ** tail: from a V, through a bell, to a transit's U.
FLATNESSES, TAILS = (1, 1.3, 1.6, 2, 2.5, 3.5, 6), (0.5, 1, 1.5, 2.2, 3.2, 5)
RAMPS = (0.05, 0.1, 0.17, 0.25, 0.35, 0.45, 0.55, 0.65, 0.75, 0.87)
FREEDOM = 5  # of Student's t, so that a stray point does not decide
MOST_POINTS = 1000


def eclipse_profile(distance: Floats, depth: Floats, noise: float) -> Floats | None:
    """The depth at each of `REACH`: the mean of many shapes, each weighed by how well it fits.

    `distance` and `depth` are those of the points. None if too few of them lie in eclipse.
    """
    near = np.flatnonzero(distance < REACH[-1])
    near = near[:: 1 + len(near) // MOST_POINTS]
    distance, depth = distance[near], depth[near]
    if np.count_nonzero(distance < 0.7) < 3:
        return None
    shapes = _shapes(distance)
    trust = np.ones_like(shapes)
    for _ in range(3):
        sizes = (trust * shapes) @ depth / (trust * shapes**2).sum(axis=1).clip(1e-12)
        squares = (depth - sizes[:, None] * shapes) ** 2
        variance = max(noise**2, 2 * np.median(squares, axis=1).min(), 1e-12)
        trust = 1 / (1 + squares / (FREEDOM * variance))
    evidence = (FREEDOM + 1) / 2 * np.log(trust).sum(axis=1)
    evidence[sizes > 2 * depth.max()] = -np.inf  # a bottom far below every point is a guess
    if not np.isfinite(evidence.max()):
        return None
    chances = np.exp(evidence - evidence.max())
    return (chances * sizes) @ _shapes(REACH) / chances.sum()


def _shapes(distance: Floats) -> Floats:
    """Shapes by points, from 1 at mid-eclipse to 0 outside."""
    x = (distance / WIDTHS[:, None]).clip(max=1)
    rounded = [(1 - x**flatness) ** tail for flatness in FLATNESSES for tail in TAILS]
    return np.concatenate(rounded + [((1 - x) / ramp).clip(max=1) for ramp in RAMPS])
