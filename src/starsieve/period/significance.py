"""How likely noise is to give a peak."""

import math

import numpy as np

from starsieve.period.series import Series


def log_false_alarm(series: Series, power: float, highest: float) -> float:
    """The natural logarithm of Baluev's (2008) bound for white noise, up to frequency `highest`.

    Rows that repeat a time count once, since they say nothing new about a period.
    """
    n = np.count_nonzero(np.diff(series.time)) + 1
    weight = series.error**-2 if series.error[0] > 0 else np.ones(len(series.time))
    mean_time = weight @ series.time / weight.sum()
    variance = weight @ (series.time - mean_time) ** 2 / weight.sum()
    bandwidth = highest * math.sqrt(4 * math.pi * variance)
    power = min(max(power, 1e-15), 1 - 1e-15)

    log_single = (n - 3) / 2 * math.log1p(-power)
    log_peaks = (
        math.lgamma((n - 1) / 2)
        - math.lgamma((n - 2) / 2)
        + math.log(bandwidth * math.sqrt(power))
        + (n - 4) / 2 * math.log1p(-power)
    )
    if log_peaks < -30:  # 1 - (1 - a) exp(-b) is a + b here, and would underflow
        return float(np.logaddexp(log_single, log_peaks))
    return math.log(-math.expm1(math.log1p(-math.exp(log_single)) - math.exp(log_peaks)))
