"""Several files as one table."""

from dataclasses import replace

import numpy as np

from starsieve.errors import StarsieveError, some_of
from starsieve.tables.columns import row_numbers
from starsieve.tables.matrices import is_sparse, stack_rows, to_dense
from starsieve.tables.table import Table


def stack(tables: dict[str, Table]) -> Table:
    """The rows of the tables in these files, with columns and levels matched by name."""
    parts = list(tables.values())
    if len(parts) == 1:
        return parts[0]
    widest = max(tables, key=lambda file: len(tables[file].feature_names))
    names = tables[widest].feature_names
    parts = [_with_columns(table, file, tables[widest], widest) for file, table in tables.items()]
    nominal = {
        at: list(dict.fromkeys(level for part in parts for level in part.nominal[at]))
        for at in tables[widest].nominal
    }
    ids = [row for part in parts for row in part.ids]
    labels = [np.full(len(part), "") if part.y is None else part.y for part in parts]
    weights = [np.ones(len(part)) if part.weights is None else part.weights for part in parts]
    return replace(
        parts[0],
        X=stack_rows([_with_levels(part, nominal).X for part in parts]),
        feature_names=names,
        ids=row_numbers(len(ids)) if all(p.ids == row_numbers(len(p)) for p in parts) else ids,
        y=np.concatenate(labels) if any(part.y is not None for part in parts) else None,
        weights=np.concatenate(weights) if any(p.weights is not None for p in parts) else None,
        nominal=nominal,
        extras={
            name: np.concatenate([part.extras[name] for part in parts])
            for name, cells in parts[0].extras.items()
            if all(name in p.extras and p.extras[name].dtype == cells.dtype for p in parts)
        },
    )


def _with_columns(table: Table, file: str, model: Table, model_file: str) -> Table:
    names = model.feature_names
    places = {name: at for at, name in enumerate(table.feature_names)}
    if is_sparse(table.X) and table.feature_names == names[: len(places)]:
        X = table.X.copy()  # an svmlight file ends at the last column that it uses
        X.resize(len(table), len(names))
        table = replace(table, X=X, feature_names=names)
    elif absent := [name for name in names if name not in places]:
        raise StarsieveError(
            f"{file}: it lacks columns that {model_file} has: {some_of(absent)}. "
            "Tables that are read together need the same columns."
        )
    else:
        table = table.take_columns([places[name] for name in names])
    if differing := sorted(set(table.nominal) ^ set(model.nominal)):
        raise StarsieveError(
            f"{file}: the column {names[differing[0]]} holds numbers in only one of this file "
            f"and {model_file}. Join the two into one file."
        )
    return table


def _with_levels(table: Table, nominal: dict[int, list[str]]) -> Table:
    changed = [at for at, own in table.nominal.items() if own != nominal[at][: len(own)]]
    if not changed:
        return table
    X = table.X.tolil() if is_sparse(table.X) else table.X.copy()
    for at in changed:
        codes = np.array([*map(nominal[at].index, table.nominal[at]), np.nan])
        X[:, [at]] = codes[np.nan_to_num(to_dense(X[:, [at]]), nan=-1).astype(int)]
    return replace(table, X=X)
