"""The third step: the learned choice among a star's candidates, each as one cycle or as two.

A few small networks, averaged, give the odds of each against "none of them". A model may bring its
own. `default.npz` serves all others, and so it never changes.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from starsieve.arrays import Floats
from starsieve.period.choice.measures import measure
from starsieve.period.series.pooling import Block
from starsieve.period.solution import N_RIVALS
from starsieve.predictors.network import Perceptrons

SAME_PERIOD = 0.3  # cycles over the span


class Choice(NamedTuple):
    """Stars by 1 + N_RIVALS: distinct frequencies of whole periods, the likeliest first."""

    frequencies: Floats
    probabilities: Floats


def options_of(block: Block, candidates: Floats) -> Floats:
    """Stars by candidates by 2: the period's frequency if it holds one cycle, or two; else NaN."""
    halves = candidates / 2
    halves[halves < block.stars["lowest"][:, None]] = np.nan
    return np.stack([candidates, halves], axis=2)


def choose(block: Block, candidates: Floats, networks: Perceptrons | None = None) -> Choice:
    """Each star's likeliest periods. A network's outputs are none, one cycle and two cycles."""
    networks = networks or default_networks()
    options, offered = options_of(block, candidates), candidates > 0
    inputs, odds = measure(block, candidates)[0][offered], np.zeros(options.shape)
    members = zip(networks.first, networks.second, networks.last, strict=True)
    chances = [
        Perceptrons(*(layer[None] for layer in own)).predict_proba(inputs) for own in members
    ]
    logs = np.log(np.maximum(chances, 1e-200))
    odds[offered] = np.exp((logs[..., 1:] - logs[..., :1]).mean(axis=0))
    options = options.reshape(len(options), -1)
    odds = np.where(options > 0, odds.reshape(options.shape) + 1e-200, 0)
    shares = odds / (1 + odds.sum(axis=1, keepdims=True))

    # Twice one candidate is often another, and then their chances add up.
    spans = block.stars["span"][:, None]
    distance = np.abs(options[:, :, None] - options[:, None, :]) * spans[..., None]
    same = distance < np.minimum(SAME_PERIOD, 0.05 * options * spans)[..., None]
    stars = np.arange(len(options))
    choice = Choice(*np.full((2, len(options), 1 + N_RIVALS), np.nan))
    for rank in range(1 + N_RIVALS):
        totals = (same * shares[:, None, :]).sum(axis=2) * (shares > 0)
        members = same[stars, totals.argmax(axis=1)]
        some = totals.max(axis=1) > 0
        choice.frequencies[some, rank] = options[stars, (members * shares).argmax(axis=1)][some]
        choice.probabilities[some, rank] = totals.max(axis=1)[some]
        shares = np.where(members, 0, shares)
    return choice


@cache
def default_networks() -> Perceptrons:
    with np.load(Path(__file__).with_name("default.npz")) as stored:
        return Perceptrons(**stored)
