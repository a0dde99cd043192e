"""Simulated stars of known period: a signal, seen at some survey's times, with its faults."""

from functools import cache

import numpy as np
from period_examples import (
    Star,
    as_curves,
    log_uniform,
    one_band_a_night,
    periodic_stars,
    pick,
    real_stars,
    thinned,
)

from starsieve.period import fit_fold

REAL_TIMES = ("catalina-field", "ogle3", "asas", "ztf-young-stars", "sdss-stripe82", "ztf-field")
TEMPLATES = {
    "catalina": 900,
    "catalina-north": 1100,
    "ogle3": 500,
    "sdss-stripe82": 120,
    "kepler": 350,
}


def simulate(random, signal=None, cadence=None):
    signal = signal or random.choice(list(SIGNALS), p=list(SIGNALS.values()))
    cadence = cadence or random.choice(list(CADENCES), p=list(CADENCES.values()))
    time, band = cadence(random)
    time = time - time.min()
    wave, period, tolerance = signal(random, time)
    bands, n = band.max() + 1, len(time)
    spread = 0.08 if signal is binary else 0.25
    magnitude = (
        wave * random.lognormal(0, spread, bands)[band] + random.normal(15, 0.5, bands)[band]
    )

    noisiest = min(1.5 * (n / 150) ** 0.5, 5)
    noise = (wave.std() or 0.05) * log_uniform(random, 0.01 if n > 900 else 0.04, noisiest)
    error = np.clip(noise, 5e-5, 0.3) * random.lognormal(0, 0.3, bands)[band]
    error *= random.lognormal(0, random.choice([0, 0.2, 0.4]), n)
    if random.random() < 0.5:  # fainter is noisier
        error *= 10 ** (0.25 * np.clip(wave - np.median(wave), -1, 2))
    magnitude += error * (
        random.standard_t(5, n) * 0.8 if random.random() < 0.4 else random.normal(size=n)
    )
    if random.random() < 0.25:
        magnitude += (random.random(n) < 0.015) * random.normal(2, 6, n) * error
    if random.random() < 0.25:
        night = np.floor(time + 0.5).astype(int)
        magnitude += random.normal(0, random.uniform(0, 1) * np.median(error), night.max() + 1)[
            night
        ]
    if random.random() < 0.2:
        magnitude += wander(random, time, log_uniform(random, 0.05, 1) * np.ptp(time)) * noise
    error = error * (np.nan if random.random() < 0.06 else random.lognormal(0, 0.3))
    return Star(
        time, magnitude, error, band, period, tolerance, f"{signal.__name__}/{cadence.__name__}"
    )


def wander(random, time, timescale):
    """Slow random change of about unit size."""
    frequencies = np.abs(random.standard_cauchy(12)) / (2 * np.pi * timescale)
    return (
        np.cos(2 * np.pi * np.outer(time, frequencies) + random.uniform(0, 7, 12)).sum(1) / 6**0.5
    )


# Signals: magnitudes at the given times, the period, and how exactly that is defined.


def binary(random, time):
    span = np.ptp(time)
    period = (
        log_uniform(random, 0.35, 6) if random.random() < 0.65 else log_uniform(random, 0.1, 150)
    )
    period = min(period, span / random.uniform(2.2, 6))
    half = np.clip(
        log_uniform(random, 0.035, 0.2) * period ** random.uniform(-0.6, -0.3), 0.003, 0.16
    )
    phase, depth, luck = (
        time / period + random.random(),
        log_uniform(random, 0.05, 1.3),
        random.random(),
    )
    ratio = random.uniform(0.03, 1)
    if luck < 0.14:  # twins, which cannot hide more than half of the light
        ratio, depth = min(random.uniform(0.9, 1.1), 1), random.uniform(0.15, 0.75)
    elif luck < 0.28:  # a dark companion
        ratio, depth, half = 0, log_uniform(random, 0.005, 2), min(half, random.uniform(0.02, 0.08))
    elif depth > 0.75:
        ratio *= 0.4
    eccentric = period > 1.5 and half < 0.06 and random.random() < 0.4
    apart, wider = (random.uniform(0.15, 0.85), random.lognormal(0, 0.3)) if eccentric else (0.5, 1)
    form = pick(random, [0, 0, 0, 1, 2, 3] if depth > 0.05 else [1, 2, 3])
    flank = random.uniform(0.15, 1)

    def eclipse(centre, width):
        x = np.abs((phase - centre + 0.5) % 1 - 0.5) / width
        if form == 0:  # two discs
            x = np.minimum(np.hypot(x, 0.4 * flank) / np.hypot(1, 0.4 * flank), 1)
            overlap = np.arccos(x) - x * np.sqrt(1 - x * x)
            return overlap / (np.pi / 2 - 0.7 * flank)
        return (np.clip((1 - x) / flank, 0, 1), np.exp(-3 * x * x), np.clip(1 - x**4, 0, 1))[
            form - 1
        ]

    wave = depth * (eclipse(0, half) + ratio * eclipse(apart, half * wider))
    if random.random() < 0.7 and depth > 0.05:  # tides and reflection
        wave += min(40 * half**3, depth / 4) * random.uniform(0.2, 1.5) * np.cos(4 * np.pi * phase)
        wave += half**2 * (1 - ratio) * random.uniform(0, 3) * np.cos(2 * np.pi * phase)
    if random.random() < 0.2:  # spots
        turn = phase * pick(random, [1, 1, log_uniform(random, 0.1, 2)])
        wave += (
            depth
            * log_uniform(random, 0.01, 0.2)
            * np.cos(2 * np.pi * turn + wander(random, time, 30 * period))
        )
    return wave, period, 1e-3


