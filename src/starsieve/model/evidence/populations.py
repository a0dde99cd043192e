"""The populations of stars that make up each class. docs/model-card.md gives the sources.

Colours are BP−RP and luminosities are absolute G, both without dust. Relations that are published
in the Wesenheit magnitude G − 1.9 (BP−RP) have that slope against colour here.
"""

from typing import NamedTuple

import numpy as np

from starsieve.arrays import Floats

COLOUR, MAGNITUDE, LOG_PERIOD, J_K, W1_W2 = range(5)
NEAR, BEYOND, LENSED = range(3)  # what else decides where on the sky a population is seen
YOUNG, DISC, THICK, HALO, FAR = 0.25, 1.0, 2.5, 30.0, 1e12  # kiloparsecs from the plane


class Population(NamedTuple):
    """Stars whose colours, luminosity and log period are jointly normal.

    `kinds` gives its share in each class or subtype. `colour` is a mean and a deviation, with a
    slope against log period. `magnitude` is a mean and a deviation, with slopes against colour and
    log period. `period` is a median in days and a deviation of its logarithm. `j_k` has a slope
    against colour. Above the apparent magnitude `bright` it thins out by so many dex a magnitude.
    `dust` is the reddening that it brings along.
    """

    name: str
    kinds: dict[str, float]
    colour: tuple[float, float, float]
    magnitude: tuple[float, float, float, float]
    period: tuple[float, float]
    j_k: tuple[float, float, float]
    w1_w2: tuple[float, float] = (-0.03, 0.04)
    height: float = DISC
    bright: tuple[float, float] = (4, 0.3)
    dust: float = 0.0
    sky: int = NEAR

    def moments(self) -> tuple[Floats, Floats]:
        """The mean and the covariance of COLOUR, MAGNITUDE, LOG_PERIOD, J_K and W1_W2."""
        period = self.period[0] and np.log10(self.period[0]), self.period[1]
        parts = self.colour, self.magnitude, period, self.j_k, self.w1_w2
        mean, own = np.array([part[:2] for part in parts], float).T
        slopes = np.zeros((5, 5))
        slopes[COLOUR, LOG_PERIOD], slopes[J_K, COLOUR] = self.colour[2], self.j_k[2]
        slopes[MAGNITUDE, [COLOUR, LOG_PERIOD]] = self.magnitude[2:]
        mixing = np.linalg.inv(np.eye(5) - slopes) * own
        return mean, mixing @ mixing.T


