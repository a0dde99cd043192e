"""Read and write Polars frames in the format that a file's suffix names."""

import gzip
import io
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from starsieve.errors import StarsieveError
from starsieve.files.astro_frames import astropy_format, astropy_frame, write_astropy
from starsieve.files.atomic import atomic_path
from starsieve.files.cells import guarded
from starsieve.files.delimited import read_delimited
from starsieve.files.layout import HeaderTest
from starsieve.files.meanings import Meaning
from starsieve.files.source import MAX_UNPACKED_BYTES, Source
from starsieve.files.text import decode

FilePath = str | os.PathLike[str]

MAX_LINE_BYTES = 128 * 2**20

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".txt": "\t"}
_PARQUET = (".parquet", ".pq")
_ASTROPY = {
    ".fits": "fits",
    ".fit": "fits",
    ".ecsv": "ascii.ecsv",
    ".vot": "votable",
    ".votable": "votable",
    ".xml": "votable",
}


def read_frame(path: FilePath, *, is_header: HeaderTest | None = None) -> pl.DataFrame:
    """Read a small table whole. The columns of delimited text are String."""
    data = read_bytes(path)
    frame = typed_frame(data, str(path))
    return read_delimited(decode(data), str(path), is_header=is_header) if frame is None else frame


def read_bytes(path: FilePath) -> bytes:
    """The content of one file, decompressed."""
    is_pipe = Path(path).is_fifo()  # it can be read only once
    return read_source(Source(str(path), data=Path(path).read_bytes() if is_pipe else None))


def read_source(source: Source) -> bytes:
    """A table's bytes. A line past the limit is refused before the file is given memory."""
    with source.open() as stream:
        length = 0
        is_binary = source.head(16).startswith((b"PAR1", b"SIMPLE  ="))
        while not is_binary and (chunk := stream.read(2**20)):
            end = max(chunk.rfind(b"\n"), chunk.rfind(b"\r"))
            length = length + len(chunk) if end < 0 else len(chunk) - end - 1
            if length > MAX_LINE_BYTES:
                raise StarsieveError(
                    f"{source.name}: a line is longer than the limit of {MAX_LINE_BYTES >> 20} "
                    "MiB. Check the file's line endings, or save it as Parquet."
                )
            if stream.tell() > MAX_UNPACKED_BYTES:
                break
    return source.read()


def typed_frame(data: bytes, name: str) -> pl.DataFrame | None:
    """Read Parquet, FITS, ECSV or VOTable, known by content. None for anything else."""
    head = data[:1024].removeprefix(b"\xef\xbb\xbf").lstrip()
    if head.startswith(b"PAR1"):
        try:
            return pl.read_parquet(io.BytesIO(data))
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            raise StarsieveError(
                f"{name}: this Parquet file is damaged ({error}). Save or download it again."
            ) from error
    if head.lower().startswith((b"<!doctype html", b"<html")):
        raise StarsieveError(f"{name}: this is a web page, not a table. Download it again.")
    if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise StarsieveError(f"{name}: workbooks are not supported. Save the sheet as CSV.")
    return astropy_frame(data, name) if astropy_format(data[:4096]) else None


def split_suffix(path: FilePath) -> tuple[str, bool]:
    """The suffix that names the format, in lower case, and whether `.gz` follows it."""
    name = Path(path).name.lower()
    return Path(name.removesuffix(".gz")).suffix, name.endswith(".gz")


def check_suffix(path: FilePath, also: str = "") -> None:
    """Refuse a name that picks no format. Call it before the work, not after."""
    suffix, zipped = split_suffix(path)
    if Path(path).is_dir():
        raise StarsieveError(f"{path}: this is a folder. Name a file, such as out.csv.")
    if suffix not in _SEPARATORS and (zipped or suffix not in (*_PARQUET, *_ASTROPY)):
        raise StarsieveError(
            f"{path}: the suffix picks the format, and this one is unknown. "
            f"Use {also}.csv, .tsv, .csv.gz, .parquet, .fits, .ecsv or .vot."
        )


