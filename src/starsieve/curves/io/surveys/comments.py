"""The id, band, position and clock that surveys write above the rows of a text file."""

import re
from functools import lru_cache

from starsieve.curves.io.naming import Origin
from starsieve.curves.io.surveys.usual import time_system

_DEGREES = rb"[-+]?\d+\.\d+"
_MARKS = re.compile(rb"SkyPatrol|Tile|erosid|[Dd][Ee][Cc]|DATE|[Dd]ate *=|TREFPOS")
_CLOCK = re.compile(rb"(?im)^#\s*(DATE|TREFPOS|TIMESYS)\s*[=:]\s*'?([a-z]+)")
_PATTERNS = [
    re.compile(pattern.replace(b"DEGREES", _DEGREES))
    for pattern in (
        rb"SkyPatrol ID:\s*(?P<star>\w+)",
        rb"erosid.*\s+#\s*(?P<star>\w+)",
        # MACHO
        rb"Field\s+Tile\s+Seq.*\s+#\s*(?P<star>\d+\s+\d+\s+\d+)"
        rb"(\s+(?P<hours>DEGREES)\s+(?P<dec>DEGREES)\s+(?P<band>[A-Z])\b)?",
        rb"#ra=\s*(?P<hours>DEGREES) +\d\d:\S+\s+#dec=\s*(?P<dec>DEGREES)",  # ASAS-3
        rb"(?i)\bR\.?A\.?\s*[=:]\s*(?P<ra>DEGREES)(\s*deg\w*)?[\s,;#]+(Requested input )?"
        rb"Dec\.?\s*[=:]\s*(?P<dec>DEGREES)",
    )
]


@lru_cache(maxsize=64)
def has_facts(top: bytes) -> bool:
    """Is there anything for `with_comments` to find? Many files share their top."""
    return bool(_MARKS.search(top)) and any(pattern.search(top) for pattern in (_CLOCK, *_PATTERNS))


def with_comments(origin: Origin, top: bytes, takes_id: bool) -> Origin:
    """Add what the lines above the rows state. An id there joins files, as an id column does."""
    if said := {key.decode().upper(): word.decode().upper() for key, word in _CLOCK.findall(top)}:
        kind = said.get("DATE") if said.get("DATE") in ("JD", "HJD", "BJD") else ""
        system = time_system(kind or "", said.get("TREFPOS"), said.get("TIMESYS"))
        origin = origin._replace(time_system=system)
    for pattern in _PATTERNS:
        if match := pattern.search(top):
            facts = {key: cell.decode() for key, cell in match.groupdict().items() if cell}
            if "star" in facts and takes_id:
                origin = origin._replace(star=".".join(facts["star"].split()), scope="")
            if "dec" in facts:
                ra = float(facts["ra"]) if "ra" in facts else 15 * float(facts["hours"])
                origin = origin._replace(ra=ra, dec=float(facts["dec"]))
            return origin._replace(band=facts.get("band", origin.band))
    return origin
