"""CART's surrogates: splits of other columns that stand in where a split's own is missing."""

import numpy as np

from starsieve.arrays import Floats, Integers
from starsieve.predictors.tree import UNKNOWN, Cases, Columns, Node, Question
from starsieve.trees.export import question
from starsieve.trees.grower import split_every_column
from starsieve.trees.ranks import Ranks
from starsieve.trees.records import ERRORS, Rules


def find_surrogates(
    node: Node, ranks: Ranks, columns: Columns, cases: Cases, most: int
) -> list[tuple[Question, float]]:
    """The best stand-ins for a binary split, each with its association.

    That is the share it saves of the errors made by sending every row down the larger branch.
    """
    split = node.questions[0]
    sides = split.answer(columns(split.column)[cases[0]])
    rows, weights, sides = (array[sides != UNKNOWN] for array in (*cases, sides))
    smaller_branch = np.bincount(sides, weights, 2).min()
    if most == 0 or smaller_branch == 0:
        return []

    # A surrogate is the stump that best predicts the side.
    side_of_row = np.zeros(len(columns(split.column)), np.uint32)
    side_of_row[rows] = sides
    stumps = split_every_column(
        ranks, side_of_row, rows, weights, np.ones(2), Rules(ERRORS, float(weights.min()))
    )
    association = stumps.gain / smaller_branch
    association[split.column] = 0
    best = [at for at in np.argsort(-association, kind="stable")[:most] if association[at] > 1e-9]
    thresholds = stumps.thresholds(ranks)
    found = (question(stumps, at, thresholds[at], ranks) for at in best)
    return [
        (_oriented(each, columns(each.column)[rows], sides, weights), association[each.column])
        for each in found
    ]


def _oriented(stump: Question, cells: Floats, sides: Integers, weights: Floats) -> Question:
    answers = stump.answer(cells)
    if weights @ (answers == sides) >= weights @ (answers == 1 - sides):
        return stump
    return stump._replace(branches=np.where(stump.branches == UNKNOWN, UNKNOWN, 1 - stump.branches))
