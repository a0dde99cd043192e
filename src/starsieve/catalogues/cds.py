"""Ask the XMatch service of the CDS for the rows of Gaia or VSX near some positions."""

import hashlib
import logging
import os
import textwrap
import time
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl

from starsieve.catalogues.reading import parts_of
from starsieve.errors import StarsieveError
from starsieve.files.frames import write_frame

log = logging.getLogger(__name__)

SERVICES = {"gaia": "I/355/gaiadr3", "vsx": "B/vsx/vsx"}  # their tables in VizieR
# The service takes radii up to 180 arcseconds, and cuts an answer off at two million rows.
MOST_RADIUS, MOST_ROWS = 180, 2_000_000
POSITIONS_A_REQUEST = 20_000
PAUSES = (1, 4)  # seconds before each further try
CACHE_DAYS = 30  # VSX grows


class Unreachable(StarsieveError):
    """The service gave no answer."""


def client() -> Any:
    try:
        from astroquery.xmatch import XMatch, XMatchClass
    except ImportError:
        raise StarsieveError(
            "Asking the CDS needs the online extra: pip install astroquery. Or download the "
            "catalogue, and give the file to `crossmatch=`."
        ) from None

    class Client(XMatchClass):
        URL = os.environ.get("STARSIEVE_XMATCH_URL", XMatch.URL)

        def is_table_available(self, table: object) -> bool:
            return isinstance(table, str)  # or it would download the names of all tables

    return Client()


def rows_near(service: str, stars: pl.DataFrame, radius: float) -> pl.DataFrame:
    """The service's rows within `radius` arcseconds of a star. Only `ra` and `dec` are sent."""
    positions = stars.select("ra", "dec").drop_nulls().unique().sort("dec", "ra")
    if positions.is_empty():
        names = ["ra", "dec", *(["name", "type"] if service == "vsx" else [])]
        return pl.DataFrame(schema=dict.fromkeys(names, pl.String))
    log.info("Asking the CDS for %s near %s positions.", service, f"{len(positions):,}")
    answers = [
        _cached(service, some, radius) for some in positions.iter_slices(POSITIONS_A_REQUEST)
    ]
    return pl.concat(answers, how="diagonal_relaxed").unique(maintain_order=True)


def _cached(service: str, positions: pl.DataFrame, radius: float) -> pl.DataFrame:
    question = f"{client().URL} {service} {radius} {positions.write_csv()}"
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "starsieve", "cds")
    file = folder / f"{hashlib.sha256(question.encode()).hexdigest()}.parquet"
    with suppress(OSError, pl.exceptions.PolarsError):
        if time.time() - file.stat().st_mtime < CACHE_DAYS * 86_400:
            return pl.read_parquet(file)
    answer = _answer(service, positions, radius)
    if len(answer) >= MOST_ROWS and len(positions) > 1:
        halves = positions.iter_slices((len(positions) + 1) // 2)
        return pl.concat(
            (_cached(service, half, radius) for half in halves), how="diagonal_relaxed"
        )
    with suppress(StarsieveError):  # a home that cannot be written costs only the next request
        write_frame(answer, file)
    return answer


def _answer(service: str, positions: pl.DataFrame, radius: float) -> pl.DataFrame:
    from astropy import units
    from astropy.table import Table

    upload = Table({"sent_x": positions["ra"].to_numpy(), "sent_y": positions["dec"].to_numpy()})
    question = upload, f"vizier:{SERVICES[service]}", radius * units.arcsec
    for pause in (0, *PAUSES):
        time.sleep(pause)
        try:
            with warnings.catch_warnings(action="ignore"):
                table = client().query(*question, colRA1="sent_x", colDec1="sent_y", cache=False)
            return pl.concat(parts_of(table))
        except Exception as error:  # astroquery passes on those of requests and of XML parsers
            status = getattr(getattr(error.__context__, "response", None), "status_code", None)
            cause = f"HTTP status {status}" if status else textwrap.shorten(str(error), 160)
            if "banned" in cause:  # asking again would make it worse
                break
    raise Unreachable(
        f"The CDS gave no answer for {service} ({cause}), so the stars are classified without it. "
        f"Try again later, or download {SERVICES[service]} for your field from VizieR and give "
        "the file to `crossmatch=`."
    )
