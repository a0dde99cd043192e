"""The page of `evaluate --report`."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from starsieve.report import style
from starsieve.report.coefficients import coefficients
from starsieve.report.page import MOST_TABLE_ROWS, write_page
from starsieve.report.thumbnails import thumbnails
from starsieve.report.tree import shown_tree

if TYPE_CHECKING:
    from starsieve.evaluation import Evaluation

MOST_IMPORTANCES = 24
MOST_CURVES = 8


def evaluation_report(evaluation: Evaluation, path: str | os.PathLike[str]) -> None:
    """Show the scores, and as much more as the evaluation's table, model and curves allow.

    Parameters
    ----------
    evaluation : Evaluation
    path : path

    Examples
    --------
    >>> from starsieve.evaluation import Evaluation
    >>> truth = np.array([0, 0, 1, 1])
    >>> scores = Evaluation(["a", "b"], list("wxyz"), truth, np.eye(2)[truth], truth)
    >>> evaluation_report(scores, "scores.html")
    """
    # These load scikit-learn, which the other pages do without.
    from starsieve.report.confidence import abstention_chart, calibration_chart, roc_chart
    from starsieve.report.distributions import distributions, separation
    from starsieve.report.panel import heat_map

    model, table, classes = evaluation.model, evaluation.table, evaluation.classes
    own_importances = model.importances if model else None
    importances = own_importances or ({} if table is None else separation(table))
    answered = evaluation.predicted >= 0
    confidence, correct = evaluation.confidence[answered], evaluation.correct[answered]
    mistakes = _mistakes(evaluation)
    has_unclassified = not answered.all()
    linear = coefficients(model) if model else None
    panel = None
    if model and model.kind == "table" and table is not None:
        used, names = set(model.feature_names), table.feature_names
        columns = [at for at, name in enumerate(names) if name in used]
        columns.sort(key=lambda at: -importances.get(names[at], 0))
        panel = heat_map(table, columns, classes)
    write_page(
        "evaluate.html",
        path,
        scores=evaluation,
        noun="rows" if evaluation.curves is None else "stars",
        colours=style.colours(classes),
        shades=style.PALETTE[::-1],
        predicted=[*classes, "(none)"] if has_unclassified else classes,
        confusion=np.column_stack([evaluation.confusion, evaluation.unclassified])
        if has_unclassified
        else evaluation.confusion,
        calibration=answered.any() and calibration_chart(confidence, correct, evaluation.n_repeats),
        abstention=answered.any() and abstention_chart(confidence, correct),
        roc=roc_chart(evaluation),
        coefficients=None if linear is None else linear.head(MOST_TABLE_ROWS),
        coefficient_forms={} if linear is None else dict.fromkeys(linear.columns, "+.3g"),
        heat_map=panel,
        tree=model and shown_tree(model),
        importances=_largest(importances),
        from_model=bool(own_importances),
        mistakes=mistakes.head(MOST_TABLE_ROWS),
        n_mistakes=len(mistakes),
        thumbnails=thumbnails(evaluation.curves, mistakes["id"].head(MOST_CURVES).to_list()),
        distributions=[] if table is None else distributions(table, classes, importances),
    )


def _mistakes(evaluation: Evaluation) -> pl.DataFrame:
    """The rows given a wrong class, surest first, each once however many repeats got it wrong."""
    of_label = evaluation.probabilities[np.arange(len(evaluation.truth)), evaluation.truth]
    return (
        evaluation.predictions_frame()
        .select("id", "label", "class", "probability", pl.Series("probability of label", of_label))
        .filter(pl.col("class") != pl.col("label"))
        .sort("probability", descending=True, maintain_order=True)
        .unique("id", keep="first", maintain_order=True)
    )


def _largest(importances: dict[str, float]) -> list[tuple[str, float]]:
    """The most important features, each with its share of the first's importance."""
    used = [name for name, importance in importances.items() if importance > 0]
    names = sorted(used, key=lambda name: -importances[name])[:MOST_IMPORTANCES]
    return [(name, importances[name] / importances[names[0]]) for name in names]
