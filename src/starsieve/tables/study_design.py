"""Warnings about how a study's samples were collected: confounded batches, repeated patients."""

import logging
import re
from collections.abc import Mapping

import numpy as np
import polars as pl

from starsieve.arrays import Array, Integers, Mask
from starsieve.errors import StarsieveError
from starsieve.tables.columns import as_labels, as_series, plain
from starsieve.tables.roles import column_cells
from starsieve.tables.table import Table

log = logging.getLogger(__name__)

DECIDES = 0.85  # the balanced accuracy at which a column nearly gives the class away
MOST_STRATA = 10  # more groups than this are patients, whatever their name
_NUMBER = r"(id|no|nr|num|number|code|name|barcode)?"
_PATIENT = re.compile(
    rf"(patient|subject|individual|donor|participant|person|animal|mouse|pair|cellline){_NUMBER}"
    r"|caseid"
)
_TECHNICAL = re.compile(
    r"\w*(batch|platform|\wkit|(scan|run|submission|processing|extraction|sequencing)date)\w*|"
    r"(seq|sequencing|library|lib|extraction|dna|rna|pcr|study)?"
    r"(plate|lane|run|flowcell|chip|slide|site|cent(er|re)|lab|instrument|operator|prep|pool"
    rf"|lot|cohort|study|block){_NUMBER}"
)
_DESCRIPTIONS = ("title", "sourcename")  # GEO's free text, which often spells out the class


def is_batch(name: str) -> bool:
    return _TECHNICAL.fullmatch(plain(name)) is not None


def is_patient(name: str) -> bool:
    return _PATIENT.fullmatch(plain(name)) is not None


def own_facts(table: Table) -> dict[str, Array]:
    """As text, the table's columns that describe a sample and do not measure it."""
    telling = [
        name
        for name in table.feature_names
        if _PATIENT.fullmatch(word := plain(name)) or _TECHNICAL.fullmatch(word)
    ]
    facts = {name: as_labels(as_series(name, cells)) for name, cells in table.extras.items()}
    return facts | {name: as_labels(column_cells(table, name)) for name in telling}


def warn_of_design(facts: Mapping[str, Array], labels: Array, grouped: bool) -> None:
    """Look through columns of text, "" where missing, for the two faults that spoil a result."""
    for name, cells in facts.items():
        known = (cells != "") & (labels != "")
        levels, codes, sizes = np.unique(cells[known], return_inverse=True, return_counts=True)
        if not 1 < len(levels) < len(codes) or plain(name) in _DESCRIPTIONS:
            continue
        if _looks_like_patients(name, levels, sizes):
            if not grouped:
                log.warning(
                    f"The column {name} looks like a patient: {len(codes):,} rows share "
                    f"{len(levels):,} values. If so, add `groups={name}`. Without it, a patient's "
                    "samples count as independent, and scores and p-values mislead."
                )
        elif 3 * len(levels) <= len(codes) and not set(levels) <= set(labels):
            _warn_if_confounded(name, codes, labels[known])


def _looks_like_patients(name: str, levels: Array, sizes: Integers) -> bool:
    """By its name or, failing that, by many codes such as P07 that each stand for a few rows."""
    if is_patient(name):
        return len(levels) > 2
    are_codes = pl.Series(levels).str.contains(r"^[A-Za-z][\w.-]*\d\w*$").all()
    are_few_each = len(levels) >= 4 and sizes.mean() <= 6 and 2 * (sizes > 1).sum() >= len(sizes)
    return bool(are_codes and are_few_each) and not is_batch(name)


def _warn_if_confounded(name: str, levels: Integers, labels: Array) -> None:
    classes, sizes = np.unique(labels, return_counts=True)
    scores = {
        str(label): _held_out_accuracy(levels, labels == label)
        for label, size in zip(classes, sizes, strict=True)
        if 3 <= size <= len(labels) - 3
    }
    best = max(scores, key=scores.__getitem__, default=None)
    if best is not None and scores[best] >= DECIDES:
        log.warning(
            f"The column {name} nearly decides the class: by itself it tells {best} from the rest "
            f"with a balanced accuracy of {scores[best]:.2f}. If it is a batch or a platform, the "
            "two are confounded, and the chosen columns may measure it and not the class."
            f" If some of its values hold every class, add `covariates={name}`."
        )
    elif len(classes) > 1:
        _warn_if_leaning(name, levels, labels)


def _warn_if_leaning(name: str, levels: Integers, labels: Array) -> None:
    """By Cramér's V. A batch misleads even if it leans by chance; others must be beyond chance."""
    from scipy.special import chdtrc

    classes = np.unique(labels, return_inverse=True)[1]
    counts = np.zeros((levels.max() + 1, classes.max() + 1))
    np.add.at(counts, (levels, classes), 1)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / len(labels)
    statistic = ((counts - expected) ** 2 / expected).sum()
    strength = np.sqrt(statistic / len(labels) / (min(counts.shape) - 1))
    p_value = chdtrc(levels.max() * classes.max(), statistic)
    if is_batch(name):
        leans = strength >= 0.3 or (strength >= 0.1 and p_value < 0.01)
    else:
        leans = strength >= 0.3 and p_value < 0.02
    if leans:
        log.warning(
            f"The column {name} leans on the class (Cramér's V is {strength:.2f}), so what it does "
            f"to the values passes for the class's doing. Add `covariates={name}`."
        )


def check_groups(name: str, groups: Array) -> None:
    """The tests average a group's rows, which is wrong for a few large ones such as the sexes."""
    n_groups, n_rows = len(np.unique(groups)), len(groups)
    if is_patient(name) or n_groups > MOST_STRATA or n_rows < 5 * n_groups:
        return
    trouble = (
        f"`groups=` is for patients, whose rows are averaged, and it would make {n_groups} of "
        f"these {n_rows:,} rows. For sex, site or batch, use `covariates={name}` instead."
    )
    if n_groups < 4 or is_batch(name):
        raise StarsieveError(trouble)
    log.warning(trouble)


def _held_out_accuracy(levels: Integers, members: Mask) -> float:
    """Give each row the side that the other rows of its level favour."""
    inside, outside = (np.bincount(levels, side)[levels] - side for side in (members, ~members))
    leaning = inside / (members.sum() - members) - outside / ((~members).sum() - ~members)
    return float((leaning[members] > 0).mean() + (leaning[~members] < 0).mean()) / 2
