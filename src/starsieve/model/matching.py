"""Line a table's columns up with a model's, by name."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from starsieve.arrays import Floats, Matrix
from starsieve.curves import OK
from starsieve.errors import StarsieveError, some_of
from starsieve.predictors.rows import dense, is_sparse
from starsieve.tables import Table, with_features
from starsieve.tables.matrices import stack_columns

log = logging.getLogger(__name__)

MOST_ABSENT = 1 / 3  # of a panel's columns
NO_VALUES = "no values: every cell of the row is empty"


def row_statuses(table: Table) -> list[str]:
    """A star too short to measure has a row of features with only its n_points."""
    measured = np.array(table.feature_names) != "n_points"
    if is_sparse(table.X) or not measured.any():
        return [OK] * len(table)
    return np.where((~np.isnan(table.X) & measured).any(axis=1), OK, NO_VALUES).tolist()


def with_absent_columns(table: Table, names: Sequence[str]) -> Table:
    """Add the few of a panel's columns that another cohort lacks, with their cells missing."""
    table = with_features(table, names)
    present = set(table.feature_names)
    absent = [name for name in names if name not in present]
    if not 0 < len(absent) <= MOST_ABSENT * len(names):
        return table
    log.warning(
        f"The table lacks {len(absent):,} of the model's {len(names):,} columns: "
        f"{some_of(absent, 5)}. They count as missing values, so the classes are less sure."
    )
    X = stack_columns([table.X, np.full((len(table), len(absent)), np.nan)])
    return replace(table, X=X, feature_names=table.feature_names + absent)


def matched_columns(table: Table, names: Sequence[str], levels: Mapping[str, list[str]]) -> Matrix:
    """The columns `names`, with nominal ones coded by `levels`. An unseen level is missing."""
    table = with_features(table, names)
    position = {name: column for column, name in enumerate(table.feature_names)}
    if missing := [name for name in names if name not in position]:
        raise StarsieveError(
            f"The table lacks {len(missing):,} of the model's {len(names):,} columns: "
            f"{some_of(missing)}. Columns are matched by name; `starsieve info` lists them. "
            "Train again on the columns that both tables have."
        )
    table = table.take_columns([position[name] for name in names])
    recoded = {
        column: _recode(name, dense(table.X[:, [column]])[:, 0], found, levels.get(name))
        for column, name in enumerate(names)
        if (found := table.nominal.get(column)) != levels.get(name)
    }
    if not recoded:
        return table.X
    X = table.X.tolil() if is_sparse(table.X) else table.X.astype(float)
    for column, cells in recoded.items():
        X[:, [column]] = cells[:, None]
    return X.tocsr() if is_sparse(X) else X


def _recode(name: str, cells: Floats, found: list[str] | None, known: list[str] | None) -> Floats:
    present = ~np.isnan(cells)
    values, where = np.unique(cells[present], return_inverse=True)
    spelled = [found[int(value)] for value in values] if found is not None else values.tolist()
    if known is None:
        if text := [word for word in spelled if np.isnan(_number(word))]:
            raise StarsieveError(
                f"The column {name} holds {text[0]!r}, but the model learned it as numbers. "
                "Put a number there, or nothing."
            )
        codes = [_number(word) for word in spelled]
    else:
        # A table read alone cannot know that its 1 and 2, or True and TRUE, are levels.
        code_of: dict[str | float, float] = {}
        for spelling in (_number, str.casefold, str):
            code_of |= {spelling(level): code for code, level in enumerate(known)}
        codes = [code_of.get(word, code_of.get(str(word).casefold(), np.nan)) for word in spelled]
    recoded = np.full(len(cells), np.nan)
    recoded[present] = np.array(codes, float)[where]
    return recoded


def _number(word: str | float) -> float:
    try:
        return float(word)
    except ValueError:
        return np.nan
