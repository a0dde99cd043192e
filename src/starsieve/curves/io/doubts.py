"""Notice a table that holds several stars, or several bands, under a name that is not known."""

import re
from contextlib import suppress

import polars as pl

from starsieve.curves.io.band_columns import BandColumns
from starsieve.curves.io.raw_table import RawTable
from starsieve.errors import StarsieveError

_ID_LIKE = re.compile(r"id\b|name|num|^no\b|^n[or]|obj|star|src|source|target|cat|gaia", re.I)
_NO_ID = re.compile(r"flag|qual|ccd|qid|field|program|exp|image|frame|night|sector|type", re.I)
_MOST_COLUMNS, _LEAST_POINTS = 12, 5


def unknown_ids(table: RawTable, band: BandColumns) -> str | None:
    """A warning if an unused column parts the rows into curves that overlap in time.

    It must be named or placed like an id, or else those curves must differ in brightness.
    """
    used = {name for names in band.needed() for name in names}
    names = [name for name in table.names if name not in used and not _NO_ID.search(name)]
    if band.id or band.star or not 0 < len(names) <= _MOST_COLUMNS:
        return None
    with suppress(StarsieveError):
        rows = table.fetch([band.time, band.value], names + [band.band] * bool(band.band))
        points = pl.DataFrame(dict(zip(("time", "value"), rows.numbers.values(), strict=True)))
        points = points.with_columns(band=rows.labels[band.band].codes if band.band else 0)
        value = pl.col("value")
        for name in names:
            words, codes = rows.labels[name]
            if not 2 <= len(words) <= len(codes) / _LEAST_POINTS:
                continue
            curves = points.with_columns(code=codes).drop_nans().group_by("band", "code")
            curves = curves.agg(
                pl.len(),
                first=pl.min("time"),
                last=pl.max("time"),
                value=value.median(),
                scatter=value.std(),
            )
            bands = (
                curves.filter(pl.col("len") >= _LEAST_POINTS)
                .group_by("band")
                .agg(
                    overlap=pl.col("first").sort().slice(1).first()
                    < pl.col("last").sort_by("first").first(),
                    differ=value.max() - value.min() > 3 * pl.col("scatter").median(),
                )
            )
            is_id = name == table.names[0] or _ID_LIKE.search(name)
            if (
                bands["differ"] & (bands["overlap"] | bool(is_id)) | bands["overlap"] & bool(is_id)
            ).any():
                return (
                    f"Column {name!r} parts the rows into {len(words):,} curves, which are read as "
                    f'one. If it names stars or bands, add `columns="id={name}"` or band={name}.'
                )
    return None
