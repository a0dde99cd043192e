"""WISE and NEOWISE."""

from dataclasses import replace

from starsieve.curves.cleaning import UPPER_LIMIT
from starsieve.curves.io.band_columns import BandColumns, Rule
from starsieve.curves.io.raw_table import RawTable
from starsieve.curves.io.surveys.usual import columns_with


def neowise(table: RawTable) -> list[BandColumns]:
    """A cone search is one star: `source_id` numbers its detections, and `cntr_01` the targets."""
    return [
        replace(
            columns_with(table, table.keys["mjd"], value),
            error=table.find(f"w{band}sigmpro", f"w{band}sigmpro_ep"),
            id=table.find("cntr_01", "cntr_u", "source_id_mf"),
            band=None,
            survey="WISE",
            band_name=f"W{band}",
            rules=(
                Rule("ph_qual", f"^.{{{band - 1}}}U", UPPER_LIMIT),
                Rule("cc_flags", f"^.{{{band - 1}}}[^0]"),
                Rule("qual_frame", lambda quality: quality == 0),
            ),
        )
        for band in (1, 2, 3, 4)
        if table.has("mjd") and (value := table.find(f"w{band}mpro", f"w{band}mpro_ep"))
    ]