_ANY = (3, 1.0)  # of a class without a period
_P = Population
# fmt: off
POPULATIONS = (
    # name, kinds, colour, magnitude, period, J−K, W1−W2, height, bright
    _P("a horizontal-branch star", {"RRAB": 1}, (0.6, 0.09, 0.6), (0.63, 0.22, 1.5, -2.2),
       (0.57, 0.08), (0.28, 0.08, 0.4), height=HALO, bright=(9, 0.4)),
    _P("a horizontal-branch star", {"RRC": 1, "RRD": 1}, (0.45, 0.08, 0.6), (0.62, 0.22, 1.5, -1.8),
       (0.33, 0.08), (0.18, 0.06, 0.4), height=HALO, bright=(9, 0.4)),
    _P("a yellow supergiant", {"DCEP": 1}, (0.84, 0.1, 0.33), (-3.35, 0.2, 1.9, -3.35),
       (5, 0.38), (0.42, 0.06, 0.45), height=YOUNG),
    _P("a yellow supergiant", {"DCEPS": 1, "DCEP(B)": 1}, (0.68, 0.09, 0.2),
       (-2.7, 0.22, 1.9, -3.45), (1.9, 0.3), (0.33, 0.05, 0.45), height=YOUNG),
    _P("an old giant", {"CWB": 1}, (0.64, 0.12, 0.35), (-0.38, 0.28, 1.9, -2.4),
       (1.6, 0.18), (0.33, 0.08, 0.45), height=HALO, bright=(9, 0.4)),
    _P("an old giant", {"CWA": 1}, (0.9, 0.14, 0.4), (-2.0, 0.35, 1.9, -2.4),
       (12, 0.18), (0.48, 0.09, 0.45), (0, 0.1), HALO, (8, 0.4)),
    _P("an old supergiant", {"RV": 1}, (1.0, 0.22, 0), (-3.0, 0.55, 1.5, -2.6),
       (33, 0.2), (0.7, 0.35, 0.45), (0.35, 0.4), HALO, (6, 0.3), 0.1),
    _P("a metal-poor giant", {"ACEP": 1}, (0.56, 0.1, 0.45), (-0.95, 0.32, 1.9, -2.6),
       (1.15, 0.17), (0.28, 0.08, 0.45), height=HALO, bright=(12, 0.4)),
    _P("an A or F star", {"DSCT": 0.75}, (0.4, 0.1, 0.2), (1.85, 0.55, 1.0, -2.4),
       (0.08, 0.23), (0.16, 0.05, 0.5), height=DISC),
    _P("a blue straggler", {"DSCT": 0.18}, (0.4, 0.08, 0.3), (2.3, 0.35, 1.0, -3.0),
       (0.06, 0.15), (0.16, 0.06, 0.5), height=HALO, bright=(9, 0.3)),
    _P("a hot B star", {"DSCT": 0.07}, (-0.28, 0.08, 0), (-3.0, 0.9, 4, -3),
       (0.17, 0.12), (-0.13, 0.05, 0.5), height=YOUNG),
    _P("an early F star", {"GDOR": 0.8}, (0.47, 0.09, 0), (2.5, 0.6, 3, 0),
       (0.8, 0.27), (0.2, 0.05, 0.5)),
    _P("a B star", {"GDOR": 0.2}, (-0.14, 0.1, 0), (-0.5, 0.8, 7, 0),
       (1.4, 0.27), (-0.07, 0.05, 0.5), height=YOUNG),

    _P("a red giant", {"SR": 0.3}, (1.9, 0.3, 0.6), (-1.7, 0.7, -0.5, -0.5),
       (25, 0.4), (1.04, 0.08, 0.3), (-0.1, 0.07), THICK),
    _P("a red giant", {"SR": 0.55}, (3.0, 0.65, 0.6), (-2.0, 0.65, 0.55, -0.7),
       (90, 0.42), (1.24, 0.09, 0.09), (-0.08, 0.13), THICK),
    _P("a carbon star", {"SR": 0.1, "M": 0.18}, (2.6, 0.55, 0.8), (-2.6, 0.8, 1.2, 0),
       (330, 0.25), (1.9, 0.45, 0.7), (0.25, 0.35), HALO),
    _P("a red supergiant", {"SR": 0.03}, (2.4, 0.45, 0), (-6.0, 1.0, 0.3, -1),
       (450, 0.4), (1.1, 0.12, 0.15), (0, 0.15), YOUNG),
    _P("a yellow giant", {"SR": 0.03}, (1.3, 0.25, 0), (-2.5, 1.1, 0, 0),
       (90, 0.3), (0.75, 0.15, 0.4), (0, 0.15), HALO),
    _P("a red giant", {"M": 0.82, "SR": 0.06}, (4.3, 0.85, 4), (-1.3, 0.9, 0.8, -1.5),
       (270, 0.18), (1.4, 0.2, 0.1), (0.35, 0.3), THICK),
    _P("a red giant", {"SOLAR": 0.75}, (1.2, 0.15, 0), (0.6, 1.1, -5, 0), _ANY,
       (0.66, 0.05, 0.6), (-0.07, 0.04), THICK),
    _P("a subgiant", {"SOLAR": 0.25}, (0.9, 0.18, 0), (3.0, 0.9, 0, 0), _ANY, (0.47, 0.05, 0.6)),

    _P("a Sun-like dwarf", {"EW": 0.66, "EB": 0.08}, (0.88, 0.15, -2.3), (4.0, 0.42, 2.6, -4.0),
       (0.335, 0.09), (0.44, 0.06, 0.58), height=THICK),
    _P("an F star", {"EW": 0.24, "EB": 0.36}, (0.58, 0.18, -0.7), (2.6, 0.55, 2.4, -3.2),
       (0.55, 0.14), (0.27, 0.07, 0.58), height=THICK),
    _P("an A or F star", {"EW": 0.04, "EB": 0.22, "EA": 0.36}, (0.42, 0.22, 0),
       (1.8, 0.75, 3.0, -1.2), (1.9, 0.42), (0.2, 0.09, 0.55)),
    _P("a B star", {"EW": 0.04, "EB": 0.2, "EA": 0.14}, (-0.12, 0.17, 0), (-1.3, 1.3, 5, -1.5),
       (2.6, 0.42), (-0.04, 0.08, 0.5), (0, 0.07), YOUNG),
    _P("a Sun-like dwarf", {"EB": 0.04, "EA": 0.3}, (0.85, 0.22, 0), (4.0, 0.85, 3.8, 0),
       (3, 0.7), (0.45, 0.07, 0.58), height=THICK),
    _P("a red dwarf", {"EW": 0.01, "EB": 0.02, "EA": 0.08}, (1.9, 0.55, 0), (7.7, 0.7, 2.7, 0),
       (0.9, 0.6), (0.8, 0.08, 0.1), (0.04, 0.08), bright=(9, 0.3)),
    _P("a subgiant", {"EB": 0.03, "EA": 0.07}, (0.9, 0.28, 0), (1.8, 1.1, 0, -1.5),
       (9, 0.45), (0.58, 0.1, 0.55), height=THICK),
    _P("a giant", {"EW": 0.01, "EB": 0.1, "EA": 0.05}, (1.1, 0.5, 0.4), (-1.0, 1.5, 0.3, -1.8),
       (70, 0.5), (0.68, 0.14, 0.5), (-0.03, 0.1), THICK),
    _P("a hot subdwarf", {"EB": 0.01, "EA": 0.015}, (-0.25, 0.18, 0), (4.5, 1.0, 0, 0),
       (0.13, 0.3), (-0.05, 0.15, 0.5), (0, 0.15), THICK, (10, 0.3)),
    _P("a white dwarf with a companion", {"EA": 0.015}, (0.9, 0.8, 0), (10.5, 1.5, 0, 0),
       (0.2, 0.4), (0.8, 0.2, 0), (0.15, 0.15), bright=(13, 0.3)),

    _P("a Sun-like dwarf", {"ROT": 0.3}, (0.9, 0.2, 0), (4.9, 0.6, 4.4, 0),
       (5, 0.5), (0.46, 0.06, 0.6)),
    _P("an orange dwarf", {"ROT": 0.17}, (1.5, 0.3, 0), (6.9, 0.6, 2.9, 0),
       (6, 0.6), (0.75, 0.07, 0.3), bright=(7, 0.3)),
    _P("a red dwarf", {"ROT": 0.23}, (2.7, 0.5, 0), (10.1, 0.85, 2.8, 0),
       (2, 0.7), (0.87, 0.06, 0.03), (0.14, 0.08), bright=(10, 0.3)),
    _P("a spotted subgiant", {"ROT": 0.12}, (1.15, 0.17, 0.1), (3.1, 1.0, 0, -1.5),
       (7, 0.45), (0.66, 0.07, 0.55), height=THICK),
    _P("a spotted giant", {"ROT": 0.08}, (1.28, 0.17, 0.1), (1.2, 0.9, 0, -1.8),
       (35, 0.35), (0.74, 0.07, 0.55), (-0.05, 0.05), THICK),
    _P("a peculiar A or B star", {"ROT": 0.07}, (0.0, 0.2, 0), (0.5, 0.85, 4, 0),
       (2.8, 0.38), (-0.02, 0.05, 0.5), height=YOUNG),
    _P("an F star", {"ROT": 0.04}, (0.58, 0.13, 0), (3.3, 0.6, 4.5, 0),
       (1.8, 0.45), (0.27, 0.05, 0.55)),
    _P("a young dwarf", {"ROT": 0.06, "YSO": 0.22}, (2.1, 0.7, 0), (7.3, 0.9, 2.5, 0),
       (3, 0.45), (0.85, 0.12, 0.15), (0.12, 0.1), YOUNG, (9, 0.3), 0.2),

    _P("a young star with a disc", {"YSO": 0.68}, (1.9, 0.6, 0), (6.3, 1.3, 2.0, 0), (5, 0.5),
       (1.2, 0.3, 0.1), (0.45, 0.22), YOUNG, (10.5, 0.4), 0.7),
    _P("a young A or B star", {"YSO": 0.1}, (0.4, 0.4, 0), (1.7, 1.6, 2.5, 0), _ANY,
       (1.3, 0.45, 0.2), (0.7, 0.25), YOUNG, (8, 0.3), 0.6),
    _P("a hot B star", {"BE": 1}, (-0.08, 0.17, 0), (-2.0, 1.3, 1, 0), _ANY,
       (0.12, 0.18, 0.5), (0.12, 0.14), YOUNG),
    _P("a dwarf nova", {"CV": 0.6}, (0.6, 0.42, 0), (9.6, 1.8, 0, 0), _ANY,
       (0.6, 0.3, 0.2), (0.3, 0.25), THICK, (13, 0.4)),
    _P("a nova-like star", {"CV": 0.4}, (0.6, 0.45, 0), (5.6, 1.4, 2, 0), _ANY,
       (0.45, 0.25, 0.4), (0.15, 0.18), THICK, (12, 0.4)),
    _P("a quasar", {"QSO": 0.8}, (0.62, 0.24, 0), (-25, 1, 0, 0), _ANY,
       (1.35, 0.4, 0), (1.08, 0.22), FAR, (16, 0.7), sky=BEYOND),
    _P("an active galaxy", {"QSO": 0.2}, (1.1, 0.3, 0), (-22, 1, 0, 0), _ANY,
       (1.55, 0.3, 0), (0.75, 0.3), FAR, (15, 0.7), sky=BEYOND),
    _P("a galaxy", {"SN": 1}, (1.0, 0.5, 0), (-19, 1, 0, 0), _ANY,
       (1.0, 0.35, 0), (0.15, 0.25), FAR, (13.5, 0.5), sky=BEYOND),
    _P("a distant dwarf", {"ML": 0.5}, (0.85, 0.3, 0), (3.8, 1.3, 3, 0), _ANY,
       (0.45, 0.12, 0.55), (0, 0.15), THICK, (15, 0.5), 0.5, LENSED),
    _P("a distant giant", {"ML": 0.5}, (1.3, 0.4, 0), (0.5, 1.4, -1, 0), _ANY,
       (0.72, 0.12, 0.45), (-0.05, 0.15), THICK, (13, 0.5), 0.5, LENSED),
)
# fmt: on
