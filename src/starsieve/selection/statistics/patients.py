"""Make a patient count once, however many samples it gave."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from starsieve.arrays import Array, Integers, Matrix
from starsieve.predictors.rows import dense, is_sparse
from starsieve.selection.examples import Examples, group_codes


class Design(NamedTuple):
    """The rows to test. If they have groups, those are pairs: patients with several classes."""

    rows: Examples
    n_patients: int
    n_unused: int  # averaged rows that have no say in this design


def design_of(examples: Examples) -> Design:
    """Compare within the patients that span classes, or else, if those are few, among patients."""
    if examples.groups is None:
        return Design(examples, len(examples.y), 0)
    if examples.outcome is not None:  # each value counts as a class, so that visits are pairs
        examples = examples._replace(y=np.unique(examples.outcome, return_inverse=True)[1])
    rows = patient_means(examples)
    if rows.groups is None:
        return Design(rows, len(rows.y), 0)
    spans = np.bincount(rows.groups) > 1
    n_spanning, n_single = int(spans.sum()), int((~spans).sum())
    if n_spanning > 1 and 2 * n_spanning >= n_single:
        return Design(rows, n_spanning, n_single)
    alone = one_row_a_patient(rows)
    return Design(alone, len(spans), len(rows.y) - len(spans))


def are_pairs(y: Array, groups: Integers | None) -> bool:
    """Whether the tests will compare the classes, or the values, within these groups."""
    codes = np.unique(y, return_inverse=True)[1]
    rows = Examples(np.empty((len(y), 0)), codes, np.empty(0, int), groups)
    return design_of(rows).rows.groups is not None


def patient_means(examples: Examples) -> Examples:
    """A row for each patient and class: the mean of its rows, or the first's nominal cells."""
    if examples.groups is None:
        return examples
    X, pairs = examples.X, examples.groups * examples.n_classes + examples.y
    _, first, unit = np.unique(pairs, return_index=True, return_inverse=True)
    members = sparse.csr_array((np.ones(len(unit)), (unit, np.arange(len(unit)))))
    means = _means(members, X)
    if (nominal := examples.n_levels > 0).any():
        means = np.where(nominal, dense(X[first]), dense(means))
    groups, averaging = group_codes(examples.groups[first]), members / members.sum(axis=1)[:, None]
    more = examples.by_row(lambda values: averaging @ values)
    return examples._replace(X=means, y=examples.y[first], groups=groups, **more)


def one_row_a_patient(rows: Examples) -> Examples:
    """Of a patient that spans classes, keep the row of the rarest class. The codes stay."""
    if rows.groups is None:
        return rows
    order: Integers = np.argsort(np.bincount(rows.y)[rows.y], kind="stable")
    kept = np.sort(order[np.unique(rows.groups[order], return_index=True)[1]])
    return rows._replace(
        X=rows.X[kept], y=rows.y[kept], groups=None, **rows.by_row(lambda v: v[kept])
    )


def _means(members: Matrix, X: Matrix) -> Matrix:
    if is_sparse(X) and not np.isnan(X.data).any():
        return sparse.diags_array(1 / members.sum(axis=1)) @ members @ X
    X = dense(X)
    counts = members @ (~np.isnan(X)).astype(float)
    return members @ np.nan_to_num(X) / np.where(counts > 0, counts, np.nan)
