"""Read a catalogue of any size as it was downloaded, a part at a time."""

import re
import warnings
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import polars as pl

from starsieve.catalogues.columns import find
from starsieve.catalogues.evidence import evidence_columns
from starsieve.catalogues.known import known_columns
from starsieve.catalogues.positions import GAIA_COLUMNS, MOTION, position_columns
from starsieve.errors import StarsieveError, some_of
from starsieve.files.astro_frames import astropy_format, frame_of, read_astropy
from starsieve.files.cells import unique_names
from starsieve.files.delimited import read_delimited, split_lines
from starsieve.files.frames import typed_frame
from starsieve.files.layout import BLANKS, find_layout
from starsieve.files.source import Source
from starsieve.files.text import decode

PART_ROWS, PART_BYTES = 250_000, 16 << 20

_GCVS_ROW = r"(?m)^\d{6}.\|(?P<name>[^|*]*)\*?\|(?P<coords>[^|]*)\|(?P<type>[^|]*)\|"
_GCVS_PERIOD = r"(?:[^|]*\|){6}[ <>(]*(?P<period>[\d.]*)"
_BYTES = re.compile(r"(?m)^ *(\d+)(?: *- *(\d+))? +[AIFE]\d[\d.]* +(\S+) +(\S+)")
_TELLING_UNITS = {"arcsec": "arcsec", "mas": "mas", "h": "h", "hourangle": "h"}


def parts_of(catalogue: Any) -> Iterator[pl.DataFrame]:
    """The columns that are of use, from a path, a data frame or an Astropy table."""
    name = name_of(catalogue)
    try:
        for part in _of_file(catalogue) if isinstance(catalogue, Path) else _of_table(catalogue):
            if not position_columns(part.columns):
                raise StarsieveError(
                    f"{name}: no columns hold a position; it has {some_of(part.columns)}. Name "
                    "them ra and dec. A table with the stars' ids goes in `metadata=`, and a "
                    ".dat file from CDS needs its ReadMe beside it."
                )
            yield part.select(pl.selectors.by_name(_useful(part.columns)))
    except pl.exceptions.PolarsError as error:
        cause = str(error).partition("\n")[0][:200]
        raise StarsieveError(f"{name}: cannot be read ({cause}). Download it again.") from error


def name_of(catalogue: Any) -> str:
    return str(catalogue) if isinstance(catalogue, str | Path) else "the catalogue"


def _useful(columns: list[str]) -> list[str]:
    """Without a position, all of them, for the message."""
    wanted = {*evidence_columns(columns).values(), *known_columns(columns)}
    wanted |= {find(columns, keys) for keys in (*MOTION, GAIA_COLUMNS)}
    wanted |= set(position_columns(columns) or columns)
    return [name for name in columns if name in wanted]


def _of_table(table: Any) -> Iterator[pl.DataFrame]:
    if hasattr(table, "colnames"):
        units = {name: str(table[name].unit) for name in table.colnames}
        useful = table.__class__([table[name] for name in _useful(table.colnames)], copy=False)
        for start in range(0, len(table) or 1, PART_ROWS):
            yield _with_units(frame_of(useful[start : start + PART_ROWS]), units)
        return
    if hasattr(table, "reset_index"):
        names = _useful([name for name in table.columns if isinstance(name, str)])
        cells = (table[name].astype("string").to_numpy(object, na_value=None) for name in names)
        table = pl.DataFrame(map(pl.Series, names, map(list, cells), [pl.String] * len(names)))
    if not isinstance(table, pl.DataFrame):
        raise StarsieveError(
            f"`crossmatch=` takes paths, tables, gaia or vsx, not a {type(table).__name__}."
        )
    yield from table.iter_slices(PART_ROWS) if len(table) else [table]


def _with_units(frame: pl.DataFrame, units: dict[str, str]) -> pl.DataFrame:
    """Puts the unit of a parallax or a right ascension in its name, where it is looked for."""
    position = position_columns(frame.columns)
    names = evidence_columns(frame.columns)["parallax"], position[0] if len(position) == 2 else None
    told = {name: _TELLING_UNITS.get(units.get(name, "").strip()) for name in names if name}
    return frame.rename({name: f"{name} [{unit}]" for name, unit in told.items() if unit})


def _of_file(path: Path) -> Iterator[pl.DataFrame]:
    source = Source(str(path))
    head = source.head()
    kind = astropy_format(head)
    if head.startswith(b"PAR1") and not source.compressed:
        rows = pl.scan_parquet(path, glob=False, hive_partitioning=False)
        rows = rows.select(pl.selectors.by_name(_useful(rows.collect_schema().names())))
        for start in range(0, rows.select(pl.len()).collect().item() or 1, PART_ROWS):
            yield rows.slice(start, PART_ROWS).collect()
    elif kind and kind != "ECSV":  # Astropy cannot read the `null` in Gaia's ECSV
        yield from _of_table(_astropy_table(source, kind))
    elif not kind and (frame := typed_frame(head, source.name)) is not None:
        yield frame
    else:
        yield from _of_text(source)


