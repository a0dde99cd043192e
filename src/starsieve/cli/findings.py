"""What `select` found, in words on standard error."""

import numpy as np

from starsieve.cli.console import log
from starsieve.errors import some_of
from starsieve.selection import Boruta, ColumnTests, FTest, Selector
from starsieve.tables import Table
from starsieve.tables.matrices import is_sparse

LEAST_UNLOGGED = 1000  # no logarithm of an intensity or a count is this large


def tell_findings(selector: Selector, tests: ColumnTests, table: Table, grouped: bool) -> None:
    bins = getattr(selector, "bins_", None)
    if bins is not None and 0 < bins.n_uncut < bins.is_binned.sum():
        n_cut = bins.is_binned.sum() - bins.n_uncut
        log.info(f"{n_cut:,} of those columns got a cut; the other {bins.n_uncut:,} score 0.")
    if grouped:
        _tell_design(tests)
    n_kept, n_columns = len(selector.order_), len(table.feature_names)
    log.info(
        f"Kept {n_kept:,} of {n_columns:,} columns, judged on {len(table):,} rows in "
        f"{len(selector.classes_)} classes."
    )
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


def _tell_design(tests: ColumnTests) -> None:
    if tests.paired:
        log.info(
            f"The tests compare the classes within each of {tests.n_units:,} groups, as pairs."
        )
        unused = "Groups with one class only have no say in the tests"
    else:
        log.info(f"The tests compare the means of {tests.n_units:,} groups.")
        unused = "Too few groups span classes to be pairs, so each counts in its rarest. Left out"
    if tests.n_unused:
        log.warning(f"{unused}: {tests.n_unused:,}.")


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
    cells = table.X.data if is_sparse(table.X) else table.X
    if cells.shape[-1] > LEAST_UNLOGGED < np.fmax.reduce(cells, axis=None, initial=0):
        log.warning(
            "The values do not look logged, and the test needs columns of like variance. Add "
            "--transform log2 for intensities, or --transform logcpm for counts."
        )
