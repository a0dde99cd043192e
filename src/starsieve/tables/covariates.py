"""Covariates, such as batch, sex and age, as the columns of a linear model."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from starsieve.arrays import Array, Floats
from starsieve.errors import StarsieveError, some_of
from starsieve.tables.facts import as_words
from starsieve.tables.study_design import is_batch, is_patient


@dataclass(frozen=True, eq=False)
class Covariates:
    """A number gives one column and a category one for each of its `levels`, less `centres`."""

    names: list[str]
    levels: list[list[str]]  # empty for a number
    centres: Floats

    @classmethod
    def of(cls, facts: Mapping[str, Array]) -> Self:
        levels = [levels_of(name, cells) for name, cells in facts.items()]
        return cls(list(facts), levels, _coded(list(facts.values()), levels).mean(axis=0))

    def columns(self, facts: Mapping[str, Array]) -> Floats:
        """A missing value, or a level that was not seen, counts as the mean."""
        coded = _coded([facts[name] for name in self.names], self.levels)
        return np.nan_to_num(coded - self.centres)


def levels_of(name: str, cells: Array) -> list[str]:
    """Empty for a number. Batches and patients are categories even where they are numbered."""
    is_numbered = is_batch(name) or is_patient(name)
    if cells.dtype.kind == "f" and not (is_numbered and (cells % 1 == 0).all()):
        return []
    return np.unique(as_words(cells)).tolist()


def _coded(facts: list[Array], levels: list[list[str]]) -> Floats:
    columns = []
    for cells, known in zip(facts, levels, strict=True):
        if known:
            hits = as_words(cells)[:, None] == np.array(known)
            columns.append(np.where(hits.any(axis=1, keepdims=True), hits, np.nan))
        else:
            columns.append(cells if cells.dtype.kind == "f" else np.full(len(cells), np.nan))
    return np.column_stack(columns)


def outcome_columns(y: Array) -> Floats:
    """A measurement as one column, and classes as a column each."""
    return y[:, None] if y.dtype.kind == "f" else (y[:, None] == np.unique(y)).astype(float)


def span(columns: Floats) -> Floats:
    """Orthonormal columns that span the same space."""
    lengths = np.linalg.norm(columns, axis=0)
    directions, strengths, _ = np.linalg.svd(columns / np.where(lengths > 0, lengths, 1), False)
    return directions[:, strengths > 1e-9]


def check_apart(facts: Mapping[str, Array], y: Array) -> None:
    """Refuse covariates that leave no way to compare some of the classes."""
    outcome = outcome_columns(y)

    def hides_outcome(names: list[str]) -> bool:
        columns = Covariates.of({name: facts[name] for name in names}).columns(facts)
        parts = [columns, outcome - outcome.mean(axis=0)]
        return span(np.hstack(parts)).shape[1] < sum(span(part).shape[1] for part in parts)

    if facts and hides_outcome(list(facts)):
        alone = [name for name in facts if hides_outcome([name])]
        what = "outcome" if y.dtype.kind == "f" else "class"
        raise StarsieveError(
            f"The {what} cannot be told apart from {some_of(alone or facts)}: the two are "
            f"confounded, since the {what} does not vary enough among samples that are alike in "
            "that. No analysis can part them. Leave out that `covariates=` only if it does not "
            "act on the values."
        )
