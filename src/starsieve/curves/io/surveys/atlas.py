"""ATLAS forced photometry. Reduced and difference images give the same columns."""

from dataclasses import replace

import numpy as np

from starsieve.curves.cleaning import BELOW_ZERO, FAR_BELOW_ZERO, NO_FLUX, UPPER_LIMIT
from starsieve.curves.io.band_columns import BandColumns, Rule, nonzero
from starsieve.curves.io.raw_table import RawTable
from starsieve.curves.io.surveys.usual import columns_with

# Of the cuts that the service's FAQ recommends, those that catch wild points: a failed fit, a
# clouded or blurred image, and the detector's edge.
_FLAGS = (
    Rule("err", nonzero),
    Rule("duJy", lambda noise: (noise <= 0) | (noise >= 10_000)),
    Rule("mag5sig", lambda depth: depth < 17),
    Rule("maj", lambda pixels: pixels > 5),
    Rule("x y apfit", lambda x, y, _: (np.minimum(x, y) < 100) | (np.maximum(x, y) > 10_460)),
)
_FAINT = (
    Rule("uJy duJy", lambda flux, noise: flux < -5 * noise, FAR_BELOW_ZERO),
    Rule("uJy duJy", lambda flux, noise: flux < -3 * noise, BELOW_ZERO),
    Rule("uJy", lambda flux: flux <= 0, NO_FLUX),
    Rule("uJy duJy", lambda flux, noise: flux < 3 * noise, UPPER_LIMIT),
)


def forced(table: RawTable) -> list[BandColumns]:
    if not table.has("mjd", "uJy", "duJy"):
        return []
    found = columns_with(table, table.keys["mjd"], table.keys["ujy"], is_flux=True)
    found = replace(
        found, error=table.keys["dujy"], band=table.find("F") or found.band, survey="ATLAS"
    )
    if unit := table.find("Obs"):  # an exposure's name starts with its telescope's
        found = replace(found, camera=unit, camera_letters=3)
    changes = replace(found, rules=_FLAGS, zero_point=23.9, is_difference=True)
    if not table.has("m", "dm"):
        return [changes]
    found = replace(found, value=table.keys["m"], error=table.keys["dm"], is_flux=False)
    return [replace(found, rules=_FLAGS + _FAINT, with_reference=changes)]
