"""Periods that come from the search's limits, the cadence or the Earth, and not from the star."""

from typing import NamedTuple

import numpy as np

from starsieve.arrays import Array, Floats, Mask
from starsieve.period.candidates.ranges import aliases_beyond
from starsieve.period.screening import highest_peak
from starsieve.period.series.pooling import TIME, Block
from starsieve.period.series.times import SIDEREAL_DAY, USUAL_HIGHEST
from starsieve.period.settings import SearchSettings

AT_LIMIT = "period at the limit of the search"
STRONGER_OUTSIDE = "stronger signal outside the limits of the search"
SHORTER_ALIAS = "may be the alias of a shorter period"
MIRROR = "may be the mirror of a period beyond the Nyquist frequency"
DAILY = "period near a sidereal day or a fraction of one, as from airmass"
MONTHLY = "period near a lunar month, as from moonlight"
YEARLY = "period near a year, as from the seasons"

SIGNIFICANT = -3.0  # log₁₀ of a false-alarm probability
# A peak is clearly better if it gains so much log likelihood, and this share of what was left.
LEAST_GAIN, LEAST_SHARE, LARGE_SHARE = 5.0, 0.01, 0.3
SLOW = 0.1  # cycles a step of the cadence
DRIFT = 2e-4  # of a cadence, by the observer's motion round the Sun
MONTH, YEAR = 29.5306, 365.25
MOST_A_DAY = 4  # cycles that airmass plausibly gives
MOST_SYSTEMATIC = 0.3  # magnitudes
NIGHTLY = 0.3  # the spectral window at one cycle a day, above which a curve is from the ground


class Mirrors(NamedTuple):
    """Images beyond each star's range, or NaN: one that fits clearly better, and one as well."""

    better: Floats
    equal: Floats


def find_mirrors(block: Block, frequencies: Floats) -> Mirrors:
    """Compare each frequency with its two nearest images about the cadence's own frequency.

    Where the times stray a little from the cadence, as barycentric ones do, only the true one of
    the three stays sharp.
    """
    stars = block.stars
    sampling = 1 / np.where(stars["cadence"] > 0, stars["cadence"], np.nan)
    reach = 1 / stars["span"].clip(1e-9) + DRIFT * sampling
    own = highest_peak(block, frequencies - reach, frequencies + reach)
    lower, upper = (
        highest_peak(block, np.maximum(image - reach, stars["highest"]), image + reach)
        for image in (sampling - frequencies, sampling + frequencies)
    )
    # An exposure smears a signal near the cadence's frequency, so slow ones are seldom images.
    is_slow = frequencies < SLOW * sampling
    best = np.where(_clearly_better(block, upper, lower), upper, lower)
    is_equal = (lower["log_false_alarm"] < SIGNIFICANT) & ~_clearly_better(block, own, lower)
    is_better = _clearly_better(block, best, own, np.where(is_slow, LARGE_SHARE, LEAST_SHARE))
    return Mirrors(
        np.where(is_better, best["frequency"], np.nan),
        np.where(is_equal, lower["frequency"], np.nan),
    )


def suspect(
    block: Block, fitted: Array, searched: Mask, mirrors: Mirrors, settings: SearchSettings
) -> tuple[dict[str, Mask], Floats]:
    """The stars that each caution applies to; and each one's rival above its range, or NaN.

    `fitted` holds the numbers of `fit_winners`.
    """
    stars = block.stars
    frequency = np.where(searched, fitted["frequency"], np.nan)
    cycle, width = frequency * fitted["cycles"], 1 / stars["span"].clip(1e-9)
    at_top = cycle > stars["highest"] - width / 2
    at_bottom = (frequency < stars["lowest"] + width / 2) & (settings.max_period is not None)
    above, below = _stronger_outside(block, cycle, at_top, settings)
    aliases = aliases_beyond(block, cycle)
    aliases[aliases == 0] = np.nan

    # Every signal on a grid has an equal image. That matters if it is near, or was asked for.
    asked = np.where(mirrors.equal * (settings.min_period or np.inf) < 1, mirrors.equal, np.nan)
    cautions = {
        AT_LIMIT: at_top | at_bottom,
        STRONGER_OUTSIDE: (above > 0) | (below > 0),
        SHORTER_ALIAS: aliases > 0,
        MIRROR: (mirrors.better > 0) | (asked > 0) | (mirrors.equal < 2 * cycle),
        **_from_the_earth(block, frequency, cycle, fitted["amplitude"]),
    }
    rivals = [mirrors.better, asked, above, aliases]
    return cautions, np.select([rival > 0 for rival in rivals], rivals, np.nan)


