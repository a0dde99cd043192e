"""A model's features, gathered into the traits that an astronomer speaks of."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from starsieve.features.registry import FEATURES, SEARCHED


class Quantity(NamedTuple):
    """A feature that can be quoted: its value, with the `unit`, fills the `phrase`.

    It makes sense only for a `suits` kind of star ("" for any), and at `least` this value.
    """

    feature: str
    phrase: str
    unit: str = ""
    suits: str = ""
    least: float = -np.inf

    def figure(self, value: float, digits: int = 2) -> str:
        if self.unit == "%":
            return f"{value:.0%}" if not 0 < value < 0.01 else f"{value:.1%}"
        return f"{float(f'{value:.{digits}g}'):,g}".replace("-", "−")

    def quote(self, value: float) -> str:
        digits = 3 if self.feature in ("best_period", "period", "cycle", "median") else 2
        return self.phrase.format(self.figure(value, digits) + self.unit.removeprefix("%"))

    def span(self, low: float, high: float) -> str:
        return f"{self.figure(low)} to {self.figure(high)}{self.unit.removeprefix('%')}"


class Trait(NamedTuple):
    """`pattern` matches the start of its features' names, less any "pooled_"."""

    name: str
    pattern: str = ""
    quantities: Sequence[Quantity] = ()


# What says more of the survey than of the star, and so is never given as a reason.
SAMPLING = Trait(
    "how it was observed",
    "points|span|typical_error|close_share|nights$|coverage|eclipse_points|colour_precision"
    "|infrared|glance_|daily_window",
)
# A feature belongs to the first trait that matches it.
TRAITS = (
    SAMPLING,
    Trait("its brightness", "median$", [Quantity("median", "a median of {}", " mag")]),
    Trait(
        "its period",
        "best_period(_cycles)?$|period$|cycle$|screen_frequency|screen_daily|daily_|leavitt"
        "|period_",
        [
            Quantity("best_period", "a period of {}", " d", "periodic"),
            Quantity("period", "a period of {}", " d", "periodic"),
            Quantity("cycle", "a cycle of {}", " d", "periodic"),
        ],
    ),
    Trait(
        "its amplitude",
        "mad$|scatter$|range_|standard_dev|(weighted|excess)_scatter|(best_period_)?amplitude"
        "|fourier_a1|eclipse_depth|dip_depth|peak_height"
        "|scatter_over_error|mean_chi|close_step_over_error|walk_over_noise",
        [
            Quantity("best_period_amplitude", "an amplitude of {}", " mag", "periodic"),
            Quantity("amplitude", "an amplitude of {}", " mag", "periodic"),
            Quantity("peak_height", "a peak {} above the usual level", " mag", "erupting"),
            Quantity("range_90", "a range of {} in nine tenths of the points", " mag"),
        ],
    ),
    Trait(
        "what a second frequency adds",
        "second_(power|ratio|amplitude)|double_mode|modulation",
        [
            Quantity(
                "double_mode_power",
                "a second mode that takes up {} of the residuals",
                "%",
                "pulsating",
                0.2,
            )
        ],
    ),
    Trait(
        "the shape of its folded curve",
        r"fourier_|rise_|faint_fraction|folded_\d|profile_|eclipse_|second|double_|alternation"
        "|(depth|height)_difference|box_",
        [
            Quantity("rise_fraction", "a rise in {} of the cycle", "%", "pulsating"),
            Quantity(
                "eclipse_width", "a minimum {} of the orbit wide at half depth", "%", "binary"
            ),
            Quantity("second_depth", "a second minimum {} as deep as the first", "%", "binary"),
            Quantity("fourier_r21", "a Fourier ratio R21 of {}", "", "pulsating"),
            Quantity("faint_fraction", "a faint phase of {} of the cycle", "%", "pulsating"),
        ],
    ),
    Trait(
        "how exactly it repeats",
        "power$|log_false|best_period_|screen_|folded_|unexplained|residual_|ratio_error",
        [
            Quantity(
                "unexplained", "a best fold that leaves {} of the variance", "%", "irregular", 0.5
            )
        ],
    ),
    Trait(
        "its power spectrum",
        "power_",
        [Quantity("power_centre", "power centred at {}", " cycles a day", "dense")],
    ),
    Trait(
        "the form of its brightenings and fadings",
        "peak_|event_|first_level|last_level|quiet_|outburst|dip|fastest_|step_skew|walk_skewness",
        [
            Quantity("event_share", "one peak with {} of the excess", "%", "erupting", 0.7),
            Quantity("outbursts", "a count of {} outbursts", "", "erupting", 2),
            Quantity("event_fall", "a fall from the peak that lasts {}", " d", "erupting", 1),
        ],
    ),
    Trait(
        "how its magnitudes are distributed",
        "quantile|.*skewness|.*kurtosis|.*octile|bimodality|stetson"
        "|(bright|faint)_(fraction|outliers|pairs|nights)|worst_nights",
        [
            Quantity("faint_outliers", "having {} of the points in dips", "%", "irregular", 0.03),
            Quantity("bright_outliers", "having {} of the points in peaks", "%", "irregular", 0.03),
            Quantity("skewness", "a skewness of {} in magnitude", "", "irregular"),
        ],
    ),
    Trait(
        "its time scale",
        "variogram|serial_|modified_abbe|cusum|trend|.*_persistence|walk_|close_|night_|season_",
        [
            Quantity("walk_timescale", "a damping time of {}", " d", "irregular"),
        ],
    ),
    Trait("how its amplitude changes with colour", "colour_"),
)
_NAMED = {trait.name: trait for trait in TRAITS}
_TIME_SCALES = _NAMED["its time scale"], _NAMED["its power spectrum"]


def bare(feature: str) -> str:
    """The name that a feature has on the main band."""
    return feature.removeprefix("pooled_")


def traits_of(
    features: Sequence[str], is_folded: bool, folds_well: bool
) -> list[tuple[Trait, list[int]]]:
    """Each trait that these features show, with its columns.

    `is_folded` says that they were measured at the star's period, which then stands for its time
    scale. Otherwise the fold that they describe means little, and they count as one trait.
    """
    name = "what the period search found" if folds_well else "its lack of a steady period"
    search = _NAMED["how exactly it repeats"]._replace(name=name)
    traits: dict[str, tuple[Trait, list[int]]] = {}
    for column, feature in enumerate(features):
        own = _trait_of(feature)
        if is_folded and own in _TIME_SCALES:
            own = _NAMED["its period"]
        elif not is_folded and feature in SEARCHED and own is not _NAMED["its amplitude"]:
            own = search
        traits.setdefault(own.name, (own, []))[1].append(column)
    return list(traits.values())


def _trait_of(feature: str) -> Trait:
    """A feature from metadata is a trait of its own."""
    for trait in TRAITS if feature in FEATURES else ():
        if re.match(trait.pattern, bare(feature)):
            return trait
    text = feature.replace("{", "{{").replace("}", "}}")
    return Trait(f"its {feature}", quantities=[Quantity(feature, "a value of {} for " + text)])
