"""The list of a run's input files, held compactly, and how it differs from an earlier one."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from os import fsdecode, fsencode
from pathlib import Path

import polars as pl

from starsieve.errors import some_of
from starsieve.files.listing import File, list_files

_FILES = pl.Schema({"path": pl.Binary(), "size": pl.Int64(), "modified": pl.Int64()})


def take_inventory(inputs: Sequence[str], written: Iterable[Path] = ()) -> pl.DataFrame:
    """The files that `inputs` name, except those that the run itself will write."""
    own = {path.name: path for path in written if path.exists()}
    endings = tuple(own)
    rows = (
        (fsencode(path), size, modified)
        for path, size, modified in list_files(inputs)
        if not (path.endswith(endings) and any(mine.samefile(path) for mine in own.values()))
    )
    parts = [pl.DataFrame(schema=_FILES)]
    while part := list(islice(rows, 20_000)):
        parts.append(pl.DataFrame(list(zip(*part, strict=True)), _FILES, orient="col"))
    return pl.concat(parts)


def files_of(inventory: pl.DataFrame) -> Iterator[File]:
    return (File(fsdecode(path), size, time) for path, size, time in inventory.iter_rows())


def changes(before: pl.DataFrame, now: pl.DataFrame) -> list[str]:
    """In words, how the input differs. The same files under another spelling of the path do not."""
    if before.equals(now):
        return []
    before, now = _absolute(before), _absolute(now)
    kinds = {
        "new input": now.join(before, on="path", how="anti"),
        "missing input": before.join(now, on="path", how="anti"),
        "changed input": now.join(before, on="path", how="semi").join(
            before, on=_FILES.names(), how="anti"
        ),
    }
    found = [
        f"{kind} {some_of(map(fsdecode, files['path'].sort()), 3)}"
        for kind, files in kinds.items()
        if len(files)
    ]
    return found or ([] if before.equals(now) else ["the order of the inputs"])


def _absolute(inventory: pl.DataFrame) -> pl.DataFrame:
    paths = [fsencode(Path(fsdecode(path)).absolute()) for path in inventory["path"]]
    return inventory.with_columns(pl.Series("path", paths, pl.Binary))
