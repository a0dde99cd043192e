"""Tell a star that does not vary from one that does.

A star is noise only if it passes every test: the period-free ones here, and then a period search.
Together they wrongly call about 3% of white noise variable.
"""

from collections.abc import Mapping

import numpy as np

from starsieve.arrays import Floats, Integers, Mask

FEATURES = ("scatter_over_error", "serial_correlation", "weighted_skewness")
UNDERSTATED = 1.5  # surveys' errors are often too small by this factor
DEVIATIONS = 2.8
FALSE_ALARM = 0.02


def looks_quiet(features: Mapping[str, Floats], n_points: Integers) -> Mask:
    """No more scatter than the errors allow, no memory from point to point, and no dips."""
    chance = DEVIATIONS / np.sqrt(np.maximum(n_points, 1))
    too_scattered = features["scatter_over_error"] > UNDERSTATED * (1 + chance / np.sqrt(2))
    correlated = features["serial_correlation"] > 1.1 * chance
    dipping = features["weighted_skewness"] > 1.2 * np.sqrt(6) * chance
    return ~(too_scattered | correlated | dipping)


def lacks_a_period(log_false_alarm: Floats) -> Mask:
    return log_false_alarm > np.log10(FALSE_ALARM)
