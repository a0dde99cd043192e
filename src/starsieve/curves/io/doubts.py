"""Notice a table that holds several stars, or several bands, under a name that is not known."""

import re

import polars as pl

from starsieve.curves.io.band_columns import BandColumns
from starsieve.curves.io.raw_table import RawTable, doubt
from starsieve.errors import StarsieveError

_ID_LIKE = re.compile(r"(?i)id\b|name|num|^n[or]|obj|star|src|source|target|cat|gaia")
_NO_ID = re.compile(r"(?i)flag|qual|grade|ccd|qid|field|program|exp|image|frame|night|sector|type")
_MOST_COLUMNS, _LEAST_POINTS = 12, 5


def unknown_ids(table: RawTable, band: BandColumns) -> str | None:
    """A warning if an unused column parts the rows into several curves.

    Of three signs it must show two: it is named or placed like an id, the curves overlap in
    time, and they differ in brightness.
    """
    used = {name for names in band.needed() for name in names}
    used |= {table.find(name) or "" for rule in band.rules for name in rule.columns.split()}
    names = [name for name in table.names if name not in used and not _NO_ID.search(name)]
    if band.id or band.star or not 0 < len(names) <= _MOST_COLUMNS:
        return None
    try:
        rows = table.fetch([band.time, band.value], [*names, *filter(None, [band.band])])
    except StarsieveError:
        return None
    points = pl.DataFrame([*rows.numbers.values()], ["time", "value"]).fill_nan(None)
    points = points.with_columns(band=rows.labels[band.band].codes if band.band else 0)
    time, value = pl.col("time"), pl.col("value")
    for name, (words, codes) in zip(names, rows.labels.values(), strict=False):
        if (
            not 2 <= len(words) <= len(codes) / _LEAST_POINTS
            or words.str.contains(r"^-?\d*\.\d+$").any()
        ):
            continue
        groups = points.with_columns(code=codes).drop_nulls().group_by("band", "code")
        curves = groups.agg(pl.len(), time.min(), value.median(), end=time.max(), sd=value.std())
        signs = (
            curves.filter(pl.col("len") >= _LEAST_POINTS)
            .sort("time")
            .group_by("band")
            .agg(
                overlap=(time < pl.col("end").shift()).any(),
                differ=value.max() - value.min() > 3 * pl.median("sd"),
            )
        )
        is_id_like = name == table.names[0] or bool(_ID_LIKE.search(name))
        if (signs["overlap", "differ"].sum_horizontal() + is_id_like >= 2).any():
            return doubt(
                "may be several curves read as one",
                f"Column {name!r} parts the rows into {len(words):,} curves, which are read as "
                f'one. If it names stars or bands, add `columns="id={name}"` or band={name}.',
            )
    return None