def _stronger_outside(
    block: Block, cycle: Floats, at_top: Mask, settings: SearchSettings
) -> list[Floats]:
    """The frequencies of clearly better peaks above and below the limits that were set, or NaN."""
    stars, nowhere = block.stars, np.zeros(len(cycle))
    width = 1 / stars["span"].clip(1e-9)
    top = np.maximum(USUAL_HIGHEST, at_top * (stars["highest"] + 3 * width))
    top = np.minimum(top, 0.5 / stars["grid_step"].clip(1e-9)) * (cycle > 0)
    bottom = stars["lowest"] * (cycle > 0) if settings.max_period else nowhere
    peaks = highest_peak(block, stars["highest"], top), highest_peak(block, width, bottom)
    compared = np.where((peaks[0]["power"] > 0) | (peaks[1]["power"] > 0), cycle, np.nan)
    lowest = np.maximum(compared - width, stars["lowest"])
    own = highest_peak(block, lowest, np.minimum(compared + width, stars["highest"]))
    # A peak that was cut off at the limit has climbed over it.
    is_cut = own["frequency"] > stars["highest"]
    is_better = (
        is_cut | _clearly_better(block, peaks[0], own),
        _clearly_better(block, peaks[1], own),
    )
    return [
        np.where(better, peak["frequency"], np.nan)
        for better, peak in zip(is_better, peaks, strict=True)
    ]


def _clearly_better(
    block: Block, peak: Array, other: Array, least: Floats | float = LEAST_SHARE
) -> Mask:
    share = (peak["power"] - other["power"]) / (1 - other["power"]).clip(1e-12)
    is_clear = (share > least) & (share * block.stars["n_effective"] / 2 > LEAST_GAIN)
    return is_clear & (peak["log_false_alarm"] < SIGNIFICANT)


def _from_the_earth(
    block: Block, frequency: Floats, cycle: Floats, amplitude: Floats
) -> dict[str, Mask]:
    """The small signals, seen from the ground, that keep time with the day, month or year."""
    both = np.array([frequency, cycle])
    reach = np.minimum(0.5 / block.stars["span"].clip(1e-9), 0.02 * both)
    days, is_small = np.rint(both), amplitude < MOST_SYSTEMATIC
    # The seasons split a daily signal into lines from the solar day to beyond the sidereal one.
    is_daily = (both > days - reach) & (both < days * SIDEREAL_DAY + 1 / YEAR + reach)
    near = {
        DAILY: is_daily & (days > 0) & (days <= np.where(is_small, MOST_A_DAY, 1)),
        MONTHLY: (np.abs(both - 1 / MONTH) < reach) & is_small,
        YEARLY: (np.abs(both - 1 / YEAR) < 2 * reach) & is_small,
    }
    is_nightly = np.zeros(len(cycle), bool)
    for at in np.flatnonzero(np.any(list(near.values()), axis=(0, 1))):
        first, size = block.stars[at][["first", "n_points"]].item()
        window = np.exp(2j * np.pi * block.columns[TIME, first : first + size]).mean()
        is_nightly[at] = abs(window) > NIGHTLY
    return {phrase: stars.any(axis=0) & is_nightly for phrase, stars in near.items()}
