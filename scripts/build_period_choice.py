"""Fit the networks with which the period search chooses among its candidates.

python scripts/build_period_choice.py

It reads ../shared, takes about ten minutes on one core, and writes src/starsieve/period/choice.npz.
A quarter of the real stars is left alone, for benchmarks/periods.py to score.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from period_examples import as_curves, degraded, periodic_stars, pick, real_stars
from period_simulation import binary, irregular, simulate, staring, transit

from starsieve.parallel import thread_map
from starsieve.period import SearchSettings
from starsieve.period.candidates import blocks_of, points_of, pool_stars, propose
from starsieve.period.choice import STORED, inputs_of, options_of
from starsieve.period.measures import N_STAR

DEGRADED_COPIES = {  # of each star; every star is also used as it is
    "ogle3": 3,
    "catalina": 1,
    "catalina-north": 1,
    "ogle4-cepheids": 1,
    "sdss-stripe82": 5,
    "kepler": 1,
}
# Rare or hard kinds count more: the catalogues hold twenty contact binaries to a δ Scuti star.
REPEATS = {"DSCT": 5, "DSCT/DSCT": 16, "T2CEP": 3, "ECL/EW": 2}
N_SIMULATED, N_FROM_SPACE, N_CONSTANT = 46_000, 1600, 1200
MEMBERS, WIDTHS, EPOCHS, BATCH, RATE, DECAY = 4, (96, 48), 16, 256, 4e-3, 0.05
SAME_PERIOD = 0.3  # cycles over the span
FALLBACK_WEIGHT = 0.3


class Examples(NamedTuple):
    """By stars and candidates; the masks also by one cycle or two."""

    inputs: np.ndarray
    offered: np.ndarray
    right: np.ndarray
    fallback: np.ndarray  # the least misleading answers for a star that has no period
    kinds: np.ndarray


def training_stars(random, share=1.0):
    for name, copies in DEGRADED_COPIES.items():
        for star in periodic_stars(name):
            if random.random() < share:
                yield star
                yield from (degraded(star, random) for _ in range(copies))
    for _ in range(int(share * N_CONSTANT)):
        yield pick(random, real_stars(pick(random, ["catalina-field"] * 5 + ["ztf-field"])))
    for _ in range(int(share * N_SIMULATED)):
        yield simulate(random)
    for _ in range(int(share * N_FROM_SPACE)):
        yield simulate(random, pick(random, [transit, transit, binary, irregular]), staring)


def examples_of(stars):
    points, usable = points_of(as_curves(stars))
    periods, tolerances = np.array([(star.period, star.tolerance) for star in stars]).T
    kinds, parts = np.array([star.kind for star in stars]), []
    for block in blocks_of(points, np.flatnonzero(usable)):
        found = propose(pool_stars(points, block), SearchSettings())
        options, spans = options_of(found), found.spans[:, None, None]
        truth = 1 / periods[block, None, None]
        reach = np.maximum(
            tolerances[block, None, None] * truth, np.minimum(SAME_PERIOD / spans, 0.1 * truth)
        )
        right = np.where(
            truth * spans < 1.05, options * spans < 1.05, np.abs(options - truth) < reach
        )
        inputs = inputs_of(found)
        clear = inputs[..., N_STAR, None] > np.arcsinh(1.2)  # a sinusoid's log likelihood over 12
        slow = (options < np.maximum(0.2, 5 / spans)) & clear
        fallback = np.isnan(truth) & slow & [True, False]
        fallback[:, 0, 0] |= np.isnan(truth[:, 0, 0]) & ~fallback.any(axis=(1, 2))
        some = found.frequencies[:, 0] > 0
        parts.append([part[some] for part in (inputs, options > 0, right, fallback, kinds[block])])
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))


def gradient_of_loss(scores, offered, right, fallback):
    """Of minus the log probability of the right options together, or of "none" if there is none."""
    scores = np.where(offered, scores, -np.inf).reshape(len(scores), -1)
    right, fallback = (mask.reshape(scores.shape) for mask in (right, fallback))

    def among(mask, none=-1e4):
        kept = np.where(mask, scores, -np.inf)
        top = np.maximum(kept.max(axis=1, keepdims=True), none)
        odds = np.exp(kept - top)
        return odds / (odds.sum(axis=1, keepdims=True) + np.exp(none - top))

    gradient = among(True, 0) - among(right)
    gradient += (
        FALLBACK_WEIGHT * fallback.any(axis=1, keepdims=True) * (among(True) - among(fallback))
    )
    return gradient.reshape(offered.shape)


def fit_network(examples, random, epochs=EPOCHS):
    """Layers with the bias as their last row, by AdamW with a falling rate."""
    rows = examples.inputs[examples.offered[..., 0]]
    centre, scale = rows.mean(axis=0, dtype=float), rows.std(axis=0, dtype=float) + 1e-3
    inputs = (examples.inputs - centre.astype(np.float32)) / scale.astype(np.float32)
    sizes = [len(centre), *WIDTHS, 2]
    layers = [random.normal(0, a**-0.5, (a + 1, b)).astype(np.float32) for a, b in pairwise(sizes)]
    means, squares = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    repeats = [REPEATS.get(kind, REPEATS.get(kind.partition("/")[0], 1)) for kind in examples.kinds]
    draws = np.repeat(np.arange(len(inputs)), repeats)
    batches = len(draws) // BATCH
    for step in range(epochs * batches):
        if step % batches == 0:
            order = random.permutation(draws)
        stars = order[step % batches * BATCH :][:BATCH]
        offered, right, fallback = (mask[stars] for mask in examples[1:4])
        levels = [inputs[stars][offered[..., 0]]]
        for layer in layers:
            total = levels[-1] @ layer[:-1] + layer[-1]
            levels.append(total if layer is layers[-1] else np.maximum(total, 0))
        scores = np.zeros(offered.shape, np.float32)
        scores[offered[..., 0]] = levels.pop()
        back = gradient_of_loss(scores, offered, right, fallback)[offered[..., 0]] / BATCH
        back = np.where(np.abs(back) < 1e-12, 0, back).astype(np.float32)  # denormals are slow
        rate = RATE * min((step + 1) / 200, 1 - step / (epochs * batches))
        for at in reversed(range(len(layers))):
            gradient = np.vstack([levels[at].T @ back, back.sum(axis=0)])
            back = (back @ layers[at][:-1].T) * (levels[at] > 0) if at else None
            means[at] += 0.1 * (gradient - means[at])
            squares[at] += 0.01 * (gradient**2 - squares[at])
            layers[at] -= rate * (means[at] / (np.sqrt(squares[at]) + 1e-7) + DECAY * layers[at])

    weights = layers[0][:-1] / scale[:, None]
    first = np.vstack([weights, layers[0][-1] - centre @ weights])
    last = np.pad(layers[2], ((0, 0), (1, 0)))  # "none" scores zero
    named = {"first": first, "second": layers[1], "last": last}
    return {name: layer.astype(np.float32) for name, layer in named.items()}


if __name__ == "__main__":
    random = np.random.default_rng(0)
    examples = examples_of(list(training_stars(random)))
    members = thread_map(lambda own: fit_network(examples, own), random.spawn(MEMBERS))
    np.savez(STORED, **{name: np.stack([m[name] for m in members]) for name in members[0]})
