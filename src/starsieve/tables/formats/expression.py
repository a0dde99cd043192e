"""Expression matrices, which have a gene in each row: plain tables and GCT."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from starsieve.arrays import Array, Floats
from starsieve.errors import StarsieveError
from starsieve.files.cells import unique_names
from starsieve.files.delimited import read_grid, split_lines
from starsieve.tables.columns import (
    ID_NAMES,
    LABEL_NAMES,
    as_extra,
    as_text,
    find_column,
    names_genes,
    plain,
)
from starsieve.tables.formats.thousands import grouped_counts
from starsieve.tables.formats.untyped import BEYOND_LIMIT, UntypedTable
from starsieve.tables.table import Table

# The share of a list of ids that the user's label file covers.
LabelsFit = Callable[[Sequence[str]], float]

_GENE_ID = r"^(ENS[A-Z]*[GT]\d{6}|ILMN_\d|cg\d{8}|[NX][MR]_\d{5}|A_\d+_P\d|AFFX-)|_at$"
_ANNOTATIONS = re.compile(
    r"description|chr|chrom(osome)?|start|end|strand|(gene)?length|gweight|entrez(gene)?(id)?"
)


def with_genes_first(raw: UntypedTable, labels_fit: LabelsFit) -> UntypedTable:
    """If the first column is a sample and a later one names the genes, move that to the front."""
    n_rows, title = len(raw.numbers), plain(raw.names[0])
    is_text = 2 * raw.is_text.sum(axis=0) > n_rows
    if is_text[0] or names_genes(title) or title in (*ID_NAMES, "column1"):
        return raw
    samples = [name for name, text in zip(raw.names, is_text, strict=True) if not text]
    is_sample = (
        labels_fit(samples) * len(samples) > labels_fit(samples[1:]) * len(samples[1:]) + 0.5
    )
    texts = np.flatnonzero(is_text)[:10].tolist()
    named = [at for at in texts if names_genes(raw.names[at]) or _has_gene_ids(raw, at)]
    if named or (is_sample and texts):
        return raw.with_first((named or texts)[0])
    return (
        raw.with_numbered_rows()
        if is_sample and not labels_fit(as_text(raw.column(0)).tolist())
        else raw
    )


def _has_gene_ids(raw: UntypedTable, at: int) -> bool:
    cells = raw.column(at).cast(pl.String)
    return 2 * cells.str.contains(_GENE_ID).sum() > len(cells)


def has_genes_in_rows(raw: UntypedTable, labels_fit: LabelsFit) -> bool:
    n_rows, width = raw.numbers.shape
    if width < 3 or n_rows == 0 or find_column(raw.names, LABEL_NAMES) is not None:
        return False
    samples = [raw.names[at] for at in _sample_columns(raw, slice(None))]
    row_names = raw.column(0).alias("").cast(pl.String)
    by_column, by_row = labels_fit(samples), labels_fit(as_text(row_names).tolist())
    if by_column != by_row:
        return by_column > by_row
    if row_names.head(3).str.to_lowercase().is_in(LABEL_NAMES).any():
        return True
    if 2 * len(samples) < width - 6 or len(samples) < 2:
        return False
    title = plain(raw.names[0])
    if 2 * row_names.n_unique() > n_rows and names_genes(title):
        return True
    if _has_gene_ids(raw, 0):
        return True
    is_long = n_rows >= max(1000, 10 * width) and len(samples) == width - 1
    return is_long and title == "column1" and bool(2 * raw.is_text[:, 0].sum() > n_rows)


def genes_in_rows(raw: UntypedTable, n_annotations: int | None = None, n_facts: int = 0) -> Table:
    """Turn the raw over. Its first column names the genes, and its header the samples.

    `n_annotations` columns after the first describe the genes, and the first `n_facts` rows
    describe the samples. Without them, columns of text and a row named class or label are found.
    """
    genes = as_text(raw.column(0))
    is_fact = np.isin(np.char.lower(genes), LABEL_NAMES) | (np.arange(len(genes)) < n_facts)
    is_gene = ~is_fact & ~np.char.startswith(genes, "__")  # HTSeq ends with __no_feature and more
    if n_annotations is None:
        samples = _sample_columns(raw, is_gene)
        _check_header_is_aligned(raw)
    else:
        samples = list(range(1 + n_annotations, len(raw.names)))
    slips = np.argwhere(raw.is_text[:, samples] & is_gene[:, None])
    if len(slips):
        row, at = int(slips[0, 0]), samples[slips[0, 1]]
        line = row + 1 if raw.line_numbers is None else raw.line_numbers[row]
        raise StarsieveError(
            f"{raw.file}, line {line:,}: the sample {raw.names[at]} holds "
            f"{raw.column(at)[row][:60]!r}, which is no number. Correct it or leave it empty."
        )
    facts = {
        str(genes[row]): as_extra(pl.Series([raw.column(at)[row] for at in samples], strict=False))
        for row in np.flatnonzero(is_fact).tolist()
    }
    X = np.ascontiguousarray(_values(raw, is_gene, samples).T)
    names = unique_names([gene or "unnamed" for gene in genes[is_gene].tolist()], raw.file)
    return Table(X, names, [raw.names[at] for at in samples], extras=facts)


def _values(raw: UntypedTable, genes: Array, samples: list[int]) -> Floats:
    """All samples measure one thing, so any of them shows how the others' numbers are written."""
    values = raw.numbers[genes][:, samples]
    sizes = np.abs(values[np.isfinite(values)])
    if raw.line_numbers is None or not ((sizes < 1000).all() and (sizes % 1).any()):
        return values
    cells = pl.concat([raw.column(at).filter(genes).alias("") for at in samples])
    if (counts := grouped_counts(cells, 1, raw.file)) is None:
        return values
    return np.fmax(counts.reshape(len(samples), -1).T, values)


