"""From the user's files to one labelled `Table`."""

import logging
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from starsieve.arrays import Matrix
from starsieve.errors import StarsieveError, some_of
from starsieve.files.delimited import read_grid
from starsieve.files.frames import FilePath, read_bytes, read_source, typed_frame
from starsieve.files.sources import walk
from starsieve.files.text import decode
from starsieve.tables import roles, transforms
from starsieve.tables.columns import LABEL_NAMES, find_column, plain, require_column
from starsieve.tables.formats import biom_refusal, detect_format
from starsieve.tables.formats.arff import read_arff
from starsieve.tables.formats.expression import (
    genes_in_rows,
    has_genes_in_rows,
    read_gct,
    with_genes_first,
)
from starsieve.tables.formats.geo import read_geo
from starsieve.tables.formats.h5ad import from_anndata, read_h5ad
from starsieve.tables.formats.in_memory import as_polars, is_frame
from starsieve.tables.formats.nips import read_nips
from starsieve.tables.formats.svmlight import read_svmlight
from starsieve.tables.formats.tenx import read_10x, side_files
from starsieve.tables.formats.untyped import UntypedTable, samples_in_rows
from starsieve.tables.formats.workbook import as_delimited, is_workbook
from starsieve.tables.labels import LabelFile
from starsieve.tables.matrices import is_sparse, with_zeros_written
from starsieve.tables.stacking import stack
from starsieve.tables.table import Table

log = logging.getLogger(__name__)

_COMPANION = re.compile(r"\.(cls|labels|param|md)(\.gz)?$|(^|/)readme[^/]*$", re.IGNORECASE)
_IN_MEMORY = "The data"


def read_table(
    path: Any,
    labels: Any = None,
    label_column: str | None = None,
    transform: str | None = None,
    require_labels: bool = False,
    *,
    sheet: str | None = None,
    layer: str | None = None,
    missing: float | None = None,
    allow_numbers: bool = False,
) -> Table:
    """Read a table in any supported format.

    Parameters
    ----------
    path : path, list of paths, data frame or AnnData
        The rows of several files are stacked. A pandas or Polars frame is read as its CSV file
        would be, with an index of text as the ids.
    labels : path, data frame, series, mapping or sequence, optional
        Matched by id, or else in row order.
    label_column : str, optional
        The column of `labels`, or else of the table, that holds the labels. By default it is the
        one named class or label; else an ARFF file's last attribute; else the labels are in the
        .cls or .labels file beside a GCT or NIPS 2003 file.
    transform : {"log2", "logcpm", "rank", "counts", "clr"}, optional
        See `transform`.
    require_labels : bool
        Whether it is an error to find none. Otherwise `y` is then None.
    sheet : str, optional
        That of a workbook; by default the first that holds anything.
    layer : str, optional
        A layer of AnnData, or "raw", in place of its matrix X.
    missing : float, optional
        A number that stands for a missing value, such as 0 or -999.
    allow_numbers : bool
        Whether required labels may be a measurement.

    Returns
    -------
    Table

    Examples
    --------
    >>> import polars as pl
    >>> frame = pl.DataFrame({"gene": ["TP53", "MAG", "T"], "s1": [5, 0, 2], "s2": [1, 7, 3]})
    >>> table = read_table(frame, labels={"s1": "ill", "s2": "well"})
    >>> table.feature_names, table.ids, table.y.tolist()
    (['TP53', 'MAG', 'T'], ['s1', 's2'], ['ill', 'well'])
    """
    in_memory = is_frame(path) or hasattr(path, "obs")
    files = {} if in_memory else _read_files(path, labels)
    names = [_IN_MEMORY] if in_memory else table_files(list(files))
    if not names:
        raise StarsieveError(f"{path}: no table is there. Name the file of values.")
    label_file = None if labels is None else LabelFile.of(labels)
    reader = _Reader(files, label_file, label_column, require_labels, sheet, layer)
    table = reader.adopt(path) if in_memory else stack({name: reader.read(name) for name in names})
    if label_file is not None:
        table = replace(table, y=label_file.labels(table.ids, label_column), label_levels=[])
    if missing is not None:
        table = _with_missing(table, missing)
    if not table.feature_names and require_labels:
        raise StarsieveError(
            f"{some_of(names, 2)}: no column holds numbers or categories, so there are no "
            "features. Turn free text into counts first, or check the file's separator."
        )
    if require_labels and table.y is not None and not allow_numbers:
        roles.check_classes(
            table.y, label_file.name if label_file else f"{some_of(names, 2)}, {table.label_name}"
        )
    return transforms.transform(table, transform)


def _with_missing(table: Table, number: float) -> Table:
    X: Matrix = table.X if number else with_zeros_written(table.X, "`missing=0`")
    if is_sparse(X):
        X = X.astype(float)
        X.data[(X.data == number) & table.is_numeric[X.indices]] = np.nan
        return replace(table, X=X)
    return replace(table, X=np.where((number == X) & table.is_numeric, np.nan, X))


def table_files(names: Sequence[str]) -> list[str]:
    """Those that hold tables, and are no notes, labels or lists that go with another."""
    lists = {side for name in names for sides in side_files(name) for side in sides}
    return [name for name in names if name not in lists and not _COMPANION.search(name)]


def _read_files(path: FilePath | Iterable[FilePath], labels: Any) -> dict[str, bytes]:
    inputs = list(path) if isinstance(path, Iterable) and not isinstance(path, str) else [path]
    if not all(isinstance(item, str | os.PathLike) for item in inputs):
        raise StarsieveError(
            f"Cannot read a table from a {type(path).__name__}. Give a path, a data frame or "
            "AnnData; or build a Table from an array."
        )
    files = {source.name: read_source(source) for source in walk([str(item) for item in inputs])}
    if not isinstance(labels, str | os.PathLike):
        return files
    own = Path(labels).resolve()
    return {name: data for name, data in files.items() if Path(name).resolve() != own} or files


