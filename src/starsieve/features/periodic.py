"""Features of the main band that need a period.

Two weighted Fourier series are fitted, with a mild penalty on high orders: harmonics 1 to 6 of the
cycle, with amplitudes A_k and phases φ_k, and harmonics 1 to 12 of two cycles.
"""

import numpy as np

from starsieve.arrays import Floats
from starsieve.curves import LightCurves
from starsieve.features.feature import Feature, record_of
from starsieve.period import fit_fourier

_RATIOS = [f"{part}{k}" for k in (2, 3, 4, 5) for part in ("r", "cos", "sin")]
_STEPS = [str(step) for step in range(1, 8)]

FEATURES = (
    Feature("period", "d", "the period; for an eclipsing binary, the orbit"),
    Feature("cycle", "d", "from one minimum of light to the next"),
    Feature("power", "", "the Lomb-Scargle power at the cycle"),
    Feature("log_false_alarm", "", "log₁₀ of its false-alarm probability, up to 24 cycles a day"),
    Feature("amplitude", "mag", "the range of the fit over one period"),
    Feature(
        "leavitt_offset",
        "mag",
        "`median` + 3 log₁₀ `cycle`: at one distance, it parts the period-luminosity sequences",
    ),
    Feature(
        "daily_distance",
        "1/d",
        "from the cycle's frequency to the nearest whole number above 0; at most 0.1",
    ),
    Feature("fourier_a1", "mag", "A_1"),
    Feature(
        "fourier_<part>1",
        "",
        "k = 2 to 5: `r` is R = A_k / A_1; `cos` and `sin` are R times those of φ_k − k φ_1",
        _RATIOS,
    ),
    Feature("ratio_error", "", "the standard error of those"),
    Feature(
        "double_a1", "", "the amplitude at 1/2 of the cycle's frequency, over that at the frequency"
    ),
    Feature("double_a3", "", "the same at 3/2"),
    Feature(
        "double_cos1", "", "the size of the part of `double_a1` that is in phase with the minima"
    ),
    Feature("double_sin1", "", "the same with the maxima"),
    Feature("alternation", "", "the F test of two cycles against one, as a normal score"),
    Feature("depth_difference", "", "between the two minima, over the range of the two-cycle fit"),
    Feature("height_difference", "", "the same between the two maxima"),
    Feature(
        "secondary_minimum",
        "",
        "by how many standard errors the points opposite the minimum are fainter than beside that",
    ),
    Feature("rise_fraction", "", "the share of the cycle from minimum to maximum light"),
    Feature("faint_fraction", "", "the share of the cycle spent fainter than halfway"),
    Feature(
        "folded_<k>",
        "",
        "the fit k/8 of a cycle after minimum light, k = 1 to 7; 0 is maximum light and 1 minimum",
        _STEPS,
    ),
    Feature(
        "folded_abbe", "", "mean squared step between neighbours in phase, over twice the variance"
    ),
    Feature("unexplained", "", "the share of the variance that the one-cycle fit leaves"),
    Feature("residual_scatter", "mag", "its root"),
    Feature("residual_skewness", "", "the third moment of the residuals, clipped at 3 deviations"),
    Feature("residual_correlation", "", "the correlation of successive clipped residuals"),
    Feature(
        "residual_at_maximum",
        "",
        "their mean square where the fit is brighter than its mean, over their mean square",
    ),
    Feature(
        "second_power",
        "",
        "the power of the residuals' highest peak below 2f + 1 cycles a day, with f = 1/`cycle`",
    ),
    Feature("second_ratio", "", "that peak's frequency over f"),
    Feature("second_amplitude", "", "its amplitude over A_1"),
    Feature(
        "double_mode_power",
        "",
        "the residuals' highest power at period ratios of 0.735 to 0.752 (RRd stars)",
    ),
    Feature(
        "modulation_power",
        "",
        "their highest power within 0.08 cycles a day of f (the Blazhko effect)",
    ),
)
_FIELDS = record_of(FEATURES).names or ()


def compute(curves: LightCurves, periods: Floats, n_jobs: int | None) -> Floats:
    """The columns of FEATURES; NaN for a star with no period, or too few points."""
    fitted = fit_fourier(curves, periods, n_jobs)
    return np.column_stack([fitted[name].reshape(len(curves), -1) for name in _FIELDS])
