"""Learn a field's trends from a table of stars by exposures."""

from collections.abc import Iterator

import numpy as np

from starsieve.arrays import Floats, Integers, Mask
from starsieve.field.counts import JUMP, LEAP
from starsieve.field.deviations import MAD_TO_SIGMA
from starsieve.field.exposures import LEAST_GROUP, RATES, too_many
from starsieve.field.trends import Trends

KNOT_STARS, KNOT_WIDTH, MOST_KNOTS = 20, 0.6, 8
MOST_PATTERNS, EXPOSURES_A_PATTERN = 8, 8
STRAY = 3.5  # deviations at which a point is clipped
NOISE_PRIOR = 10  # imaginary stars that say an exposure is as noisy as the others
LOUD, SMOOTH = 2.5, 0.5  # a star's scatter over that of quiet ones; its serial correlation
REACH = 5  # times the usual multiple of a smooth pattern, which a real signal could resemble
INTRICATE = 10  # independent values of a pattern that no real signal resembles by chance
FOLLOWS, LEAST_FOLLOWERS, FOLLOWERS_SHARE = 0.7, 8, 0.04
_TINY = 1e-30


def learn_trends(value: Floats, error: Floats) -> tuple[Trends, Integers]:
    """The trends, and the stars that jump on each exposure. NaN marks what is missing."""
    seen = np.isfinite(value)
    precision = np.where(seen, np.nan_to_num(1 / error, nan=1), 0)  # relative to the star's usual
    precision /= _mean(precision, seen)[:, None]
    common: Floats = np.zeros(value.shape[1])
    for _ in range(2):
        common = _median((value - _median(value - common)[:, None]).T)
    rest = np.nan_to_num(value - common)
    magnitude = _mean(rest, seen)
    knots = _knots(magnitude)
    near = np.array([np.interp(magnitude, knots, unit) for unit in np.eye(len(knots))]).T

    zero = _zero_points(rest - magnitude[:, None], precision, near, common)
    rest = np.nan_to_num(value - near @ zero)
    rest -= _median(np.where(seen, rest, np.nan))[:, None]
    is_bad, n_jumping = _bad_exposures(rest, precision, near)
    precision[:, is_bad] = 0

    scatter = _scatter(rest, precision)
    is_loud = scatter > LOUD * _level(scatter, near, 0.25)
    noise = _noise(rest[~is_loud], precision[~is_loud], near[~is_loud])
    found = list(_patterns(rest, precision / (near @ noise), near, is_loud))
    noise = _noise(rest[~is_loud], precision[~is_loud], near[~is_loud])
    patterns, usual, most = (
        np.array([pattern[part] for pattern in found]).reshape(len(found), size).T.copy()
        for part, size in enumerate((len(common), len(knots), len(knots)))
    )
    # An unknown exposure has an unknown zero point.
    unknown = np.hypot(1, zero.std(axis=1) / _quantiles(scatter, near, 0.25))
    return Trends(
        knots,
        np.append(common, 0),
        np.vstack([zero.T, np.zeros(len(knots))]).copy(),
        np.vstack([noise.T, unknown]).copy(),
        np.append(is_bad, False),
        np.vstack([patterns, np.zeros(len(found))]).copy(),
        usual,
        most,
    ), n_jumping


def _knots(magnitude: Floats) -> Floats:
    """The middles of stretches of magnitude that are wide enough, and hold enough stars."""
    left, knots = np.sort(magnitude), []
    width = max(KNOT_WIDTH, np.ptp(np.quantile(left, [0.01, 0.99])) / MOST_KNOTS)
    while len(left):
        n = max(KNOT_STARS, int(np.searchsorted(left, left[0] + width)))
        n = n if len(left) - n >= KNOT_STARS else len(left)
        knots.append(np.median(left[:n]))
        left = left[n:]
    knots = np.unique(knots).tolist()
    return np.array(knots if len(knots) > 1 else [magnitude.min() - 100, magnitude.max() + 100])


def _zero_points(rest: Floats, precision: Floats, near: Floats, common: Floats) -> Floats:
    """By knot and exposure: `common`, refined by robust means of `rest`."""
    local = np.zeros((near.shape[1], len(common)))
    for _ in range(4):
        left = rest - near @ local
        left -= _mean(left, precision**2)[:, None]
        scatter = _scatter(left, precision)
        # No star weighs more than the middling one of its magnitude, or it would correct itself.
        weight = (precision / np.maximum(scatter, _level(scatter, near, 0.5))[:, None]) ** 2
        squares = weight * left**2
        weight /= 1 + squares / (9 * np.maximum(_mean(squares.clip(max=100).T, precision.T > 0), 1))
        known = near.T @ weight + _TINY
        local += near.T @ (weight * left) / known
    shift = _mean(local.T, known.T)
    shared = _believed((common + shift)[None], known.sum(axis=0, keepdims=True))
    return shared + _believed(local - shift, known)


