"""The command line: parse, call, print. Heavy imports wait until a command runs."""

import os
import sys
from importlib import import_module
from typing import Annotated

import typer

from starsieve import __version__
from starsieve.errors import StarsieveError

COMMANDS = (
    "demo",
    "classify",
    "features",
    "periods",
    "plot",
    "train",
    "evaluate",
    "select",
    "compare",
    "convert",
    "info",
    "fetch",
)

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _name in COMMANDS:
    app.command(_name)(import_module(f"starsieve.cli.{_name}").command)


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
    try:
        app(prog_name="starsieve")
    except StarsieveError as error:
        from starsieve.cli.console import complain

        complain(str(error))
        sys.exit(2)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