def transit(random, time):
    period = min(log_uniform(random, 0.6, 30), np.ptp(time) / random.uniform(2.2, 5))
    half = min(random.uniform(0.015, 0.05) * period ** (-2 / 3), 0.08)
    x = np.abs((time / period + random.random()) % 1 - 0.5) / half
    wave = np.clip(1 - x ** random.uniform(3, 20), 0, 1)
    if random.random() < 0.4:  # spots, which may outdo the transits
        rotation = log_uniform(random, 3, 60)
        angle = 2 * np.pi * time / rotation + wander(random, time, 5 * rotation)
        wave += log_uniform(random, 0.1, 3) * np.cos(angle)
    return log_uniform(random, 5e-4, 0.04) * wave, period, 1e-3


@cache
def _templates():
    """Folded curves of real stars that their catalogue's period fits well."""
    random, templates = np.random.default_rng(0), []
    for name, count in TEMPLATES.items():
        stars = [star for star in periodic_stars(name) if star.tolerance < 0.01]
        stars = [stars[at] for at in random.permutation(len(stars))[:count]]
        curves = as_curves(stars)
        for at, star in enumerate(stars):
            time, magnitude, _ = curves.curve(at)
            fold = fit_fold(curves, at, star.period)
            if np.std(magnitude - fold.magnitude(time)) < 0.4 * magnitude.std():
                templates.append(fold)
    return templates


def template(random, time):
    fold, stretch = pick(random, _templates()), random.lognormal(0, 0.06)
    wave = fold.magnitude(time / stretch + random.uniform(0, fold.period))
    period = fold.period * stretch
    return (
        (wave - wave.mean()) * random.lognormal(0.05, 0.25),
        period if period < np.ptp(time) else np.inf,
        1e-3,
    )


def sinusoid(random, time):
    """Pure, or with harmonics, further modes or a wandering phase."""
    shortest = 0.01 if len(time) > 40 * np.ptp(time) and np.median(np.diff(time)) < 0.004 else 0.043
    period, luck = log_uniform(random, shortest, min(np.ptp(time) / 1.3, 900)), random.random()
    if shortest < 0.04 and random.random() < 0.5:
        period = log_uniform(random, shortest, 0.1)
    angle, tolerance = 2 * np.pi * (time / period + random.random()), 1e-3
    if luck < 0.25 and period > 1:
        slow = period * log_uniform(random, 2, 20)
        angle, tolerance = angle + wander(random, time, slow) * random.uniform(0, 1), 0.05
        wave = np.cos(angle) * (1 + 0.3 * wander(random, time, slow))
        wave += wander(random, time, slow) * random.uniform(0, 0.6)
    else:
        wave = np.cos(angle)
    if 0.15 < luck < 0.45:  # a quick rise
        ratio, lag = random.uniform(0.05, 0.5), random.normal(4.4, 0.5)
        wave += sum(
            ratio**k * np.cos((k + 1) * angle + k * lag) for k in range(1, pick(random, [2, 5]))
        )
    if luck > 0.7:  # any shape but that of a contact binary, whose minimum is sharp and even
        ratio, lag = random.uniform(0.1, 0.6), random.uniform(0.5, 2 * np.pi - 0.5)
        wave += sum(
            ratio**k * np.cos((k + 1) * angle + k * lag) for k in range(1, random.integers(2, 6))
        )
    if 0.4 < luck < 0.55:
        for _ in range(random.integers(1, 4)):
            other = period * random.uniform(0.6, 1.4)
            wave += random.uniform(0.1, 0.7) * np.cos(2 * np.pi * (time / other + random.random()))
    return wave * log_uniform(random, 0.01 if len(time) < 900 else 0.001, 1), period, tolerance


