"""What `select` found, in words on standard error."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from starsieve.cli.console import log
from starsieve.cli.flags import with_flags
from starsieve.errors import some_of
from starsieve.model.table_selection import Selection
from starsieve.selection import Boruta, ColumnTests, FTest
from starsieve.tables import Table
from starsieve.tables.matrices import is_sparse

LEAST_UNLOGGED = 1000  # no logarithm of an intensity or a count is this large


class _Collector(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        if (message := with_flags(record.getMessage())) not in self.messages:
            self.messages.append(message)


@contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """The warnings that are given inside the block, for the report."""
    log.addHandler(collector := _Collector())
    try:
        yield collector.messages
    finally:
        log.removeHandler(collector)


def tell_findings(selection: Selection, n_resamples: int) -> None:
    selector, tests, table = selection.selector, selection.tests, selection.rows.table
    for name, text in selection.design.items():
        if text != "none":
            log.info(f"{name}: {text}.")
    bins = getattr(selector, "bins_", None)
    if bins is not None and 0 < bins.n_uncut < bins.is_binned.sum():
        n_cut = bins.is_binned.sum() - bins.n_uncut
        log.info(f"{n_cut:,} of those columns got a cut; the other {bins.n_uncut:,} score 0.")
    if tests.n_unused and tests.paired:
        log.warning(f"Groups with one class only have no say in the tests: {tests.n_unused:,}.")
    elif tests.n_unused:
        log.warning(
            "Too few groups span classes to be pairs, so each counts in its rarest. Left out: "
            f"{tests.n_unused:,}."
        )
    n_kept, n_columns = len(selector.order_), len(table.feature_names)
    classes = f" in {len(selector.classes_)} classes" if len(selector.classes_) else ""
    log.info(f"Kept {n_kept:,} of {n_columns:,} columns, judged on {len(table):,} rows{classes}.")
    if scores := getattr(selector, "panel_scores_", None):
        best = scores.sizes[scores.losses.argmin()]
        log.info(
            f"In cross-validation, {best} columns did best, and {scores.chosen} is the fewest "
            "within a standard error of that."
        )
    if isinstance(selector, FTest):
        _tell_discoveries(selector, tests, table)
    elif not n_kept:
        log.warning("No column was found to tell the classes apart, so the list is empty.")
    if isinstance(selector, Boruta):
        unsure = np.array(table.feature_names)[selector.decisions_ == "tentative"]
        if len(unsure):
            log.info(f"Still undecided, and not kept: {some_of(unsure)}.")
    if n_blank := np.count_nonzero(selector.scores_ == 0):
        log.warning(f"Of the kept columns, {n_blank:,} score 0 and only fill up the count.")
    elif selector.n_tied_:
        log.warning(
            f"The cut falls inside a tie: {selector.n_tied_:,} more columns score as well as the "
            "last one kept. Ties among numeric columns go to the larger F ratio, and among "
            "categories to the earlier column."
        )
    if (shares := selection.stability) is not None:
        units = "rows" if selection.rows.groups is None else "groups"
        steady = np.count_nonzero(shares[selector.order_] >= 0.5)
        log.info(
            f"In {n_resamples} resamples of 80% of the {units}, {steady:,} of these columns were "
            f"kept at least half the time, and {np.count_nonzero(shares):,} columns at least once."
        )


def _tell_discoveries(selector: FTest, tests: ColumnTests, table: Table) -> None:
    q_values = tests.q_values[~np.isnan(tests.q_values)]
    if n_untested := len(tests.q_values) - len(q_values):
        log.info(f"Not tested, being constant or nearly empty: {n_untested:,} columns.")
    if selector.fdr is None:
        log.info(f"{(q_values <= 0.05).sum():,} columns have a q-value of at most 0.05.")
    elif not len(selector.order_):
        log.warning(
            f"No discoveries: no column passes a false discovery rate of {selector.fdr:g}, so the "
            f"list is empty. The least q-value is {q_values.min(initial=1):.2g}."
        )
    kept = selector.order_[table.is_numeric[selector.order_]]
    n_filled = np.asarray((table.X[:, kept] != 0).sum(axis=0))
    if len(table) >= 10 and len(lone := kept[n_filled <= 2]):
        log.warning(
            f"{len(lone):,} of the kept columns are zero in all rows but one or two, so their "
            f"p-values mean little: {some_of((table.feature_names[at] for at in lone), 3)}. "
            "--transform counts leaves such columns out."
        )
    cells = table.X.data if is_sparse(table.X) else table.X
    if cells.shape[-1] > LEAST_UNLOGGED < np.fmax.reduce(cells, axis=None, initial=0):
        log.warning(
            "The values do not look logged, and the test needs columns of like variance. Add "
            "--transform log2 for intensities, or --transform counts for reads."
        )
