"""What pulsating stars do besides repeating a cycle: more modes, modulation and drift."""

import numpy as np
from numpy.random import Generator

from starsieve.arrays import Floats
from starsieve.simulation.signals.cycles import Cycle
from starsieve.simulation.signals.processes import (
    damped_walk,
    fading_wave,
    log_uniform,
    wander,
    wave,
)


def _phase(time: Floats, cycle: Cycle, random: Generator, drift: float, days: float) -> Floats:
    """The phase strays by up to `drift` cycles over `days`."""
    stray = drift * random.random() ** 3 * wander(time, days, random)
    return time / cycle.period + random.random() + stray


def steady(time: Floats, random: Generator, cycle: Cycle) -> Floats:
    return cycle.at_phase(_phase(time, cycle, random, 0.02, 1500))


def drifting(time: Floats, random: Generator, cycle: Cycle) -> Floats:
    """Overtone pulsators keep time less well."""
    return cycle.at_phase(_phase(time, cycle, random, 0.1, 1200))


def blazhko(time: Floats, random: Generator, cycle: Cycle) -> Floats:
    """A third of fundamental RR Lyrae stars wax and wane."""
    if random.random() > 0.33:
        return steady(time, random, cycle)
    period, strength = log_uniform(random, 15, 300), random.uniform(0.04, 0.3)
    phase = _phase(time, cycle, random, 0.03, 1500) + strength / 8 * wave(time, period, random)
    return cycle.at_phase(phase) * (1 + strength * wave(time, period, random))


def _two_modes(time: Floats, random: Generator, cycle: Cycle, ratio: float, size: float) -> Floats:
    """Add a mode of `ratio` times the period and `size` times the amplitude, and their beats."""
    first = time / cycle.period + random.random() + np.angle(cycle.harmonics[0]) / (2 * np.pi)
    own = cycle.at_phase(first - np.angle(cycle.harmonics[0]) / (2 * np.pi))
    one, other = 2 * np.pi * first, 2 * np.pi * (time / (ratio * cycle.period) + random.random())
    coupling = random.uniform(0.15, 0.4)
    second = np.cos(other) + 0.15 * size * np.cos(2 * other + 4.1)
    beats = np.cos(one + other + 4.2) + 0.6 * np.cos(one - other + 2.5)
    return own + size * abs(cycle.harmonics[0]) * (second + coupling * beats)


def double_mode_rr_lyrae(time: Floats, random: Generator, cycle: Cycle) -> Floats:
    ratio = 1 / random.uniform(0.742, 0.747)
    return _two_modes(time, random, cycle, ratio, random.uniform(0.3, 1.0))


def multimode_cepheid(time: Floats, random: Generator, cycle: Cycle) -> Floats:
    """The first overtone with the second below 1.3 days, and else with the fundamental."""
    if cycle.period < 1.3:
        ratio, size = random.uniform(0.798, 0.808), random.uniform(0.12, 0.5)
    else:
        ratio, size = 1 / random.uniform(0.695, 0.74), log_uniform(random, 0.3, 2)
    return _two_modes(time, random, cycle, ratio, size)


def restless(time: Floats, random: Generator, cycle: Cycle) -> Floats:
    """W Virginis and RV Tauri stars: minima that alternate, more so at long periods."""
    unrest = min(cycle.period / 40, 1.0) * random.random()
    phase = _phase(time, cycle, random, 0.2, 30 * cycle.period)
    alternation = 0.5 * unrest * np.cos(np.pi * phase + random.normal(0, 0.4))
    magnitude = cycle.at_phase(phase)
    magnitude += (magnitude - magnitude.min()) * alternation
    slow = wave(time, random.uniform(500, 1500), random) * (random.random() < 0.2 * unrest)
    return magnitude + cycle.amplitude * (
        0.1 * unrest * wander(time, cycle.period, random) + 0.6 * slow
    )


def _modes(time: Floats, random: Generator, frequencies: Floats, amplitude: float) -> Floats:
    """Sinusoids of random sizes. The first is the largest, and has this semi-amplitude."""
    sizes = np.sort(random.lognormal(0, 1, len(frequencies)))[::-1]
    phases = np.outer(time, frequencies) + random.random(len(frequencies))
    return np.cos(2 * np.pi * phases) @ sizes * amplitude / sizes[0]


def _around(period: float, spread: float, count: int, random: Generator) -> Floats:
    return np.append(1, random.lognormal(0, spread, count - 1)) / period


def delta_scuti(time: Floats, random: Generator, cycle: Cycle) -> Floats:
    """One or two radial modes, or many small ones."""
    draw = random.random()
    if draw < 0.4 and cycle.period > 0.04:
        return steady(time, random, cycle)
    if draw < 0.52 and cycle.period > 0.04:
        return _two_modes(
            time, random, cycle, random.uniform(0.765, 0.78), random.uniform(0.1, 0.7)
        )
    frequencies = _around(cycle.period, 0.25, int(random.integers(2, 14)), random)
    amplitude = log_uniform(random, 0.0006, 0.06)
    slow = _modes(time, random, random.uniform(0.5, 3, 3), amplitude * random.random() ** 3 / 2)
    return _modes(time, random, frequencies, amplitude) + slow


def gamma_doradus(time: Floats, random: Generator, period: float = 0.8) -> Floats:
    """Close gravity modes. The maxima vary more than the minima."""
    frequencies = _around(period, 0.14, int(random.integers(3, 11)), random)
    modes = _modes(time, random, frequencies, 1.0)
    return log_uniform(random, 0.0008, 0.035) * (modes - random.uniform(0, 0.15) * modes**2)


def solar_like(time: Floats, random: Generator) -> Floats:
    """Granulation and a hump of random modes, both larger in a larger giant."""
    peak = log_uniform(random, 0.5, 20)  # cycles a day
    size = 8e-4 * peak**-0.6 * random.lognormal(0, 0.2)
    hump = _modes(time, random, peak * random.normal(1, 0.14, 14).clip(0.3), 1.0)
    hump *= random.uniform(0.4, 0.8) / np.sqrt(np.mean(hump**2))
    return size * (0.7 * damped_walk(time, 0.45 / peak, random) + hump)


def long_period(time: Floats, random: Generator, cycle: Cycle) -> Floats:
    """No two cycles of a Mira are alike."""
    period = cycle.period
    phase = time / period + random.random() + 0.03 * wander(time, 2 * period, random)
    height = 1 + random.uniform(0.04, 0.15) * wander(time, period, random)
    level = random.uniform(0.02, 0.1) * cycle.amplitude * wander(time, 3 * period, random)
    return height * cycle.at_phase(phase) + level


def semiregular(time: Floats, random: Generator, period: float = 60.0) -> Floats:
    """Modes that come and go, and in a third of the stars a long secondary period."""
    size = min(0.019 * (period / 20) ** 1.3 * random.lognormal(0, 0.65), 0.8)
    magnitude = fading_wave(time, period, log_uniform(random, 1.2, 15), random)
    other = period * random.choice([0.53, 0.7, 1.4, 1.9])
    magnitude += random.uniform(0.1, 0.9) * fading_wave(time, other, 4, random)
    magnitude += random.uniform(0.1, 0.9) * wander(
        time, log_uniform(random, 1, 12) * period, random
    )
    magnitude += random.uniform(0, 0.35) * wander(time, period / 4, random)
    magnitude += 1.5 * random.random() ** 3 * wander(time, log_uniform(random, 200, 1800), random)
    if random.random() < 0.35 and period < 130:
        magnitude += random.uniform(0.7, 2.5) * wave(time, random.uniform(7, 12) * period, random)
    return size * magnitude
