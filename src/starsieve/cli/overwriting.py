"""Refuse, before any work, an output that would replace an input or another output."""

import logging
import os
from collections.abc import Iterator
from itertools import combinations, islice
from pathlib import Path
from typing import Any

from typer.core import TyperCommand

from starsieve.errors import StarsieveError
from starsieve.files.listing import list_files
from starsieve.parallel import set_default_jobs

_OUTPUT_FLAGS = {"--output", "--reduced"}  # and every option whose value is shown as OUT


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
            _check_not_inside(flag, output, inputs, ctx.params)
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
