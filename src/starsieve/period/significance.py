"""How likely noise is to give a peak."""

import math

from starsieve.compiled import subroutine
from starsieve.period.numerics import clip, dot, moments
from starsieve.period.series import Series


@subroutine
def log_false_alarm(series: Series, power: float, highest: float) -> float:
    """log₁₀ of Baluev's (2008) bound for white noise, up to the frequency `highest`.

    Rows of a group that repeat a time count once, since they say nothing new about a period.
    Each group beyond the first costs one point for its offset.
    """
    n = 3.0 - len(series.bounds)
    for i in range(1, len(series.time)):
        n += series.time[i] != series.time[i - 1]
    n = min(n, series.n_effective)
    if n < 5:
        return 0.0
    variance = moments(series.weight, series.time)[2] - dot(series.weight, series.time) ** 2
    bandwidth = highest * math.sqrt(4 * math.pi * max(variance, 1e-300))
    power = clip(power, 1e-15, 1 - 1e-15)

    single = (n - 3) / 2 * math.log1p(-power)
    peaks = (
        math.lgamma((n - 1) / 2)
        - math.lgamma((n - 2) / 2)
        + math.log(bandwidth * math.sqrt(power))
        + (n - 4) / 2 * math.log1p(-power)
    )
    if peaks < -30:  # 1 - (1 - a) exp(-b) is a + b here, and would underflow
        natural = max(single, peaks) + math.log1p(math.exp(-abs(single - peaks)))
    else:
        natural = math.log(-math.expm1(math.log1p(-math.exp(single)) - math.exp(peaks)))
    return natural / math.log(10)
