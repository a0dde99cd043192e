"""Light curves from tables that the user holds in memory."""

from collections.abc import Iterable, Sized
from dataclasses import replace
from typing import Any

from starsieve.curves.assembly import assemble
from starsieve.curves.extraction import extract
from starsieve.curves.formats.detector import channels_of
from starsieve.curves.formats.held import held_sheet, is_table
from starsieve.curves.lightcurves import LightCurves
from starsieve.curves.points import Points
from starsieve.curves.reader import joined
from starsieve.curves.request import Request
from starsieve.curves.summary import ReadSummary
from starsieve.errors import StarsieveError


def read_objects(tables: Any, request: Request, star: str | None) -> LightCurves:
    """One table, or any collection of them."""
    is_many = not is_table(tables) and isinstance(tables, Iterable | Sized)
    curves = stars_of(tables if is_many else [tables], request, star)
    if len(curves):
        tally = ReadSummary.of(curves)
        tally.check_usable()
        tally.announce()
    return curves


def stars_of(tables: Iterable[Any], request: Request, star: str | None) -> LightCurves:
    """Each table is treated as a file that is named by its position."""
    parts = [_points(table, str(number), request, star) for number, table in enumerate(tables)]
    parts = [points for points in parts if len(points)]
    if not parts:
        return LightCurves.from_arrays([])
    return assemble(Points.concatenate(parts), request.bands)[0]


def _points(table: Any, name: str, request: Request, star: str | None) -> Points:
    if not is_table(table):
        raise StarsieveError(
            f"A {type(table).__name__} is no table. For arrays use LightCurves.from_arrays, "
            "and for files read_curves."
        )
    try:
        sheet = held_sheet(table)
        channels = channels_of(sheet, request)
        if star is not None:
            channels = [replace(channel, star=str(star)) for channel in channels]
        return joined([extract(sheet, channels, name)], name)
    except StarsieveError as error:
        cause = str(error).replace("--columns ", "columns=")
        raise StarsieveError(f"Table {name}: {cause}") from error
