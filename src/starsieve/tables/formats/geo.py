"""GEO series matrices."""

import logging
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from starsieve.arrays import Array
from starsieve.errors import StarsieveError
from starsieve.files.delimited import split_lines
from starsieve.files.layout import split_line
from starsieve.tables.formats.expression import genes_in_rows, table_between
from starsieve.tables.table import Table

log = logging.getLogger(__name__)

_KEY = re.compile(
    r"!Sample_(characteristics|title|source_name|platform_id|submission_date)(_ch\d+)?"
)
_ONLY_IF_VARYING = ("platform_id", "submission_date")


def read_geo(text: str, name: str) -> Table:
    """Each characteristic, such as `tissue: liver`, becomes an extra column."""
    lines = split_lines(text, name)
    marks = [at for at, line in enumerate(lines) if "!series_matrix_table_" in line[:24].lower()]
    if len(marks) != 2:
        raise StarsieveError(
            f"{name}: the table between !series_matrix_table_begin and _end is missing or cut "
            "off. Download the series matrix file again."
        )
    if marks[1] - marks[0] <= 2:
        raise StarsieveError(
            f"{name}: this series matrix holds no values, as is usual for sequencing. "
            "Use the table of counts among the series' supplementary files."
        )
    table = genes_in_rows(table_between(lines, marks[0] + 1, marks[1], name), n_annotations=0)
    return replace(table, extras=_sample_facts(lines[: marks[0]], len(table), name))


def _sample_facts(lines: list[str], n_samples: int, file: str) -> dict[str, Array]:
    """A second `treatment:` of a sample is treatment_2, and one of channel 2 treatment_ch2."""
    facts: dict[str, Array] = {}
    seen: Counter[tuple[str, int]] = Counter()
    for key, cells in _sample_lines(lines, n_samples, file):
        kind, channel = key[1], "" if key[2] in (None, "_ch1") else key[2]
        if kind in _ONLY_IF_VARYING and len(set(cells)) == 1:
            continue
        # A line may hold different characteristics for different samples.
        for sample, cell in enumerate(cells):
            fact, colon, value = cell.partition(":")
            if not (colon and kind == "characteristics"):
                fact, value = kind, cell
            if not cell:
                continue
            fact = fact.strip() + channel
            seen[fact, sample] += 1
            fact += f"_{seen[fact, sample]}" if seen[fact, sample] > 1 else ""
            if value.strip():
                facts.setdefault(fact, np.full(n_samples, None))[sample] = value.strip()
    return facts


def _sample_lines(
    lines: list[str], n_samples: int, file: str
) -> Iterator[tuple[re.Match[str], list[str]]]:
    """Every entry starts with "!", so any other line continues one that a line break cut."""
    for entry in re.split(r'\n(?="?!)', "\n".join(lines)):
        line = entry.strip("\n").replace("\n", " ")
        title, *cells = split_line(line, "\t") or [""]
        if not (key := _KEY.fullmatch(title)):
            continue
        if len(cells) < n_samples:  # a quote inside a field has swallowed its neighbours
            cells = [cell.strip().strip('"') for cell in line.split("\t")[1:]]
        if any(cells[n_samples:]):
            log.warning(f"{file}: a line {title} has more fields than samples, and is left out.")
        else:
            yield key, cells[:n_samples]
