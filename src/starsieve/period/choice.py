"""The learned choice among a star's candidates, each as one cycle or as half the period.

A few small networks, averaged, give the odds of each against "none of them".
`scripts/build_period_choice.py` fits them to labelled and simulated stars.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from starsieve.arrays import Floats
from starsieve.period import measures
from starsieve.period.candidates import Candidates
from starsieve.period.results import N_RIVALS
from starsieve.predictors.network import Perceptrons

STORED = Path(__file__).with_name("choice.npz")
SAME_PERIOD = 0.3  # cycles over the span


class Choice(NamedTuple):
    """Stars by 1 + N_RIVALS: distinct frequencies of whole periods, the likeliest first."""

    frequencies: Floats
    probabilities: Floats


def inputs_of(found: Candidates) -> Floats:
    """Stars by candidates by inputs. An evidence counts by itself and against the star's best."""
    stars = measures.measure_stars(found.pooled, found.flat, found.skewness, found.frequencies)
    harmonic = measures.measure_harmonics(found.pooled, found.frequencies)
    eclipse = measures.measure_eclipses(found.pooled, found.flat, found.skewness, found.frequencies)
    n_harmonic, n_eclipse = measures.N_EVIDENCES
    evidence = np.concatenate([harmonic[..., :n_harmonic], eclipse[..., :n_eclipse]], axis=2)
    best = np.where(found.frequencies[..., None] > 0, evidence, -1e9).max(axis=1, keepdims=True)
    behind, shape = best - evidence, (*found.frequencies.shape, -1)
    columns = [
        np.repeat(stars, found.frequencies.shape[1], axis=0).reshape(shape),
        np.arcsinh(evidence / 10),
        np.arcsinh(behind / 2),
        np.arcsinh(10 * behind / (np.abs(best) + 5)),
        np.arcsinh((evidence[..., [2, 3, 6, 6]] - evidence[..., [1, 2, 3, 5]]) / 3),
        harmonic[..., n_harmonic:],
        eclipse[..., n_eclipse:],
    ]
    return np.nan_to_num(np.concatenate(columns, axis=2, dtype=np.float32)).clip(-20, 20)


def options_of(found: Candidates) -> Floats:
    """Stars by candidates by 2: the period's frequency if it holds one cycle, or two; else NaN."""
    options = found.frequencies[..., None] / [1, 2]
    options[..., 1][options[..., 1] < found.ranges[:, :1]] = np.nan
    return options


def choose(found: Candidates) -> Choice:
    options = options_of(found)
    offered = found.frequencies > 0
    inputs, odds = inputs_of(found)[offered], np.zeros(options.shape)
    logs = np.log([np.maximum(network.predict_proba(inputs), 1e-200) for network in _networks()])
    odds[offered] = np.exp((logs[..., 1:] - logs[..., :1]).mean(axis=0))
    options = options.reshape(len(options), -1)
    odds = np.where(options > 0, odds.reshape(options.shape) + 1e-200, 0)
    shares = odds / (1 + odds.sum(axis=1, keepdims=True))

    # Twice one candidate is often another, and then their chances add up.
    distance = np.abs(options[:, :, None] - options[:, None, :]) * found.spans[:, None, None]
    same = distance < np.minimum(SAME_PERIOD, 0.05 * options * found.spans[:, None])[..., None]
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
def _networks() -> list[Perceptrons]:
    with np.load(STORED) as stored:
        members = zip(stored["first"], stored["second"], stored["last"], strict=True)
    return [Perceptrons(*(layer[None] for layer in layers)) for layers in members]
