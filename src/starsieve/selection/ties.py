"""Who wins a tie, so that the order of a table's columns never chooses among them."""

import numpy as np

from starsieve.arrays import Integers
from starsieve.predictors.rows import is_sparse
from starsieve.selection.examples import Examples
from starsieve.selection.statistics.anova import one_way


def by_precedence(examples: Examples, columns: Integers) -> Integers:
    """`columns` in the order in which they win ties.

    Numeric ones come first, by the share of their variance that the classes explain, then by a
    fingerprint of their cells, and exact copies by name. Nominal ones follow in the table's order.
    """
    columns = np.sort(columns)
    is_numeric = examples.n_levels[columns] == 0
    numeric = columns[is_numeric]
    X = examples.X if len(numeric) == examples.X.shape[1] else examples.X[:, numeric]
    # Single precision hides the rounding that the layout in memory decides.
    explained = one_way(X, examples.y, examples.n_classes).explained.astype(np.float32)
    order = np.argsort(-explained)
    equal = np.diff(explained[order]) == 0
    places = np.flatnonzero(np.append(equal, False) | np.append(False, equal))
    if len(places):
        tied = np.sort(order[places])
        cells = X[:, tied].astype(float)
        np.nan_to_num(cells.data if is_sparse(cells) else cells, copy=False)
        fingerprints = np.random.default_rng(0).random(X.shape[0]) @ cells
        names = tied if examples.names is None else examples.names[numeric[tied]]
        order[places] = tied[np.lexsort((names, fingerprints.astype(np.float32), -explained[tied]))]
    return np.append(numeric[order], columns[~is_numeric])