def _astropy_table(source: Source, kind: str) -> Any:
    from astropy.table import Table

    try:
        if kind != "FITS" or source.compressed or Path(source.name).stat().st_size < PART_BYTES:
            return read_astropy(source.read())[0]
        with warnings.catch_warnings(action="ignore"):
            return Table.read(source.name, "fits", memmap=True, unit_parse_strict="silent")
    except (ValueError, TypeError, OSError) as error:
        raise StarsieveError(f"{source.name}: {error}") from error


def _of_text(source: Source) -> Iterator[pl.DataFrame]:
    with source.open() as stream:
        blocks = iter(lambda: stream.read(PART_BYTES) + stream.readline(PART_BYTES), b"")
        first = next(blocks, b"")
        text = decode(first)
        if parse := _fixed_columns(text, Path(source.name)):
            for block in chain([text], (block.decode(errors="replace") for block in blocks)):
                yield parse(pl.Series(split_lines(block, source.name)))
            return
        lines = split_lines(text, source.name)
        layout = find_layout(lines, _is_header)
        names, below = unique_names(layout.header, source.name), lines[layout.first_row :]
        units = dict(re.findall(r"(?m)^# - \{?name: (\S+?),?\s[#\s]*unit: (\w+)", text[:200_000]))
        if len(below) > 1 and re.fullmatch(r"-[-\s;|]*", below[1]):  # as VizieR heads its tables
            units = dict(zip(names, below[0].split(layout.separator), strict=False))
            text = "\n".join([lines[layout.first_row - 1], *below[2:]])
        if len(first) < PART_BYTES or not _is_header(names):
            yield _with_units(read_delimited(text, source.name, is_header=_is_header), units)
            return
        for data in chain(["\n".join(below).encode()], blocks):
            yield _with_units(_cells(data, names, layout.separator), units)


def _is_header(cells: list[str]) -> bool:
    """A comment that speaks of "coordinates" is none."""
    return bool(position_columns(cells)) and not {"Column", "INFO", "Coosys"} & {*cells[:1]}


def _cells(block: bytes, names: list[str], separator: str) -> pl.DataFrame:
    """Polars reads the few columns of use far sooner than `read_delimited` reads them all."""
    if separator == BLANKS:
        text = " ".join(f'"{name}"' for name in names) + "\n" + block.decode(errors="replace")
        return read_delimited(text, "the catalogue", is_header=_is_header)
    return pl.read_csv(
        separator.join(f'"{name}"' for name in names).encode() + b"\n" + block,
        columns=_useful(names),
        separator=separator,
        infer_schema=False,
        comment_prefix="#",
        encoding="utf8-lossy",
        truncate_ragged_lines=True,
    ).select(pl.all().str.strip_chars())


def _fixed_columns(text: str, path: Path) -> Callable[[pl.Series], pl.DataFrame] | None:
    """What turns lines into a frame, for the GCVS and for tables described byte by byte."""
    head, readme = text[:200_000], path.with_name("ReadMe")
    if re.search(_GCVS_ROW, head) and not re.search(r"(?m)^#Column", head):
        return lambda lines: lines.str.extract_groups(_GCVS_ROW + _GCVS_PERIOD).struct.unnest()
    if "Byte-by-byte Description" not in head and readme.is_file():
        head = decode(readme.read_bytes())
        own = re.escape(path.name.removesuffix(".gz"))
        start = re.search(rf"Byte-by-byte Description of file:.*(?<!\S){own}\b", head)
    else:
        start = re.search("Byte-by-byte Description", head)
    if not start or len(sections := re.split(r"(?m)^-{20,}\s*$", head[start.end() :])) < 3:
        return None
    fields = {label: field for *field, label in _BYTES.findall(sections[2])}
    units = {label: unit for label, (_, _, unit) in fields.items()}

    def parse(lines: pl.Series) -> pl.DataFrame:
        rules = lines.str.contains(r"^-{20,}\s*$").arg_true()
        rows = lines[rules[-1] + 1 :] if len(rules) else lines
        cells = {
            label: rows.str.slice(int(first) - 1, int(last or first) - int(first) + 1)
            for label, (first, last, _) in fields.items()
        }
        return _with_units(pl.DataFrame(cells).select(pl.all().str.strip_chars()), units)

    return parse
