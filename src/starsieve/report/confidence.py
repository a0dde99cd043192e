"""Can a model's probabilities be believed? Two charts that say."""

import numpy as np

from starsieve.arrays import Floats, Mask
from starsieve.ensembles import error_against_abstention
from starsieve.evaluation.intervals import wilson
from starsieve.report import style

BINS = 10
MOST_POINTS = 1000
MOST_ABSTENTION = 0.95  # the error of the last few rows is noise
MARKED_THRESHOLDS = (0.5, 0.7, 0.9, 0.99)
SIZE = (5.6, 3.7)


def calibration_chart(confidence: Floats, correct: Mask, n_repeats: int) -> str:
    bins = np.minimum((confidence * BINS).astype(int), BINS - 1)
    _, bins, rows = np.unique(bins, return_inverse=True, return_counts=True)
    claimed, seen = np.bincount(bins, confidence) / rows, np.bincount(bins, correct) / rows
    low, high = wilson(seen, rows / n_repeats).T
    with style.drawing(*SIZE) as figure:
        axes = figure.subplots()
        axes.plot([0, 1], [0, 1], "--", color=style.MUTED, lw=1)
        axes.vlines(claimed, low, high, color=style.ACCENT, alpha=0.35, lw=2)
        axes.plot(claimed, seen, "o-", color=style.ACCENT, ms=5)
        axes.set(xlabel="Probability of the predicted class", ylabel="Share that is right")
        axes.set(xlim=(0, 1.02), ylim=(-0.02, 1.02))
        return style.embedded(figure)


def abstention_chart(confidence: Floats, correct: Mask) -> str:
    thresholds, abstention, error = error_against_abstention(confidence, correct).to_numpy().T
    last = np.searchsorted(abstention, MOST_ABSTENTION) - 1
    drawn = np.unique(np.linspace(0, last, MOST_POINTS).astype(int))
    with style.drawing(*SIZE) as figure:
        axes = figure.subplots()
        axes.plot(abstention[drawn], error[drawn], ".-" if len(drawn) < 30 else "-", c=style.ACCENT)
        last_marked = -np.inf
        for threshold in MARKED_THRESHOLDS:
            at = np.searchsorted(thresholds, threshold)
            if at <= last and abstention[at] > last_marked + 0.04:
                last_marked = abstention[at]
                point = (abstention[at], error[at])
                axes.plot(*point, "o", color=style.WARM, ms=5, clip_on=False)
                axes.annotate(
                    f"{threshold:g}", point, (5, 5), textcoords="offset points", color=style.WARM
                )
        axes.set(xlabel="Share left without a class", ylabel="Error among the rest")
        axes.set(xlim=(-0.02, 1), ylim=(0, 1.15 * error[drawn].max() or 0.05))
        axes.xaxis.set_major_formatter(lambda share, _: f"{share:.0%}")
        axes.yaxis.set_major_formatter(lambda share, _: f"{100 * share:.3g}%")
        return style.embedded(figure)
