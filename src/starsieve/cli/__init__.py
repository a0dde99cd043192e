"""The command line: parse, call, print. Heavy imports wait until a command runs."""

import gc
import io
import os
import sys
from copy import copy
from importlib import import_module
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from starsieve.cli.overwriting import GuardedCommand
from starsieve.errors import StarsieveError
from starsieve.version import __version__

COMMANDS = (
    "demo",
    "classify",
    "describe",
    "catalogue",
    "review",
    "completeness",
    "features",
    "periods",
    "plot",
    "suggest",
    "train",
    "evaluate",
    "select",
    "compare",
    "convert",
    "info",
    "fetch",
    "compile",
)
INTERRUPTED = 130

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _name in COMMANDS:
    app.command(_name, cls=GuardedCommand)(import_module(f"starsieve.cli.{_name}").command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"starsieve {__version__}")
        raise typer.Exit


@app.callback()
def _starsieve(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Classes of variable star from light curves, and the columns that matter in wide tables.

    New here? Run `starsieve demo`.
    """


def main() -> None:
    """Run the command. The user's mistakes and the system's refusals end it with code 2."""
    sys.stdout = sys.stdout or Path(os.devnull).open("w")  # noqa: SIM115 - it was closed for us
    if isinstance(sys.stdout, io.TextIOWrapper):  # a Windows console lacks most letters
        sys.stdout.reconfigure(errors="backslashreplace")
    gc.set_threshold(200_000)  # Numba's start makes many objects, and next to no garbage
    try:
        code = _run()
        sys.stdout.flush()
    except StarsieveError as error:
        _fail(str(error))
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the exit flushes again
        if isinstance(error, BrokenPipeError):  # the reader, such as `head`, has seen enough
            return
        place = error.filename or "standard output"
        _fail(f"{place}: {error.strerror or error}. Check the name, permissions and free space.")
    if code == INTERRUPTED:
        os._exit(code)  # Python would wait for the threads that are still inside a kernel
    gc.freeze()  # or the exit would search all those objects once more
    sys.exit(code)


def _run() -> str | int | None:
    # Typer builds the options of every command that it has, which would add 3% to one star's run.
    asked, every = copy(app), app.registered_commands
    asked.registered_commands = [it for it in every if [it.name] == sys.argv[1:2]] or every
    try:
        return asked(prog_name="starsieve")
    except SystemExit as ending:
        return ending.code


def _fail(message: str) -> NoReturn:
    from starsieve.cli.console import complain

    complain(message)
    sys.exit(2)