def _believed(estimate: Floats, precision: Floats) -> Floats:
    """Each row about its mean, shrunk as far as its spread is only the noise of the estimate."""
    estimate = estimate - _mean(estimate, precision)[:, None]
    real = np.maximum(_mean(estimate**2 - 1 / precision, precision), 0)[:, None]
    return estimate * real / (real + 1 / precision)


def _bad_exposures(rest: Floats, precision: Floats, near: Floats) -> tuple[Mask, Integers]:
    """Which exposures are bad in spite of their zero points, and how many stars jump on each."""
    seen = precision > 0
    distance = np.abs(rest) * precision.clip(max=1)  # a large stated error excuses a point
    spread = MAD_TO_SIGMA * _median(np.where(seen, distance, np.nan))[:, None]
    seen &= spread > 0
    # Clouds and bad flat fields show in the bright stars long before the faint ones.
    brighter = (near.argmax(axis=1) <= np.arange(near.shape[1])[:, None]).astype(float)
    n, jumps, leaps = (
        (brighter @ (seen & (distance >= least * spread))).astype(np.int64)
        for least in (0, JUMP, LEAP)
    )
    is_bad = np.zeros(rest.shape[1], bool)
    for group in np.flatnonzero(n.any(axis=1)):
        for kind, deviant in (("jumps", jumps), ("leaps", leaps)):
            is_enough = n[group] >= LEAST_GROUP * n[-1]
            is_bad |= too_many(deviant[group], n[group], *RATES[kind]) & is_enough
    return is_bad, jumps[-1]


def _noise(rest: Floats, precision: Floats, near: Floats) -> Floats:
    """By knot and exposure, how much noisier points are than their stated errors say."""
    seen = (precision > 0).astype(float)
    squares = (rest * precision / _scatter(rest, precision)[:, None]) ** 2
    variance, n = np.ones((near.shape[1], rest.shape[1])), near.T @ seen
    for _ in range(2):
        sums = near.T @ np.minimum(squares, STRAY**2 * (near @ variance))
        of_all = (sums.sum(axis=0) + NOISE_PRIOR) / (n.sum(axis=0) + NOISE_PRIOR)
        variance = (sums + 2 * NOISE_PRIOR * of_all) / (n + 2 * NOISE_PRIOR)
    noise = np.sqrt(variance)
    return noise * _mean(1 / noise, n + _TINY)[:, None]


