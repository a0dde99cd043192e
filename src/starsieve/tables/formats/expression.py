"""Expression matrices, which have a gene in each row: plain tables, GCT and GEO series matrices."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from starsieve.arrays import Array
from starsieve.errors import StarsieveError
from starsieve.files.cells import unique_names
from starsieve.files.delimited import read_grid, split_lines
from starsieve.files.layout import split_line
from starsieve.tables.columns import LABEL_NAMES, as_extra, as_text, find_column, plain
from starsieve.tables.formats.sheet import Sheet
from starsieve.tables.table import Table

_GENE_TITLE = re.compile(
    r"(ens(embl)?|entrez|hgnc)?(gene|probe|probeset|transcript|symbol|feature|protein|mirna)s?"
    r"(id|name|symbol)?|idref|ensembl(id)?|entrezid|hugosymbol"
)
_GENE_ID = r"^(ENS[A-Z]*[GT]\d{6}|ILMN_\d|cg\d{8}|[NX][MR]_\d{5}|A_\d+_P\d|AFFX-)|_at$"
_ANNOTATIONS = re.compile(
    r"description|chr|chrom(osome)?|start|end|strand|(gene)?length|gweight|entrez(gene)?(id)?"
)


def has_genes_in_rows(sheet: Sheet, labels_fit: Callable[[Sequence[str]], float]) -> bool:
    """`labels_fit` gives the share of a list of ids that the user's label file covers."""
    n_rows, width = sheet.numbers.shape
    if width < 3 or n_rows == 0 or find_column(sheet.names, LABEL_NAMES) is not None:
        return False
    samples = [sheet.names[at] for at in _sample_columns(sheet, slice(None))]
    row_names = sheet.column(0).alias("").cast(pl.String)
    by_column, by_row = labels_fit(samples), labels_fit(as_text(row_names).tolist())
    if by_column != by_row:
        return by_column > by_row
    if row_names.head(3).str.to_lowercase().is_in(LABEL_NAMES).any():
        return True
    if 2 * len(samples) < width - 6 or len(samples) < 2:
        return False
    title = plain(sheet.names[0])
    if 2 * row_names.n_unique() > n_rows and _GENE_TITLE.fullmatch(title):
        return True
    if 2 * row_names.str.contains(_GENE_ID).sum() > n_rows:
        return True
    is_long = n_rows >= max(1000, 10 * width) and len(samples) == width - 1
    return is_long and title == "column1" and bool(2 * sheet.is_text[:, 0].sum() > n_rows)


def genes_in_rows(sheet: Sheet, n_annotations: int | None = None, n_facts: int = 0) -> Table:
    """Turn the sheet over. Its first column names the genes, and its header the samples.

    `n_annotations` columns after the first describe the genes, and the first `n_facts` rows
    describe the samples. Without them, columns of text and a row named class or label are found.
    """
    genes = as_text(sheet.column(0))
    is_fact = np.isin(np.char.lower(genes), LABEL_NAMES) | (np.arange(len(genes)) < n_facts)
    is_gene = ~is_fact & ~np.char.startswith(genes, "__")  # HTSeq ends with __no_feature and more
    if n_annotations is None:
        samples = _sample_columns(sheet, is_gene)
    else:
        samples = list(range(1 + n_annotations, len(sheet.names)))
    slips = np.argwhere(sheet.is_text[:, samples] & is_gene[:, None])
    if len(slips):
        row, at = int(slips[0, 0]), samples[slips[0, 1]]
        line = row + 1 if sheet.line_numbers is None else sheet.line_numbers[row]
        raise StarsieveError(
            f"{sheet.file}, line {line:,}: the sample {sheet.names[at]} holds "
            f"{sheet.column(at)[row][:60]!r}, which is no number. Correct it or leave it empty."
        )
    facts = {
        str(genes[row]): as_extra(
            pl.Series([sheet.column(at)[row] for at in samples], strict=False)
        )
        for row in np.flatnonzero(is_fact).tolist()
    }
    X = np.ascontiguousarray(sheet.numbers[is_gene][:, samples].T)
    names = unique_names([gene or "unnamed" for gene in genes[is_gene].tolist()], sheet.file)
    return Table(X, names, [sheet.names[at] for at in samples], extras=facts)


def _sample_columns(sheet: Sheet, rows: Array | slice) -> list[int]:
    is_text = sheet.is_text[rows]
    mostly_numbers = 4 * is_text.sum(axis=0) <= len(is_text)
    return [
        at
        for at in np.flatnonzero(mostly_numbers).tolist()
        if at and not _ANNOTATIONS.fullmatch(plain(sheet.names[at]))
    ]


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
    sheet = _sheet_from(lines, top[1] + 1, len(lines), name)
    found = len(sheet.numbers) - n_facts, len(sheet.names) - 1 - n_annotations
    if found != (n_genes, n_samples):
        raise StarsieveError(
            f"{name}: line 2 promises {n_genes:,} genes and {n_samples:,} samples, but the file "
            f"has {found[0]:,} and {found[1]:,}. Check that it is whole, or correct line 2."
        )
    return genes_in_rows(sheet, n_annotations, n_facts)


def read_geo(text: str, name: str) -> Table:
    """A series matrix. Each characteristic, such as `tissue: liver`, becomes an extra column."""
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
    table = genes_in_rows(_sheet_from(lines, marks[0] + 1, marks[1], name), n_annotations=0)
    return replace(table, extras=_sample_facts(lines[: marks[0]], len(table)))


def _sheet_from(lines: list[str], start: int, stop: int, name: str) -> Sheet:
    text = "\n" * start + "\n".join(lines[start:stop])  # empty lines keep the line numbers true
    return Sheet.from_grid(read_grid(text, name, is_header=lambda cells: True), name)


def _sample_facts(lines: list[str], n_samples: int) -> dict[str, Array]:
    facts: dict[str, Array] = {}
    for line in lines:
        key, *cells = split_line(line, "\t") or [""]
        title = key.removeprefix("!Sample_").removesuffix("_ch1")
        if not title.startswith("characteristics") and title not in ("title", "source_name"):
            continue
        # A line may hold different characteristics for different samples.
        for sample, cell in enumerate(cells[:n_samples]):
            fact, colon, value = cell.partition(":")
            if not (colon and title.startswith("characteristics")):
                fact, value = title, cell
            if value.strip():
                facts.setdefault(fact.strip(), np.full(n_samples, None))[sample] = value.strip()
    return facts
