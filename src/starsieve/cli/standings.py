"""A comparison on the terminal."""

from itertools import groupby

from rich.text import Text

from starsieve.cli.console import stdout
from starsieve.cli.scores import new_table, print_table
from starsieve.evaluation import Comparison, RankTest
from starsieve.evaluation.ranks import ALPHA

_SCORES = ("accuracy", "balanced", "columns", "s a fold")


def print_comparison(comparison: Comparison) -> None:
    _print_cells(comparison)
    test = comparison.test
    if test is None:
        return
    _print_ranks(comparison)
    if test.n_data_sets > 1:
        _print_tests(test)
        if comparison.tested_control:
            _print_holm(test, comparison.tested_control)
    if test.caution:
        stdout.print(f"\n{test.caution}", style="yellow", soft_wrap=True)


def _print_cells(comparison: Comparison) -> None:
    table = new_table(["data set", "method"], _SCORES)
    for data_set, group in groupby(comparison.cells, lambda cell: cell.data_set):
        cells = list(group)
        best = max(cell.balanced_accuracy or 0 for cell in cells)
        for cell in cells:
            table.add_row(
                Text(data_set),
                Text(cell.method),
                *_scores(cell.accuracy, cell.balanced_accuracy, cell.columns_kept, cell.seconds),
                style="bold" if cell.balanced_accuracy == best else None,
            )
        table.add_section()
    print_table(table)


def _print_ranks(comparison: Comparison) -> None:
    stdout.print("\nMeans over the data sets, ranked by balanced accuracy", style="bold")
    table = new_table(["method"], ["mean rank", *_SCORES])
    for method, rank, *means in comparison.summary().rows():
        table.add_row(Text(method), "-" if rank is None else f"{rank:.2f}", *_scores(*means))
    print_table(table)
    if comparison.failures:
        stdout.print(
            "A method ranks last where it failed; its other means leave that data set out."
        )


def _print_tests(test: RankTest) -> None:
    (chi2, chi2_p), (f, f_p) = test.friedman, test.iman_davenport
    verdict = "the methods differ" if f_p < ALPHA else "no difference is shown"
    pairs = test.different_pairs
    stdout.print(f"\nFriedman        chi-squared {chi2:.2f}, p = {chi2_p:.3g}")
    stdout.print(
        f"Iman-Davenport  F {f:.2f}, p = {f_p:.3g}{'' if test.caution else ': ' + verdict}"
    )
    stdout.print(
        f"Nemenyi         critical difference {test.critical_difference:.2f} (5% level)"
        + ("" if pairs else "; no pair is that far apart")
    )
    for better, group in groupby(pairs, lambda pair: pair[0]):
        stdout.print(f"  {better} beats {'; '.join(worse for _, worse in group)}", soft_wrap=True)


def _print_holm(test: RankTest, control: str) -> None:
    stdout.print(f"\nHolm's test against {control}", style="bold")
    table = new_table(["method"], ["z", "p", "adjusted p", "verdict"])
    for row in test.holm(control):
        numbers = f"{row.z:+.2f}", f"{row.p_value:.3g}", f"{row.adjusted_p_value:.3g}"
        table.add_row(Text(row.method), *numbers, row.verdict)
    print_table(table)


def _scores(*values: float | None) -> list[str]:
    if values[0] is None:
        return ["failed"]
    forms = (".3f", ".3f", ",.0f", ".2f")
    return [format(value, form) for value, form in zip(values, forms, strict=True)]
