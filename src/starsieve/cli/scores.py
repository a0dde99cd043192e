"""An evaluation on the terminal."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import isnan
from typing import TYPE_CHECKING

from rich import box
from rich.table import Table
from rich.text import Text

from starsieve.cli.console import stdout

if TYPE_CHECKING:
    from starsieve.arrays import Floats
    from starsieve.evaluation import Evaluation

_UNBOUNDED = 10_000


def print_evaluation(evaluation: Evaluation) -> None:
    """Print the confusion matrix, each class's scores and the overall scores."""
    repeats = evaluation.n_repeats
    summed = f", summed over {repeats} repeats" if repeats > 1 else ""
    stdout.print(f"True class (rows) by predicted class (columns){summed}", style="bold")
    print_table(_confusion(evaluation))
    stdout.print()
    print_table(_by_class(evaluation))
    stdout.print()
    if evaluation.subtype_recall:
        print_table(_by_subtype(evaluation))
        stdout.print()
    print_table(_overall(evaluation))
    stdout.print(f"{evaluation.n_rows:,} rows; 95% intervals in brackets.", style="dim")


def new_table(left: Sequence[str], right: Iterable[str]) -> Table:
    """A table with text columns on the left and number columns on the right."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name in left:
        table.add_column(Text(name), no_wrap=True)
    for name in right:
        table.add_column(Text(name), justify="right", no_wrap=True)
    return table


def print_table(table: Table) -> None:
    """Print at full width: a cut-off number would mislead, where a long line only annoys."""
    table.width = stdout.measure(table, options=stdout.options.update_width(_UNBOUNDED)).maximum
    stdout.print(table, crop=False)


def _confusion(evaluation: Evaluation) -> Table:
    names = [str(name) for name in evaluation.classes]
    has_unclassified = evaluation.unclassified.any()
    table = new_table([""], [*names, "(none)"] if has_unclassified else names)
    for code, name in enumerate(names):
        counts = evaluation.confusion[code].tolist()
        if has_unclassified:
            counts.append(evaluation.unclassified[code])
        cells = [
            Text(f"{count:,}", style="bold" if column == code else "" if count else "dim")
            for column, count in enumerate(counts)
        ]
        table.add_row(Text(name), *cells)
    return table


def _by_class(evaluation: Evaluation) -> Table:
    table = new_table(["class"], ["rows", "sensitivity", "specificity", "precision"])
    for code, name in enumerate(evaluation.classes):
        table.add_row(
            Text(str(name)),
            f"{evaluation.support[code]:,.0f}",
            _score(evaluation.sensitivity[code], evaluation.sensitivity_interval[code]),
            _score(evaluation.specificity[code], evaluation.specificity_interval[code]),
            _score(evaluation.precision[code]),
        )
    return table


def _by_subtype(evaluation: Evaluation) -> Table:
    table = new_table(["subtype"], ["recall"])
    for name, recall in evaluation.subtype_recall.items():
        table.add_row(Text(name), _score(recall))
    return table


def _overall(evaluation: Evaluation) -> Table:
    table = Table.grid(padding=(0, 2))
    balanced = _score(evaluation.balanced_accuracy, evaluation.balanced_accuracy_interval)
    table.add_row("Balanced accuracy", balanced, style="bold")
    table.add_row("Accuracy", _score(evaluation.accuracy, evaluation.accuracy_interval))
    area = _score(evaluation.roc_auc, evaluation.roc_auc_interval)
    table.add_row("Area under the ROC curve", area)
    table.add_row("Cohen's kappa", _score(evaluation.kappa))
    table.add_row("Matthews' correlation", _score(evaluation.mcc))
    if evaluation.subtype_recall:
        table.add_row("Mean recall of subtypes", _score(evaluation.mean_subtype_recall))
    if (permuted := evaluation.permuted_scores) is not None:
        shuffles = f" {len(permuted):,} shuffles score {permuted.mean():.3f} on average"
        table.add_row("p-value", Text.assemble(f"{evaluation.p_value:.3g}", (shuffles, "dim")))
    return table


def _score(value: float, interval: Floats | None = None) -> Text:
    if isnan(value):
        return Text("-")
    if interval is None:
        return Text(f"{value:.3f}")
    return Text.assemble(f"{value:.3f} ", (f"[{interval[0]:.3f}, {interval[1]:.3f}]", "dim"))
