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
from starsieve.selection.statistics.moderation import moderate
from starsieve.selection.statistics.patients import design_of, one_row_a_patient
from starsieve.selection.statistics.tails import log_f_tail

MOST_DF = 1e7  # beyond this the F distribution is its limit, and its formula loses digits


@dataclass(frozen=True, eq=False)
class ColumnTests:
    """Each column's test against the classes. NaN stands for a column that cannot be tested.

    Attributes
    ----------
    log_p : ndarray
        Natural logarithms of the p-values, which keep their order where those round to zero.
    means : ndarray
        Classes by columns; within patients if the test is `paired`. NaN for a nominal column.
    prior_df : float
        The degrees of freedom that each variance gains from those of the other columns.
    n_units : int
        The rows, or the patients, that were compared.
    paired : bool
        Whether the classes were compared within patients.
    n_unused : int
        If `paired`, the patients with one class only; otherwise, the further classes of patients
        with several. They have no say.
    """

    log_p: Floats
    means: Floats
    prior_df: float
    n_units: int
    paired: bool
    n_unused: int

    @property
    def p_values(self) -> Floats:
        return np.exp(self.log_p)

    @cached_property
    def q_values(self) -> Floats:
        """The least false discovery rate at which each column is a discovery."""
        return benjamini_hochberg(self.p_values)

    @cached_property
    def highest_in(self) -> Integers:
        """The position, among the sorted classes, of that with the highest mean; -1 for none."""
        return np.where(self.effects > 0, np.nan_to_num(self.means, nan=-np.inf).argmax(axis=0), -1)

    @cached_property
    def effects(self) -> Floats:
        """The highest class mean less the mean of the others: on a log2 scale, the fold change."""
        n_others = np.count_nonzero(~np.isnan(self.means), axis=0) - 1
        gaps = np.nansum(np.fmax.reduce(self.means, axis=0) - self.means, axis=0)
        return gaps / np.where(n_others > 0, n_others, np.nan)

    def to_frame(self, classes: Array) -> pl.DataFrame:
        """A row a column: effect, highest_in, p_value and q_value. `classes` are sorted."""
        names = pl.Series([*map(str, classes), None], dtype=pl.String)  # -1 picks the null
        columns = {"effect": self.effects, "highest_in": names.gather(self.highest_in)}
        columns |= {"p_value": self.p_values, "q_value": self.q_values}
        return pl.DataFrame(columns, nan_to_null=True)


def run_column_tests(examples: Examples, trend: bool = False) -> ColumnTests:
    """Test numeric columns by moderated F, and nominal ones by Pearson's chi-square."""
    rows, n_units, n_unused = design_of(examples)
    if rows.groups is None:
        anova = one_way(rows.X, rows.y, examples.n_classes)
    else:
        anova = within_patients(rows.X, rows.y, examples.n_classes, rows.groups)
    nominal = np.flatnonzero(rows.n_levels)
    anova.means[:, nominal], anova.between_df[nominal] = np.nan, 0
    log_p, prior_df = _moderated_f(anova, trend)
    if len(nominal):
        independent = one_row_a_patient(rows.take_columns(nominal))
        log_p[nominal] = [_chi_square(cells, independent.y) for cells in dense(independent.X).T]
    return ColumnTests(log_p, anova.means, prior_df, n_units, rows.groups is not None, n_unused)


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


def _moderated_f(anova: Anova, trend: bool) -> tuple[Floats, float]:
    """A constant column, such as a gene without reads, is no test and says nothing of variances."""
    tested = (anova.between_df > 0) & (anova.within_df > 0) & (anova.between + anova.within > 0)
    df1, df2 = anova.between_df[tested].astype(float), anova.within_df[tested]
    levels = anova.level[tested] if trend else None
    variances, prior_df = moderate(anova.within[tested] / df2, df2, levels)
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
