"""Find columns by name, and read their cells as ids or labels."""

import logging
import re
import unicodedata
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

import numpy as np
import polars as pl

from starsieve.arrays import Array
from starsieve.errors import StarsieveError, some_of

log = logging.getLogger(__name__)

LABEL_NAMES = ("class", "label")
ID_NAMES = (
    *("id", "starid", "sourceid", "objectid", "objid", "oid", "sampleid", "samplename", "rowid"),
    *("patientid", "subjectid", "instanceid", "sample", "star", "name", "rownames", "unnamed0"),
    "indexlevel0",
)
_GENE_TITLE = re.compile(
    r"(ens(embl)?|entrez|hgnc)?(gene|probe|probeset|transcript|symbol|feature|protein|mirna)s?"
    r"(id|name|symbol)?|idref|ensembl(id)?|entrezid|hugosymbol|(otu|asv)s?(id)?"
)
_PUNCTUATION = re.compile(r"[\W_]")
_NO_LABEL = ["?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"]


def plain(name: str) -> str:
    """A name without letter case, blanks and punctuation: `Sample ID` is `sampleid`."""
    return (name if name.isalnum() else _PUNCTUATION.sub("", name)).casefold()


def names_genes(title: str) -> bool:
    """Whether a column with this title lists genes, probes or taxa."""
    return _GENE_TITLE.fullmatch(plain(title)) is not None


def find_column(names: Sequence[str], wanted: Iterable[str]) -> int | None:
    """The place of the first of `wanted` that is among `names`, however it is spelled."""
    places: dict[str, int] = {}
    for at, name in enumerate(names):
        places.setdefault(plain(name), at)
    return next((places[name] for name in wanted if name in places), None)


def require_column(names: Sequence[str], wanted: str, file: str) -> int:
    at = names.index(wanted) if wanted in names else find_column(names, [plain(wanted)])
    if at is None:
        raise no_such_column(names, wanted, file)
    return at


def no_such_column(names: Sequence[str], wanted: str, place: str) -> StarsieveError:
    close = get_close_matches(wanted, names[:20_000], 1)
    remedy = f"Did you mean {close[0]}?" if close else f"It has {some_of(names, 20)}."
    return StarsieveError(f"{place}: there is no column {wanted}. {remedy}")


def as_text(cells: pl.Series) -> Array:
    """Cells of any type as text, "" where empty. A stored 3.0 is "3"."""
    text = cells.alias("").fill_nan(None) if cells.dtype.is_float() else cells.alias("")
    text = text.cast(pl.String).fill_null("")
    if cells.dtype.is_float():
        text = text.str.strip_suffix(".0")
    return text.to_numpy().astype(str)


def as_extra(cells: pl.Series) -> Array:
    """A column for `Table.extras`: numbers, dates, or text with None where a cell is missing."""
    if cells.dtype.is_numeric():
        return cells.to_numpy()
    if cells.dtype in (pl.Date, pl.Datetime):
        return cells.to_numpy().astype("datetime64[ms]")
    return cells.cast(pl.String).to_numpy()


def as_series(name: str, extra: Array) -> pl.Series:
    """Undo `as_extra`."""
    if extra.dtype.kind in "OU":
        return pl.Series(name, extra.tolist(), pl.String, strict=False)
    return pl.Series(name, extra, nan_to_null=True)


def level_names(codes: Array, levels: Sequence[str]) -> pl.Series:
    """The cells of a nominal column as text."""
    positions = pl.Series(np.asarray(codes, float), nan_to_null=True).cast(pl.UInt32)
    return pl.Series([*levels, None], dtype=pl.String).gather(positions)


def row_numbers(n_rows: int) -> list[str]:
    """The ids of rows that have none."""
    return [str(row) for row in range(1, n_rows + 1)]


def as_labels(cells: pl.Series) -> Array:
    """Like `as_text`, and "" for the spellings of a missing value that cannot name a class."""
    text = pl.Series(as_text(cells)).str.normalize("NFC").str.replace_all("\xa0", " ")
    return text.replace(_NO_LABEL, "").to_numpy().astype(str)


def warn_of_lookalikes(names: Sequence[str], place: str, shortest: int = 1) -> None:
    """Point out categories that differ by little more than letter case. They may be meant."""
    seen: dict[str, str] = {}
    for name in names:
        first = seen.setdefault(unicodedata.normalize("NFKC", name).casefold().strip(" ."), name)
        if first != name and len(name) >= shortest:
            log.warning(f"{place}: {first!r} and {name!r} count as different.")
            return


def number_text(values: Array) -> pl.Series:
    """The shortest text that reads back as each number; null for NaN."""
    return pl.Series(values, nan_to_null=True).cast(pl.String).str.strip_suffix(".0")