def irregular(random, time):
    """No period: a random walk, a trend, one brightening, one eclipse, or nothing at all."""
    span, luck, size = np.ptp(time), random.random(), log_uniform(random, 0.02, 1)
    if luck < 0.35:
        return size * wander(random, time, log_uniform(random, 0.01, 0.5) * span), np.nan, 0
    if luck < 0.6:
        return (
            size
            * np.cos(2 * np.pi * (time / span / log_uniform(random, 1.3, 20) + random.random())),
            np.inf,
            0,
        )
    distance = (time - random.choice(time)) / (span * log_uniform(random, 0.003, 0.1))
    if luck < 0.72:
        return -size / (1 + distance**2), np.nan, 0
    return (size * np.exp(-9 * distance**2) if luck < 0.85 else 0 * time), np.nan, 0


# Cadences: times, and the band of each.


def real_times(random):
    star = pick(random, real_stars(pick(random, REAL_TIMES)))
    star = one_band_a_night(star, random) if star.band.max() > 2 and random.random() < 0.7 else star
    star = thinned(star, random) if random.random() < 0.5 or len(star.time) > 900 else star
    return (star.time, star.band) if len(star.time) >= 15 else ground(random)


def ground(random):
    """Nights in seasons, with one or more visits, in up to six bands."""
    days = np.arange(int(log_uniform(random, 100, 3600)))
    days = days[days % 365.25 < random.uniform(100, 330)]
    visits, bands = pick(random, [1, 1, 1, 1, 2, 2, 3, 4]), pick(random, [1, 1, 1, 2, 2, 3, 5, 6])
    nights = random.choice(days, max(int(log_uniform(random, 20 + 4 * bands, 700) / visits), 12))
    starts = (
        nights
        - random.random() * (nights % 365.25) / 1000
        + random.normal(0, random.uniform(0.02, 0.09), len(nights))
    )
    time = np.add.outer(starts, log_uniform(random, 0.002, 0.06) * np.arange(visits)).ravel()
    if random.random() < 0.1:  # a few crowded nights
        run = np.linspace(0, random.uniform(0.08, 0.3), random.integers(40, 250))
        time = np.append(time, np.add.outer(random.choice(starts, random.integers(1, 4)), run))
    return np.sort(time), random.choice(bands, len(time), p=random.dirichlet(np.full(bands, 4)))


def scanning(random):
    """A spinning satellite: a few transits hours apart, every few weeks or months."""
    count, bands = int(log_uniform(random, 20, 160)), pick(random, [1, 1, 2, 3])
    starts, gap = (
        random.uniform(0, random.uniform(600, 2500), count // 2),
        pick(random, [0.074, 0.014, 0.066]),
    )
    time = np.sort(
        random.choice(
            np.add.outer(starts, [0, gap, 0.25, 0.25 + gap]).ravel(), count, replace=False
        )
    )
    return np.add.outer(time, 4e-4 * np.arange(bands)).ravel(), np.tile(np.arange(bands), count)


def staring(random):
    """From space, or whole nights from the ground."""
    step = pick(random, [0.0204, 0.0204, 0.0208, 0.00694, 0.00139, log_uniform(random, 0.005, 0.1)])
    time = step * np.arange(int(log_uniform(random, 600, 4000)))
    if random.random() < 0.3:
        time = 3 * time[-1] * random.random(len(time))
        time = np.sort(
            time[(time % 1 < 0.3) & (random.random(int(time.max()) + 1) < 0.7)[time.astype(int)]]
        )
        if len(time) < 30:
            return staring(random)
    elif random.random() < 0.5:
        time[len(time) // 2 :] += pick(random, [1, 2, 30]) * random.random()
    return time, np.zeros(len(time), int)


def anytime(random):
    """Times with no rhythm at all."""
    time = np.sort(
        random.uniform(0, log_uniform(random, 10, 2000), int(log_uniform(random, 25, 800)))
    )
    return time, np.zeros(len(time), int)


SIGNALS = {binary: 0.31, transit: 0.02, template: 0.27, sinusoid: 0.3, irregular: 0.1}
CADENCES = {real_times: 0.32, ground: 0.42, scanning: 0.1, staring: 0.1, anytime: 0.06}