def _patterns(
    rest: Floats, precision: Floats, near: Floats, is_loud: Mask
) -> Iterator[tuple[Floats, Floats, Floats]]:
    """Each pattern, with its usual and its largest multiple by knot. Takes them out of `rest`."""
    weight, n_exposures = precision**2, int(precision.any(axis=0).sum())
    rest -= _mean(rest, weight)[:, None]
    # Loud stars that change smoothly are likely to be real variables, and are heard last.
    is_calm = ~is_loud | (_memory(rest * precision) < SMOOTH)
    n_left = min(MOST_PATTERNS, n_exposures // EXPOSURES_A_PATTERN)
    for teachers in (is_calm, ~is_calm):
        while n_left and teachers.sum() >= LEAST_FOLLOWERS:
            pattern, gains = _strongest(rest[teachers], precision[teachers])
            multiples, explained = _fit(rest, weight, pattern)
            is_intricate = _turns(pattern) > INTRICATE
            # Real variables that resemble a smooth pattern rise as often as they fall.
            followers = multiples[explained > FOLLOWS]
            net = len(followers) if is_intricate else abs(np.sign(followers).sum())
            is_followed = net >= max(LEAST_FOLLOWERS, FOLLOWERS_SHARE * len(rest))
            if not (
                is_followed
                or (teachers is is_calm and _is_shared(gains, n_exposures, is_intricate))
            ):
                break
            if is_intricate and (more := ~teachers & (explained > 0.3)).any():
                pattern, _ = _strongest(rest[teachers | more], precision[teachers | more])
                multiples, _ = _fit(rest, weight, pattern)
            usual = _quantiles(np.abs(multiples[is_calm]), near[is_calm], 0.68) + 1e-9
            most = usual * REACH * (1 + (1.25 * _turns(pattern) / INTRICATE) ** 6)
            if is_followed:
                most = np.maximum(most, 3 * np.median(np.abs(followers)))
            limit, n_left = near @ most, n_left - 1
            rest -= np.outer(multiples.clip(-limit, limit), pattern)
            yield pattern, usual, most


def _fit(rest: Floats, weight: Floats, pattern: Floats) -> tuple[Floats, Floats]:
    """Each star's multiple of the pattern, and the share of its variance which that explains."""
    norms = weight @ pattern**2 + _TINY
    multiples = np.einsum("se,se,e->s", weight, rest, pattern) / norms
    return multiples, multiples**2 * norms / (np.einsum("se,se,se->s", weight, rest, rest) + _TINY)


def _turns(pattern: Floats) -> float:
    """How many independent values it has, by the lag at which its correlation has halved.

    That is measured from the first lag, so that white noise on a smooth pattern adds none.
    """
    pattern = pattern[pattern != 0] if pattern.any() else np.ones(2)
    spectrum = np.abs(np.fft.rfft(pattern, 2 * len(pattern))) ** 2
    correlation = np.fft.irfft(spectrum)[1:] / (pattern @ pattern)
    if correlation[0] < 0.2:
        return len(pattern)
    return float(len(pattern) * np.log(2) / 2 / np.argmax(correlation < correlation[0] / 2))


def _strongest(rest: Floats, precision: Floats) -> tuple[Floats, Floats]:
    """The pattern that explains most when each star has one vote, and its gains in chi-square."""
    sigmas = (rest * precision / _scatter(rest, precision)[:, None]).clip(-STRAY, STRAY)
    sigmas /= np.sqrt(_mean(sigmas**2, precision > 0) + _TINY)[:, None]
    weighted, weight = sigmas * precision, precision**2
    pattern = np.random.default_rng(0).normal(size=len(weight)) @ weighted
    for _ in range(16):
        norms = weight @ pattern**2 + _TINY
        multiples = weighted @ pattern / norms
        known = multiples**2 @ weight
        pattern = multiples @ weighted / (known + 0.05 * known.mean() + _TINY)
    heard = weight.sum(axis=0, keepdims=True)
    pattern -= _mean(pattern[None], heard) * (heard[0] > 0)
    return pattern / np.sqrt(_mean(pattern[None] ** 2, heard) + _TINY), multiples**2 * norms


def _is_shared(gains: Floats, n_exposures: int, is_intricate: bool) -> bool:
    """Whether a pattern with these gains is more than noise, or than unrelated variables, give."""
    chance = (np.sqrt(len(gains)) + np.sqrt(n_exposures)) ** 2  # Marchenko and Pastur's edge
    n_voters = gains.sum() ** 2 / (gains @ gains + _TINY)
    # Some variables resemble any smooth pattern, so even the quiet stars must show it.
    is_general = np.quantile(gains, 0.3) > 2 * 0.15 * chance / len(gains)  # 30% of chi-square
    is_strong = gains.sum() > 1.25 * chance and n_voters >= LEAST_FOLLOWERS
    return bool(is_strong and (is_intricate or is_general))


def _mean(values: Floats, weight: Floats | Mask) -> Floats:
    return np.einsum("se,se->s", values, weight) / (weight.sum(axis=1) + _TINY)


def _median(values: Floats) -> Floats:
    """Of each row, without its NaNs; 0 if it has nothing else. `np.nanmedian` is far slower."""
    ranked, n = np.sort(values, axis=1), np.isfinite(values).sum(axis=1, keepdims=True)
    middles = np.take_along_axis(ranked, np.hstack([(n - 1) // 2, n // 2]), axis=1)
    return np.nan_to_num(middles.mean(axis=1))


def _scatter(rest: Floats, precision: Floats) -> Floats:
    """Of each star, from its mean distance, which for normal noise is 0.8 deviations."""
    return _mean(np.abs(rest) * precision, precision > 0) / 0.8 + 1e-9


def _memory(series: Floats) -> Floats:
    """Each row's correlation with itself one column later."""
    return (series[:, 1:] * series[:, :-1]).sum(axis=1) / ((series**2).sum(axis=1) + _TINY)


def _quantiles(values: Floats, near: Floats, share: float) -> Floats:
    """For each knot, among the stars near it."""
    order = np.argsort(values)
    below = (near[order] + 1e-9).cumsum(axis=0)
    return values[order][(below < share * below[-1]).sum(axis=0)]


def _level(scatter: Floats, near: Floats, share: float) -> Floats:
    """For each star, a quantile of the scatter at its magnitude."""
    return np.exp(near @ np.log(_quantiles(scatter, near, share)))