def _sample_columns(raw: UntypedTable, rows: Array | slice) -> list[int]:
    is_text = raw.is_text[rows]
    mostly_numbers = 4 * is_text.sum(axis=0) <= len(is_text)
    for at in np.flatnonzero(~mostly_numbers & ~is_text.all(axis=0)).tolist():
        words = raw.column(at).filter(raw.is_text[:, at]).cast(pl.String)
        mostly_numbers[at] = words.str.contains(BEYOND_LIMIT).all()
    return [
        at
        for at in np.flatnonzero(mostly_numbers).tolist()
        if at and not (_ANNOTATIONS.fullmatch(plain(raw.names[at])) or names_genes(raw.names[at]))
    ]


def _check_header_is_aligned(raw: UntypedTable) -> None:
    first, second, last = (re.sub(r"\d+", "", raw.names[at]) for at in (0, 1, -1))
    if first == second and names_genes(last) and not raw.is_text[:, -1].any():
        raise StarsieveError(
            f"{raw.file}: the header ends with {raw.names[-1]}, but the genes' names are in the "
            f"first column, under {raw.names[0]}. Put each name above its own column."
        )


def read_gct(text: str, name: str) -> Table:
    """GCT 1.2 and 1.3. Line 2 counts genes and samples, and in 1.3 what describes each."""
    lines = split_lines(text, name)
    top = [at for at, line in enumerate(lines[:20]) if line.strip()][:2]
    version = lines[top[0]].strip('#" \t,;')
    if version not in ("1.2", "1.3"):
        raise StarsieveError(f"{name}: GCT {version[:20]} is not supported. Use 1.2 or 1.3.")
    counts = [int(count) for count in re.findall(r"\d{1,12}", lines[top[-1]])]
    if len(top) < 2 or len(counts) != (2 if version == "1.2" else 4):
        raise StarsieveError(f"{name}, line 2: write the numbers of genes and samples here.")
    n_genes, n_samples, n_annotations, n_facts = [*counts, 1, 0][:4]
    raw = table_between(lines, top[1] + 1, len(lines), name)
    found = len(raw.numbers) - n_facts, len(raw.names) - 1 - n_annotations
    if found != (n_genes, n_samples):
        raise StarsieveError(
            f"{name}: line 2 promises {n_genes:,} genes and {n_samples:,} samples, but the file "
            f"has {found[0]:,} and {found[1]:,}. Check that it is whole, or correct line 2."
        )
    return genes_in_rows(raw, n_annotations, n_facts)


def table_between(lines: list[str], start: int, stop: int, name: str) -> UntypedTable:
    text = "\n" * start + "\n".join(lines[start:stop])  # empty lines keep the line numbers true
    return UntypedTable.from_grid(read_grid(text, name, is_header=lambda cells: True), name)
