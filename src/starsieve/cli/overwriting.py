"""Refuse, before any work, an output that would replace an input or another output."""

import logging
import os
import re
from collections.abc import Iterator
from fnmatch import fnmatch
from itertools import combinations, islice
from pathlib import Path
from typing import Any

from typer.core import TyperCommand

from starsieve.errors import StarsieveError
from starsieve.files.listing import list_files
from starsieve.parallel import set_default_jobs

_OUTPUT_FLAGS = {"--output", "--reduced"}  # and every option whose value is shown as OUT
_COMPANION = re.compile(r"(features|genes|barcodes)\.tsv(\.gz)?$|\.(cls|labels|param)$|ReadMe$")
_LARGEST_LABELS, _WIDEST_LABELS = 64 << 20, 20  # bytes and columns


class GuardedCommand(TyperCommand):
    """The class of every command. What is not an output counts as an input if it names a file."""

    def invoke(self, ctx: Any) -> Any:
        outputs, named, inputs = [], [], []
        for parameter in self.params:
            given, shown = ctx.params.get(parameter.name), parameter.metavar or ""
            flag = parameter.opts[0] if parameter.opts[0].startswith("-") else "an input"
            for value in given if isinstance(given, list | tuple) else [given]:
                if not isinstance(value, str | Path):
                    continue
                if shown.startswith("OUT") or _OUTPUT_FLAGS.intersection(parameter.opts):
                    outputs.append((flag, str(value)))
                else:
                    named.append((flag, str(value)))
                    inputs += [str(value)] if shown.startswith("INPUT") else []
        _check_distinct(outputs, named)
        for flag, output in outputs:
            _check_not_beside(flag, output, named)
            _check_not_inside(flag, output, inputs, ctx.params)
            _check_no_labels(flag, output, inputs, self.name)
        return super().invoke(ctx)


def _check_distinct(outputs: list[tuple[str, str]], named: list[tuple[str, str]]) -> None:
    for (flag, output), (other_flag, other) in combinations(outputs, 2):
        if _identity(output) == _identity(other):
            raise StarsieveError(
                f"{output}: is given for both {flag} and {other_flag}. Give each its own name."
            )
    taken = {_identity(output): (flag, output) for flag, output in outputs if _is_file(output)}
    for role, name in named if taken else ():
        if clash := taken.get(_identity(os.path.expanduser(name))):  # noqa: PTH111
            role = f"the input of {role}" if role.startswith("-") else role
            raise StarsieveError(
                f"{clash[1]}: is {role} and an output, so {clash[0]} would overwrite it. "
                "Choose another output."
            )


def _check_not_beside(flag: str, output: str, named: list[tuple[str, str]]) -> None:
    """Some formats are read together with files beside them, which nobody names."""
    if not (_is_file(output) and _COMPANION.search(os.path.realpath(output))):
        return
    for _, name in named:
        try:
            paths = [file.path for file in list_files(name)]
        except StarsieveError:  # it names no file
            continue
        for path in paths:
            if _identity(output) in map(_identity, _companions(path)):
                raise StarsieveError(
                    f"{output}: is an input, as it is read with {path}, so {flag} would "
                    "overwrite it. Choose another output."
                )


def _companions(path: str) -> list[str]:
    from starsieve.tables.formats.tenx import side_files

    stem = path.removesuffix(".gz").rpartition(".")[0]
    study = re.sub(r"_(train|valid|test)$", "", stem)
    lists = [name for names in side_files(path) for name in names]
    readme = str(Path(path).with_name("ReadMe"))
    return [*lists, f"{stem}.cls", f"{stem}.labels", f"{study}.param", readme]


def _check_no_labels(flag: str, output: str, inputs: list[str], command: str | None) -> None:
    """Labels are a person's work. `suggest` never replaces them, nor does any run in its input."""
    if not _is_file(output):
        return
    place, wide = os.path.realpath(output), map(os.path.realpath, inputs)
    is_inside = any(place.startswith(name + os.sep) or fnmatch(place, name) for name in wide)
    if (is_inside or command == "suggest") and (n_labels := _count_labels(output)):
        raise StarsieveError(
            f"{output}: holds {n_labels:,} label{'s' * (n_labels > 1)}, so {flag} would overwrite "
            "it. Choose another output; to build on them, give this file to --labels."
        )


def _count_labels(path: str) -> int:
    """The filled cells of a table's labels. A `class` is one unless it is our own answer."""
    import polars as pl

    from starsieve.files.frames import read_frame

    if Path(path).stat().st_size > _LARGEST_LABELS:
        return 0
    logging.disable()
    try:
        frame = read_frame(path)
    except StarsieveError:
        return 0
    finally:
        logging.disable(logging.NOTSET)
    names = {name.strip().casefold(): name for name in frame.columns}
    is_wide = frame.width > _WIDEST_LABELS and "label" not in Path(path).name.casefold()
    if is_wide and "probability" not in names:  # a table of features
        return 0
    typed = {"label", "labels", "note"} | (set() if "probability" in names else {"class", "type"})
    cells = (frame[names[name]].cast(pl.String).str.strip_chars() for name in typed & {*names})
    return max((int((column != "").sum()) for column in cells), default=0)


def _check_not_inside(flag: str, output: str, inputs: list[str], options: dict[str, Any]) -> None:
    """In a folder or glob of light curves, only what holds no curve may be replaced."""
    wide = [name for name in inputs if not _is_file(name)]
    if not (wide and _is_file(output)):
        return
    set_default_jobs(options.get("jobs"))
    logging.disable()  # the command's own reading gives the notices
    try:
        if _would_be_read(os.path.realpath(output), wide, options):
            for name in wide:
                if _identity(output) in map(_identity, _paths(name)):
                    raise StarsieveError(
                        f"{output}: is an input, as part of {name}, so {flag} would overwrite it. "
                        "Choose another output, or delete this file if it is an earlier result."
                    )
    finally:
        logging.disable(logging.NOTSET)


def _would_be_read(output: str, inputs: list[str], options: dict[str, Any]) -> bool:
    from starsieve.cli.inputs import FILES_TO_SNIFF, kind_of
    from starsieve.curves import iter_curves

    columns = options.get("columns")
    if kind_of([output]) == "curves":
        return True
    if columns:
        try:
            return any(batch.n_points.any() for batch in iter_curves(output, columns=columns))
        except StarsieveError:
            return False
    first = (list(islice(_paths(name), FILES_TO_SNIFF)) for name in inputs)
    others = ([path for path in paths if _identity(path) != _identity(output)] for paths in first)
    return any(kind_of(paths, options.get("as_")) == "table" for paths in others)


def _paths(name: str) -> Iterator[str]:
    return (file.path for file in list_files(name) if file.size)


def _is_file(name: str) -> bool:
    return os.path.isfile(name) or os.path.isfile(os.path.realpath(name))  # noqa: PTH113


def _identity(name: str) -> object:
    """The same for every spelling of a path and every link to it, whether it exists or not."""
    place = name if os.path.exists(name) else os.path.realpath(name)  # noqa: PTH110
    try:
        status = Path(place).stat()
    except OSError:
        return os.path.normcase(place)
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(place)