def csv_text(frame: pl.DataFrame, header: bool = True, separator: str = ",") -> str:
    """The frame as CSV, with nothing in it that a spreadsheet would run."""
    text = (pl.selectors.string(include_categorical=True) | pl.selectors.enum()).cast(pl.String)
    rows = (
        _flat(frame)
        .with_columns(guarded(text))
        .write_csv(include_header=False, separator=separator)
    )
    if not header:
        return rows
    names = pl.DataFrame({"name": frame.columns}).select(guarded(pl.col("name"))).to_series()
    quoted = '"' + names.str.replace_all('"', '""', literal=True) + '"'
    names = quoted.zip_with(names.str.contains(f'[{separator}"\r\n]|^#'), names)
    return separator.join(names) + "\n" + rows


def _flat(frame: pl.DataFrame) -> pl.DataFrame:
    """Lists and structs as JSON text."""
    nested = [name for name, kind in frame.schema.items() if kind.is_nested()]
    cells = ((name, pl.selectors.by_name(name).as_expr()) for name in nested)
    return frame.with_columns(
        pl.when(cell.is_not_null())
        .then(pl.struct(_=cell).struct.json_encode().str.slice(len('{"_":')).str.head(-1))
        .alias(name)
        for name, cell in cells
    )


def open_for_writing(path: Path) -> io.BufferedIOBase:
    """A binary file, compressed if its name ends in `.gz`."""
    return gzip.GzipFile(path, "wb", 6, mtime=0) if split_suffix(path)[1] else path.open("wb")


def write_frame(
    frame: pl.DataFrame,
    path: FilePath,
    meanings: Mapping[str, Meaning] | None = None,
    notes: Sequence[str] = (),
) -> None:
    """`notes` go in the header of a format that has one, and `meanings` where it has units."""
    suffix = split_suffix(path)[0]
    if not notes or suffix not in (*_PARQUET, *_ASTROPY):
        write_frames([frame], path)
        return
    with atomic_path(path) as scratch:
        if suffix in _PARQUET:
            frame.write_parquet(scratch, metadata={"notes": "\n".join(notes)})
        else:
            write_astropy(frame, _ASTROPY[suffix], scratch, str(path), meanings, notes)


def write_frames(frames: Iterable[pl.DataFrame], path: FilePath) -> None:
    """Write frames of one schema as one table. Text and Parquet hold one frame in memory."""
    check_suffix(path)
    suffix = split_suffix(path)[0]
    with atomic_path(path) as scratch:
        if suffix in _SEPARATORS:
            with open_for_writing(scratch) as file:
                for number, frame in enumerate(frames):
                    file.write(csv_text(frame, number == 0, _SEPARATORS[suffix]).encode())
        elif suffix in _PARQUET:
            _write_parquet(frames, scratch)
        else:
            whole = pl.concat(list(frames) or [pl.DataFrame()])
            write_astropy(_flat(whole), _ASTROPY[suffix], scratch, str(path))


def _write_parquet(frames: Iterable[pl.DataFrame], path: Path) -> None:
    """Spill each frame and let Polars stream them together; `frames` stays on this thread."""
    with TemporaryDirectory(dir=path.parent, prefix=".parts.") as folder:
        parts = []
        try:
            for number, frame in enumerate(frames):
                parts.append(Path(folder, f"{number}.parquet"))
                frame.write_parquet(parts[-1])
            if len(parts) == 1:
                parts[0].replace(path)
            elif parts:
                pl.scan_parquet(parts, glob=False, hive_partitioning=False).sink_parquet(
                    path, row_group_size=50_000
                )
            else:
                pl.DataFrame().write_parquet(path)
        except pl.exceptions.ComputeError as error:  # how Polars reports a full disk
            raise OSError(str(error)) from error
