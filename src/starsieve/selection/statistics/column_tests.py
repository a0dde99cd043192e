"""A moderated t or F test of every column."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from scipy import special

from starsieve.arrays import Array, Floats, Integers
from starsieve.predictors.rows import dense
from starsieve.selection.examples import Examples
from starsieve.selection.statistics.anova import Anova, one_way, within_patients
from starsieve.selection.statistics.linear import fit_columns
from starsieve.selection.statistics.moderation import moderate
from starsieve.selection.statistics.patients import design_of, one_row_a_patient
from starsieve.selection.statistics.tails import log_f_tail
from starsieve.selection.statistics.voom import voom_weights
from starsieve.tables.covariates import outcome_columns, span

MOST_DF = 1e7  # beyond this the F distribution is its limit, and its formula loses digits


@dataclass(frozen=True, eq=False)
class ColumnTests:
    """Each column's test against the classes. NaN stands for a column that cannot be tested.

    Attributes
    ----------
    log_p : ndarray
        Natural logarithms of the p-values, which keep their order where those round to zero.
    means : ndarray
        Classes by columns, at equal covariates; within patients if the test is `paired`. NaN for
        a nominal column.
    prior_df : float
        The degrees of freedom that each variance gains from those of the other columns.
    n_units : int
        The rows, or the patients, that were compared.
    paired : bool
        Whether the classes were compared within patients.
    n_unused : int
        If `paired`, the patients with one class only; otherwise, the further classes of patients
        with several. They have no say.
    slopes : ndarray, optional
        If the outcome is a measurement, each column's change for one unit of it.
    reference : int, optional
        The position of the class that the `effects` are measured from.
    least_log_p : ndarray or float
        For a measurement: a column with values in few rows cannot beat chance by more than the
        ways to place them. The q-values and the ranking heed this bound.
    """

    log_p: Floats
    means: Floats
    prior_df: float
    n_units: int
    paired: bool
    n_unused: int
    slopes: Floats | None = None
    reference: int | None = None
    least_log_p: Floats | float = -np.inf

    @property
    def p_values(self) -> Floats:
        return np.exp(self.log_p)

    @cached_property
    def q_values(self) -> Floats:
        """The least false discovery rate at which each column is a discovery."""
        return benjamini_hochberg(np.exp(np.maximum(self.log_p, self.least_log_p)))

    @cached_property
    def highest_in(self) -> Integers:
        """The position, among the sorted classes, of that with the highest mean; -1 for none."""
        differ = np.fmax.reduce(self.means, axis=0) > np.fmin.reduce(self.means, axis=0)
        return np.where(differ, np.nan_to_num(self.means, nan=-np.inf).argmax(axis=0), -1)

    @cached_property
    def effects(self) -> Floats:
        """The highest class mean less the mean of the others: on a log2 scale, the fold change.

        With a `reference`, the mean that lies furthest from that class's, less that class's.
        """
        if self.slopes is not None:
            return self.slopes
        if self.reference is not None:
            gaps = np.delete(self.means, self.reference, axis=0) - self.means[self.reference]
            return np.take_along_axis(gaps, np.nan_to_num(abs(gaps), nan=-1).argmax(0)[None], 0)[0]
        n_others = np.count_nonzero(~np.isnan(self.means), axis=0) - 1
        gaps = np.nansum(np.fmax.reduce(self.means, axis=0) - self.means, axis=0)
        return gaps / np.where(n_others > 0, n_others, np.nan)

    def to_frame(self, classes: Array) -> pl.DataFrame:
        """A row a column: effect, highest_in, p_value and q_value. `classes` are sorted.

        With a `reference` and two or more other classes, effect_CLASS follows for each of those.
        """
        names = pl.Series([*map(str, classes), None], dtype=pl.String)  # -1 picks the null
        columns = {"effect": self.effects, "highest_in": names.gather(self.highest_in)}
        columns |= {"p_value": self.p_values, "q_value": self.q_values}
        if self.reference is not None and len(classes) > 2:
            gaps = self.means - self.means[self.reference]
            columns |= {
                f"effect_{c}": gaps[k] for k, c in enumerate(classes) if k != self.reference
            }
        return pl.DataFrame(columns, nan_to_null=True)


def run_column_tests(
    examples: Examples, trend: bool = False, moderated: bool = True
) -> ColumnTests:
    """Test numeric columns by moderated F, and nominal ones by Pearson's chi-square."""
    rows, n_units, n_unused = design_of(examples)
    slopes, is_plain = None, rows.outcome is None and rows.covariates is None
    if not is_plain or rows.library_sizes is not None:
        anova, slopes = _by_linear_model(rows, examples.n_classes)
    elif rows.groups is None:
        anova = one_way(rows.X, rows.y, examples.n_classes)
    else:
        anova = within_patients(rows.X, rows.y, examples.n_classes, rows.groups)
    nominal = np.flatnonzero(rows.n_levels)
    anova.means[:, nominal], anova.between_df[nominal] = np.nan, 0
    log_p, prior_df = _moderated_f(anova, trend, moderated)
    if len(nominal):
        alone = one_row_a_patient(rows.take_columns(nominal))
        log_p[nominal] = [
            _chi_square(cells, alone.y) if is_plain else _partial_chi_square(cells, alone)
            for cells in dense(alone.X).T
        ]
    paired = rows.groups is not None
    least = -np.inf if rows.outcome is None else _log_of_one_placing(rows)
    return ColumnTests(log_p, anova.means, prior_df, n_units, paired, n_unused, slopes, None, least)


