"""Features that need a period. docs/features.md gives the formulas."""

import math

import numpy as np

from starsieve.arrays import Floats
from starsieve.curves import LightCurves
from starsieve.parallel import thread_map
from starsieve.period import spectrum
from starsieve.period.search import HIGHEST_FREQUENCY, Limits, Solution, solve
from starsieve.period.shape import Shape

HARMONICS = (2, 3, 4, 5)
N_FOLDED = 8
PERIODIC = (
    "period",
    "cycle",
    "power",
    "log_false_alarm",
    "amplitude",
    "leavitt_offset",
    "daily_distance",
    "fourier_a1",
    *(f"fourier_{part}{k}1" for k in HARMONICS for part in ("r", "cos", "sin")),
    "ratio_error",
    "double_a1",
    "double_a3",
    "double_cos1",
    "double_sin1",
    "alternation",
    "depth_difference",
    "height_difference",
    "secondary_minimum",
    "rise_fraction",
    "faint_fraction",
    *(f"folded_{step}" for step in range(1, N_FOLDED)),
    "folded_abbe",
    "unexplained",
    "residual_scatter",
    "residual_skewness",
    "residual_correlation",
    "residual_at_maximum",
    "second_power",
    "second_ratio",
    "second_amplitude",
    "double_mode_power",
    "modulation_power",
)

LEAVITT_SLOPE = 3.0  # magnitudes that a Cepheid brightens with a tenfold period
DOUBLE_MODE_RATIOS = (0.735, 0.752)  # fundamental over first overtone, in RRd stars
MODULATION_REACH = 0.08  # cycles a day: Blazhko periods are longer than 12 days


def compute(curves: LightCurves, known_periods: Floats | None, n_jobs: int | None) -> Floats:
    """The PERIODIC columns; NaN for a star that can have no period."""
    X = np.full((len(curves), len(PERIODIC)), np.nan)

    def fill(star: int) -> None:
        known = math.nan if known_periods is None else known_periods[star]
        found = solve(*curves.curve(star), Limits(), known)
        if not isinstance(found, str):
            values = _describe(found, curves.curve(star)[1])
            X[star] = [values[name] for name in PERIODIC]
            if 0 < known < math.inf:
                X[star, 0] = known

    thread_map(fill, np.flatnonzero(curves.usable).tolist(), n_jobs)
    return X


def _describe(found: Solution, magnitude: Floats) -> dict[str, float]:
    shape = found.shape
    return {
        "period": found.period,
        "cycle": 1 / shape.frequency,
        "power": found.power,
        "log_false_alarm": found.log_false_alarm / math.log(10),
        "amplitude": float(np.ptp(shape.profile(found.cycles))),
        "leavitt_offset": float(np.median(magnitude)) - LEAVITT_SLOPE * math.log10(shape.frequency),
        "daily_distance": min(abs(shape.frequency - max(round(shape.frequency), 1)), 0.1),
        **_fourier(shape),
        **_alternate_cycles(shape),
        **_folded(shape),
        **_residuals(shape),
        **_second_signal(shape),
    }


def _fourier(shape: Shape) -> dict[str, float]:
    values = {
        "fourier_a1": abs(shape.single[0]) * shape.series.scale,
        "ratio_error": shape.ratio_error,
    }
    for k in HARMONICS:
        ratio = shape.ratios[k - 1]
        values[f"fourier_r{k}1"] = abs(ratio)
        values[f"fourier_cos{k}1"] = ratio.real
        values[f"fourier_sin{k}1"] = ratio.imag
    return values


def _alternate_cycles(shape: Shape) -> dict[str, float]:
    first, cycle, third = shape.double[:3]
    cycle = cycle or 1.0
    # Which of the two cycles comes first is chance, so only the sizes of the parts are kept.
    relative = first / abs(cycle) * np.sqrt(abs(cycle) / cycle)
    profile = shape.profile(2)
    cycles = np.roll(profile, len(profile) // 8 - profile.argmax()).reshape(2, -1)
    amplitude = np.ptp(profile) or 1.0
    minima = cycles[:, : len(profile) // 4].max(axis=1)
    return {
        "double_a1": abs(first / cycle),
        "double_a3": abs(third / cycle),
        "double_cos1": abs(relative.real),
        "double_sin1": abs(relative.imag),
        "alternation": shape.alternation,
        "depth_difference": np.ptp(minima) / amplitude,
        "height_difference": np.ptp(cycles[:, len(profile) // 8 :].min(axis=1)) / amplitude,
        "secondary_minimum": shape.secondary_minimum,
    }


def _folded(shape: Shape) -> dict[str, float]:
    profile = shape.profile(1)
    from_minimum = np.roll(profile, -profile.argmax())
    depth = (from_minimum - profile.min()) / (np.ptp(profile) or 1.0)
    series = shape.series
    by_phase = series.y[np.argsort(series.time * shape.frequency % 1, kind="stable")]
    steps = depth[:: len(depth) // N_FOLDED]
    return {
        "rise_fraction": depth.argmin() / len(depth),
        "faint_fraction": np.count_nonzero(depth > 0.5) / len(depth),
        **{f"folded_{step}": steps[step] for step in range(1, N_FOLDED)},
        "folded_abbe": np.square(np.diff(by_phase)).mean() / (2 * by_phase.var() or 1.0),
    }


def _residuals(shape: Shape) -> dict[str, float]:
    series, deviation = shape.series, math.sqrt(shape.unexplained)
    z = (shape.residuals / deviation).clip(-3, 3)
    squares = z * z / (z @ z or 1.0)
    apart = series.time[1:] > series.time[:-1]
    bright = series.y < shape.residuals
    return {
        "unexplained": shape.unexplained,
        "residual_scatter": deviation * series.scale,
        "residual_skewness": series.weight @ z**3,
        "residual_correlation": (z[1:] * z[:-1]) @ apart / (z @ z or 1.0),
        "residual_at_maximum": squares @ bright / (bright.mean() or 1.0),
    }


def _second_signal(shape: Shape) -> dict[str, float]:
    """What the spectrum of the residuals holds, up to a little beyond the second harmonic."""
    left = shape.series.with_values(shape.residuals)
    cycle, resolution = shape.frequency, 1 / left.span
    highest = max(min(2 * cycle + 1, HIGHEST_FREQUENCY), 2 * resolution)
    step = spectrum.frequency_step(left.time)
    least, most = DOUBLE_MODE_RATIOS
    bands = {
        "second": [(0.0, highest)],
        "double_mode": [(cycle * least, cycle * most), (cycle / most, cycle / least)],
        "modulation": [(cycle - MODULATION_REACH, cycle + MODULATION_REACH)],
    }
    peaks = dict.fromkeys(bands, (0.0, cycle))
    for first, power in spectrum.stretches(left.time, left.weight * left.y, resolution, highest):
        start = resolution + first * step
        for name, ranges in bands.items():
            for ends in ranges:
                low, high = (max(round((end - start) / step), 0) for end in ends)
                if len(inside := power[low : high + 1]) and ends[1] >= start:
                    top = int(inside.argmax())
                    peaks[name] = max(peaks[name], (inside[top], start + (low + top) * step))
    frequencies = np.array([frequency for _, frequency in peaks.values()])
    second, double_mode, modulation = left.scan(frequencies)[0]
    return {
        "second_power": second,
        "second_ratio": frequencies[0] / cycle,
        "second_amplitude": math.sqrt(2 * second * shape.unexplained) / (abs(shape.single[0]) or 1),
        "double_mode_power": double_mode,
        "modulation_power": modulation,
    }
