"""From the user's files to one labelled `Table`."""

import logging
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from starsieve.errors import StarsieveError, some_of
from starsieve.files.delimited import read_grid
from starsieve.files.frames import FilePath, read_bytes, read_source, typed_frame
from starsieve.files.sources import walk
from starsieve.files.text import decode
from starsieve.tables import roles, transforms
from starsieve.tables.columns import LABEL_NAMES, find_column, plain, require_column
from starsieve.tables.formats import detect_format
from starsieve.tables.formats.arff import read_arff
from starsieve.tables.formats.expression import genes_in_rows, has_genes_in_rows, read_gct, read_geo
from starsieve.tables.formats.nips import read_nips
from starsieve.tables.formats.sheet import Sheet, samples_in_rows
from starsieve.tables.formats.svmlight import read_svmlight
from starsieve.tables.labels import LabelFile
from starsieve.tables.matrices import is_sparse
from starsieve.tables.stacking import stack
from starsieve.tables.table import Table

log = logging.getLogger(__name__)

COMPANION = re.compile(r"\.(cls|labels|param|md)(\.gz)?$|(^|/)readme[^/]*$", re.IGNORECASE)


def read_table(
    path: FilePath | Iterable[FilePath],
    labels: FilePath | None = None,
    label_column: str | None = None,
    transform: str | None = None,
    require_labels: bool = False,
) -> Table:
    """Read a table from a file, or the rows of several, in any supported format.

    The labels come from the file `labels`; else from the column `label_column`; else from the
    column named class or label; else from an ARFF file's last attribute, or from the .cls or
    .labels file beside a GCT or NIPS 2003 file. Without any, `y` is None, or with
    `require_labels` there is an error. `transform` is "log2" or "logcpm".
    """
    inputs = [path] if isinstance(path, str | os.PathLike) else list(path)
    files = {source.name: read_source(source) for source in walk([str(item) for item in inputs])}
    if labels is not None:
        own = [name for name in files if Path(name).resolve() == Path(labels).resolve()]
        files = {name: data for name, data in files.items() if name not in own} or files
    names = [name for name in files if not COMPANION.search(name)]
    if not names:
        raise StarsieveError(f"{some_of(inputs)}: no table is there. Name the file of values.")
    label_file = None if labels is None else LabelFile(str(labels), read_bytes(labels))
    reader = _Reader(files, label_file, label_column, require_labels)
    table = stack({name: reader.read(name) for name in names})
    if label_file is not None:
        table = replace(table, y=label_file.labels(table.ids, label_column))
    if not table.feature_names and require_labels:
        raise StarsieveError(
            f"{some_of(names, 2)}: no column holds numbers or categories, so there are no "
            "features. Turn free text into counts first, or check the file's separator."
        )
    if require_labels and table.y is not None:
        roles.check_classes(table.y, str(labels or f"{some_of(names, 2)}, {table.label_name}"))
    return transforms.transform(table, transform)


@dataclass(frozen=True)
class _Reader:
    """Reads each file of one call, with the labels that it holds or has beside it."""

    files: dict[str, bytes]
    labels: LabelFile | None
    label_column: str | None
    require_labels: bool

    def read(self, name: str) -> Table:
        data, last_attribute, beside = self.files[name], None, None
        stem = name.removesuffix(".gz").rpartition(".")[0]
        match detect_format(name, data):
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
            case _:
                table = self._read_sheet(data, name)
        table = self._find_labels(table, name, last_attribute, beside)
        if aside := [title for title in table.extras if plain(title) != "id"]:
            log.info("%s: not used as features: %s.", name, some_of(aside))
        return table

    def _read_sheet(self, data: bytes, name: str) -> Table:
        text_columns = {*LABEL_NAMES, plain(self.label_column or "class")}
        frame = typed_frame(data, name)
        if frame is None:
            sheet = Sheet.from_grid(read_grid(decode(data), name), name)
        else:
            sheet = Sheet.from_frame(frame, name)
        if not sheet.names:
            raise StarsieveError(f"{name}: this table has no columns. Save it again.")
        if find_column(sheet.names, text_columns) is None and has_genes_in_rows(sheet, self._fit):
            log.warning("%s: read with a gene in each row and a sample in each column.", name)
            return genes_in_rows(sheet)
        return samples_in_rows(sheet, text_columns)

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
                f"--label-column (such as {choices}), or give a file of them with --labels."
            )
        return table


def _is_count(table: Table, name: str) -> bool:
    is_numeric = name not in table.extras and table.feature_names.index(name) not in table.nominal
    return is_numeric and is_sparse(table.X)
