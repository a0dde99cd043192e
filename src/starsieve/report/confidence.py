"""Can a model's probabilities be believed? Charts that say."""

import numpy as np
from sklearn.metrics import roc_curve

from starsieve.arrays import Floats, Mask
from starsieve.ensembles import error_against_abstention
from starsieve.evaluation import Evaluation
from starsieve.evaluation.intervals import wilson
from starsieve.report import style

BINS = 10
MOST_POINTS, MOST_CURVES = 1000, 20
MOST_ABSTENTION = 0.95  # the error of the last few rows is noise
MARKED_THRESHOLDS = (0.5, 0.7, 0.9, 0.99)
SIZE = (5.6, 3.7)


def roc_chart(evaluation: Evaluation) -> str | None:
    """Of two classes, the second's curve is enough: the first's is its mirror image."""
    areas, classes = evaluation.class_roc_auc, evaluation.classes
    codes = np.flatnonzero(np.isfinite(areas))[1 if len(classes) == 2 else 0 :][:MOST_CURVES]
    if not len(codes):
        return None
    colours = style.colours(classes)
    with style.drawing(9, 4) as figure:
        axes = figure.subplots()
        axes.plot([0, 1], [0, 1], "--", color=style.MUTED, lw=1)
        lines = []
        for code in codes:
            scores = np.nan_to_num(evaluation.probabilities[:, code])
            alarms, hits, _ = roc_curve(evaluation.truth == code, scores)
            drawn = np.unique(np.linspace(0, len(hits) - 1, MOST_POINTS).astype(int))
            lines += axes.plot(alarms[drawn], hits[drawn], color=colours[classes[code]])
        axes.set(xlabel="1 - specificity", ylabel="Sensitivity", aspect="equal")
        labels = [f"{areas[code]:.3f}  {style.shorten(classes[code], 40)}" for code in codes]
        axes.legend(lines, labels, loc="center left", bbox_to_anchor=(1.03, 0.5))
        return style.embedded(figure)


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
