"""Recognise a table's format from its content, and apply the user's choice of columns."""

from dataclasses import replace

from starsieve.curves.formats import ground, space
from starsieve.curves.formats.channel import Channel
from starsieve.curves.formats.sheet import Sheet
from starsieve.curves.formats.usual import channel, find_time, usual
from starsieve.curves.request import Request
from starsieve.errors import StarsieveError, some_of
from starsieve.files.layout import is_number

_FORMATS = (
    space.gaia_long,
    space.gaia_by_transit,
    space.kepler_or_tess,
    space.neowise,
    ground.asas3,
    ground.asassn,
    ground.ztf,
    ground.aavso,
    ground.catalina,
    ground.atlas,
    ground.macho,
    ground.eros2,
    usual,
)


class NoLightCurve(StarsieveError):
    """The file can be read, but it holds something else."""


def channels_of(sheet: Sheet, request: Request) -> list[Channel]:
    """The light curves in a sheet. A survey's flags hold under `--columns` too."""
    chosen = {role: _column(sheet, role, name) for role, name in request.columns}
    channels = next(filter(None, (recognise(sheet) for recognise in _FORMATS)), [])
    if value := chosen.get("mag") or chosen.get("flux"):
        time = chosen.get("time") or (channels[0].time if channels else find_time(sheet))
        channels = _of_value(sheet, channels, time, value, "flux" in chosen) if time else []
    elif not channels and (time := chosen.get("time")):
        channels = usual(replace(sheet, aliases={**sheet.aliases, "time": time}))
    if not channels:
        lacking = "magnitude or flux" if "time" in chosen or find_time(sheet) else "time"
        raise NoLightCurve(
            f"no {lacking} column among {some_of(name[:30] for name in sheet.names)}. "
            "If it is a light curve, name them with --columns time=NAME,mag=NAME,err=NAME."
        )
    return [_with_choices(found, chosen) for found in channels]


def names_a_curve(cells: list[str], request: Request) -> bool:
    """Could this line be the header of a light curve?"""
    if not request.columns and all(map(is_number, cells[:2])):  # spares most rows the formats
        return False
    try:
        return not is_number(channels_of(Sheet(cells), request)[0].time)
    except StarsieveError:
        return False


def _column(sheet: Sheet, role: str, name: str) -> str | None:
    if not name or name in sheet.names:
        return name or None
    if found := sheet.find(name):
        return found
    if name.isdecimal() and 1 <= int(name) <= len(sheet.names):
        return sheet.names[int(name) - 1]
    raise StarsieveError(
        f"no column {name!r} for --columns {role}=. Choose from {some_of(sheet.names, 20)}."
    )


def _of_value(
    sheet: Sheet, channels: list[Channel], time: str, value: str, is_flux: bool
) -> list[Channel]:
    if same := [found for found in channels if found.value == value]:
        return [replace(same[0], is_flux=is_flux)]
    own = channel(sheet, time, value, is_flux)
    if len(channels) != 1:
        return [own]
    return [replace(channels[0], value=value, error=own.error, error_over=None, is_flux=is_flux)]


def _with_choices(found: Channel, chosen: dict[str, str | None]) -> Channel:
    if (time := chosen.get("time")) and time != found.time:
        found = replace(found, time=time, time_zero=float("nan"))
    if "err" in chosen and chosen["err"] != found.error:
        found = replace(found, error=chosen["err"], error_over=None)
    if "id" in chosen:
        found = replace(found, id=chosen["id"], star=None)
    found = replace(found, band=chosen.get("band", found.band))
    taken = (found.time, found.value)
    return replace(found, error=None) if found.error in taken else found