@dataclass(frozen=True)
class _Reader:
    """Reads each file of one call, with the labels that it holds or has beside it."""

    files: dict[str, bytes]
    labels: LabelFile | None
    label_column: str | None
    require_labels: bool
    sheet: str | None
    layer: str | None

    def read(self, name: str) -> Table:
        data, last_attribute, beside = self.files[name], None, None
        stem, found = name.removesuffix(".gz").rpartition(".")[0], detect_format(name, data)
        self._check_options(name, found is None and is_workbook(data), found == "h5ad")
        if found is None and is_workbook(data):
            data = as_delimited(data, name, self.sheet)
            found = detect_format(name, data)
        match found:
            case "biom":
                raise biom_refusal(name)
            case "arff":
                table, last_attribute = read_arff(decode(data), name)
                names = roles.column_names(table)
                if (at := find_column(names, ["id"])) is not None and names[at] != last_attribute:
                    table = roles.with_ids(table, names[at])
            case "gct":
                table, beside = read_gct(decode(data), name), f"{stem}.cls"
            case "geo":
                table = read_geo(decode(data), name)
            case "svmlight":
                table = read_svmlight(decode(data), name)
            case "nips":
                param = self._companion(re.sub(r"_(train|valid|test)$", "", stem) + ".param")
                table, beside = read_nips(decode(data), name, decode(param)), f"{stem}.labels"
            case "h5ad":
                table = read_h5ad(data, name, self.layer)
            case "10x":
                table = read_10x(data, name, self._companion)
            case _ if (frame := typed_frame(data, name)) is not None:
                table = self._typed(UntypedTable.from_frame(frame, name))
            case _:
                table = self._typed(UntypedTable.from_grid(read_grid(decode(data), name), name))
        return self._finish(table, name, last_attribute, beside)

    def adopt(self, given: Any) -> Table:
        """A data frame or AnnData."""
        name = _IN_MEMORY
        self._check_options(name, False, not is_frame(given))
        if is_frame(given):
            return self._finish(
                self._typed(UntypedTable.from_frame(as_polars(given, name), name)), name
            )
        return self._finish(from_anndata(given, name, self.layer), name)

    def _check_options(self, name: str, has_sheets: bool, has_layers: bool) -> None:
        if self.sheet and not has_sheets:
            log.warning(f"{name}: this is no workbook, so `sheet=` does not apply to it.")
        if self.layer and not has_layers:
            log.warning(f"{name}: this is not AnnData, so `layer=` does not apply to it.")

    def _finish(
        self, table: Table, name: str, last_attribute: str | None = None, beside: str | None = None
    ) -> Table:
        table = self._find_labels(table, name, last_attribute, beside)
        if aside := [title for title in table.extras if plain(title) != "id"]:
            log.info("%s: not used as features: %s.", name, some_of(aside))
        return table

    def _typed(self, raw: UntypedTable) -> Table:
        text_columns = {*LABEL_NAMES, plain(self.label_column or "class")}
        if not raw.names:
            raise StarsieveError(f"{raw.file}: this table has no columns. Save it again.")
        if find_column(raw.names, text_columns) is None:
            turned = with_genes_first(raw, self._fit)
            if has_genes_in_rows(turned, self._fit):
                log.warning(
                    f"{raw.file}: read with a gene in each row and a sample in each column."
                )
                return genes_in_rows(turned)
        return samples_in_rows(raw, text_columns)

    def _fit(self, ids: Sequence[str]) -> float:
        """The share of these ids that the label file covers."""
        return 0.0 if self.labels is None else self.labels.coverage(ids, self.label_column)

    def _companion(self, name: str) -> bytes:
        if name in self.files:
            return self.files[name]
        return read_bytes(name) if Path(name).is_file() else b""

    def _find_labels(
        self, table: Table, name: str, last_attribute: str | None, beside: str | None
    ) -> Table:
        names = roles.column_names(table)
        at = find_column(names, LABEL_NAMES)
        if self.labels is not None:  # the table's own labels would give the answer away
            for own in (at, find_column(names, [plain(self.label_column or "class")])):
                table = table if own is None else roles.as_no_feature(table, names[own])
            return table
        if self.label_column is not None:
            return roles.with_label(table, names[require_column(names, self.label_column, name)])
        last_is_nominal = table.feature_names[-1:] == [last_attribute]
        last_is_nominal &= len(table.feature_names) - 1 in table.nominal
        # Among the counted words of a text collection, "class" is just another one.
        is_word = at is not None and last_is_nominal and _is_count(table, names[at])
        if at is not None and not is_word:
            return roles.with_label(table, names[at])
        if last_attribute is not None and (last_is_nominal or self.require_labels):
            log.info("%s: the labels are its last attribute, %s.", name, last_attribute)
            return roles.with_label(table, last_attribute)
        if beside is not None and (data := self._companion(beside)):
            return replace(table, y=LabelFile(beside, data).labels(table.ids))
        if self.require_labels:
            nominal = [table.feature_names[at] for at in table.nominal]
            choices = some_of([*table.extras, *nominal, *table.feature_names[-1:]], 12)
            raise StarsieveError(
                f"{name}: no column is named class or label. Name the column of labels with "
                f"`label_column=` (such as {choices}), or give them with `labels=`."
            )
        return table


def _is_count(table: Table, name: str) -> bool:
    is_numeric = name not in table.extras and table.feature_names.index(name) not in table.nominal
    return is_numeric and is_sparse(table.X)