def _log_of_one_placing(rows: Examples) -> Floats:
    """The chance that a column's cells other than zero fall, in their order, in these rows."""
    n_rows, n_filled = len(rows.y), np.asarray((rows.X != 0).sum(axis=0))
    logs = special.gammaln(n_rows - n_filled + 1) - special.gammaln(n_rows + 1)
    return np.where(4 * n_filled < n_rows, logs, -np.inf)  # fuller columns are left to the model


def _by_linear_model(rows: Examples, n_classes: int) -> tuple[Anova, Floats | None]:
    """What the outcome explains once covariates and patients have had their say; any slopes."""
    tested = np.eye(n_classes)[rows.y] if rows.outcome is None else rows.outcome[:, None]
    terms = tested if rows.covariates is None else np.hstack([rows.covariates, tested])
    weights, X, is_numeric = None, rows.X, rows.n_levels == 0
    if rows.library_sizes is not None:
        units = outcome_columns(np.zeros(len(terms), int) if rows.groups is None else rows.groups)
        logs = dense(X if is_numeric.all() else X[:, is_numeric])
        weights = np.ones(X.shape, order="F")
        basis = span(np.hstack([units, terms - terms.mean(axis=0)]))
        weights[:, is_numeric] = voom_weights(logs, basis, rows.library_sizes)
    fits, own = fit_columns(X, terms, rows.groups, weights), slice(-tested.shape[1], None)
    between, between_df = (part[:, own].sum(axis=1) for part in (fits.gains, fits.estimable))
    effects, slopes = fits.coefficients[:, own].T, None
    if rows.outcome is None:
        sizes = tested.sum(axis=0)[:, None] - tested.T @ (X != X)  # NaN alone differs from itself
        centre = (sizes * effects).sum(axis=0) / np.maximum(sizes.sum(axis=0), 1)
        means = np.where(sizes > 0, fits.level + effects - centre, np.nan)
    else:
        means, slopes = fits.level[None].copy(), np.where(is_numeric, effects[0], np.nan)
    sums = between, between_df.astype(int), fits.squares, fits.df.astype(int)
    return Anova(means, fits.level, *sums), slopes


def benjamini_hochberg(p_values: Floats) -> Floats:
    """Adjust p-values for the false discovery rate (Benjamini and Hochberg 1995).

    Parameters
    ----------
    p_values : ndarray
        NaN counts as no test.

    Returns
    -------
    ndarray
        The q-values, in the same order.

    Examples
    --------
    >>> benjamini_hochberg(np.array([0.01, 0.04, np.nan, 0.03, 0.8])).round(3).tolist()
    [0.04, 0.053, nan, 0.053, 0.8]
    """
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    bounds = p_values[order] * len(order) / np.arange(1, len(order) + 1)
    q_values = np.full(len(p_values), np.nan)
    q_values[order] = np.minimum.accumulate(bounds[::-1])[::-1]
    return q_values


def _moderated_f(anova: Anova, trend: bool, moderated: bool) -> tuple[Floats, float]:
    """A constant column, such as a gene without reads, is no test and says nothing of variances."""
    tested = (anova.between_df > 0) & (anova.within_df > 0) & (anova.between + anova.within > 0)
    df1, df2 = anova.between_df[tested].astype(float), anova.within_df[tested]
    levels = anova.level[tested] if trend else None
    own = anova.within[tested] / df2
    variances, prior_df = moderate(own, df2, levels) if moderated else (own, 0.0)
    with np.errstate(divide="ignore"):
        ratios = anova.between[tested] / df1 / variances
    log_p = np.full(len(tested), np.nan)
    log_p[tested] = log_f_tail(ratios, df1, np.minimum(df2 + prior_df, min(df2.sum(), MOST_DF)))
    return log_p, prior_df


def _chi_square(cells: Floats, y: Integers) -> float:
    present = ~np.isnan(cells)
    levels, classes = (np.unique(each[present], return_inverse=True)[1] for each in (cells, y))
    if not (levels.any() and classes.any()):
        return np.nan
    counts = np.zeros((levels.max() + 1, classes.max() + 1))
    np.add.at(counts, (levels, classes), 1)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / len(levels)
    statistic = ((counts - expected) ** 2 / expected).sum()
    return np.log(max(special.chdtrc(levels.max() * classes.max(), statistic), 1e-300))


def _partial_chi_square(cells: Floats, rows: Examples) -> float:
    """Pearson's statistic is n times the squared canonical correlations; here, the partial ones."""
    if (present := ~np.isnan(cells)).sum() < 2:
        return np.nan
    rows = rows.take_rows(present)
    given = [] if rows.covariates is None else [rows.covariates - rows.covariates.mean(axis=0)]
    known = span(np.column_stack([np.ones(len(rows.y)), *given]))
    sides = []
    for values in (cells[present].astype(int), rows.y if rows.outcome is None else rows.outcome):
        own = span(outcome_columns(values))
        directions, strengths, _ = np.linalg.svd(own - known @ (known.T @ own), False)
        sides.append(directions[:, strengths > 1e-8])
    overlap = sides[0].T @ sides[1]
    statistic = (len(known) - known.shape[1] + 1) * (overlap**2).sum()
    return np.log(max(special.chdtrc(overlap.size, statistic), 1e-300)) if overlap.size else np.nan
