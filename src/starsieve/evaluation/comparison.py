"""The outcome of a comparison of methods over data sets."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from starsieve.evaluation.methods import Method
from starsieve.evaluation.ranks import RankTest

FAILED = -1.0  # below every real score


@dataclass(frozen=True)
class Cell:
    """One method on one data set: its scores, or the `error` that stopped it.

    `columns_kept` and `seconds` (of one core, the ranking included) are means over the folds.
    """

    data_set: str
    method: str
    n_columns: int
    accuracy: float | None = None
    balanced_accuracy: float | None = None
    columns_kept: float | None = None
    seconds: float | None = None
    error: str | None = None


@dataclass(frozen=True, eq=False)
class Comparison:
    """A cell for each data set and method, all from the same folds.

    Attributes
    ----------
    methods : dict of str to Method
        Each one's selector, cut-off and classifier.
    cells : list of Cell
    folds, repeats : int
    control : str, optional
        The method that the others are tested against.
    """

    methods: dict[str, Method]
    cells: list[Cell]
    folds: int
    repeats: int = 1
    control: str | None = None

    @property
    def data_sets(self) -> list[str]:
        return list(dict.fromkeys(cell.data_set for cell in self.cells))

    @property
    def failures(self) -> list[Cell]:
        return [cell for cell in self.cells if cell.error]

    @cached_property
    def test(self) -> RankTest | None:
        """The tests on balanced accuracy; None unless two methods have scores.

        A method ranks last where it failed. One that failed everywhere is left out, and so is a
        data set on which all did.
        """
        scores = {(c.data_set, c.method): c.balanced_accuracy for c in self.cells if not c.error}
        data_sets = list(dict.fromkeys(data_set for data_set, _ in scores))
        methods = [name for name in self.methods if any((d, name) in scores for d in data_sets)]
        if len(methods) < 2:
            return None
        table = [[scores.get((d, method), FAILED) for method in methods] for d in data_sets]
        return RankTest(methods, np.array(table))

    @property
    def tested_control(self) -> str | None:
        """The control, unless it has no scores to test against."""
        return self.control if self.test and self.control in self.test.methods else None

    def to_frame(self) -> pl.DataFrame:
        """A row a cell, with its method's selector, cut-off and classifier."""
        text = ("data_set", "method", "selector", "keep", "mass", "classifier")
        scores = ("accuracy", "balanced_accuracy", "columns_kept", "seconds")
        schema = (
            dict.fromkeys(text, pl.String)
            | dict.fromkeys(scores, pl.Float64)
            | {"n_columns": pl.Int64, "error": pl.String}
        )
        rows = []
        for cell in self.cells:
            method = self.methods[cell.method]
            rows.append(vars(cell) | vars(method) | (vars(method.cut) if method.cut else {}))
        return pl.DataFrame([{name: row.get(name) for name in schema} for row in rows], schema)

    def summary(self) -> pl.DataFrame:
        """A row a method, best first: its mean rank, and its means over the data sets."""
        ranks = dict(zip(self.test.methods, self.test.mean_ranks, strict=True)) if self.test else {}
        means = self.to_frame().group_by("method", maintain_order=True)
        return (
            means.agg(pl.col("accuracy", "balanced_accuracy", "columns_kept", "seconds").mean())
            .insert_column(1, pl.Series("mean_rank", map(ranks.get, self.methods), pl.Float64))
            .sort("mean_rank", nulls_last=True, maintain_order=True)
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "data_sets": self.data_sets,
            "methods": list(self.methods),
            "folds": self.folds,
            "repeats": self.repeats,
            "control": self.control,
            "cells": self.to_frame().to_dicts(),
            "caution": self.test.caution if self.test else "There is only one method to rank.",
            **(self.test.to_json(self.tested_control) if self.test else {}),
        }
