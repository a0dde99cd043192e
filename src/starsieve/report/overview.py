"""What a page needs to remember of any number of classified stars, in bounded memory."""

from collections import Counter

import polars as pl

from starsieve.catalogues.known import tally
from starsieve.model.predictions import NOT_VARIABLE
from starsieve.report.page import MOST_TABLE_ROWS

GALLERY = 8
MOST_SUREST = 16  # one of each class
MOST_CONSTANT = 200
MOST_REASONS = 12
MOST_METADATA = 4
SHOWN = (
    *("id", "class", "subtype", "probability", "period", "amplitude", "variability", "novelty"),
    *("n_points", "status", "ra", "dec", "known_name", "known_type", "cautions"),
)
NOT_SHOWN = (
    *("false_alarm", "subtype_probability", "period_error", "joined", "curve_class", "n_flares"),
    *("transit_period", "transit_depth", "transit_snr", "known_period", "known_separation"),
)

_LUCK = pl.col("id").hash()  # an order that looks random, and is the same for any batching


class Overview:
    """Exact counts, a sample with as even a share for each class as it can give, and extremes.

    Stars that do not vary are kept apart, in `constant`, or they would fill the sample.
    """

    def __init__(self) -> None:
        self.classes: Counter[str] = Counter()
        self.subtypes: Counter[tuple[str, str]] = Counter()
        self.reasons: Counter[str] = Counter()
        self.known: Counter[str] = Counter()
        self.n_periods = 0
        self.sample = self.periodic = self.constant = pl.DataFrame()
        self.surest = self.doubtful = self.novel = self.coloured = pl.DataFrame()

    @property
    def n_stars(self) -> int:
        return self.classes.total() + self.reasons.total()

    def add(self, results: pl.DataFrame, evidence: pl.DataFrame | None = None) -> None:
        self._count(results)
        if evidence is not None:
            stars = results["id", "class"].hstack(evidence).drop_nulls(["class", "g_mag", "bp_rp"])
            self.coloured = _across_classes(self.coloured, stars, _LUCK, MOST_TABLE_ROWS)
        rows = _shown_columns(results)
        constant, rows = rows.filter(status=NOT_VARIABLE), rows.remove(status=NOT_VARIABLE)
        classified = rows.drop_nulls("class")
        self.subtypes.update(classified.drop_nulls("subtype")["class", "subtype"].iter_rows())
        self.constant = _lowest(self.constant, constant, -pl.col("variability"), MOST_CONSTANT)
        sure = -pl.col("probability")
        self.sample = _across_classes(self.sample, rows, _LUCK, MOST_TABLE_ROWS)
        self.periodic = _across_classes(
            self.periodic, classified.drop_nulls("period"), _LUCK, MOST_TABLE_ROWS
        )
        self.surest = _across_classes(self.surest, classified, sure, MOST_SUREST)
        self.doubtful = _lowest(self.doubtful, classified, -sure)
        self.novel = _lowest(self.novel, classified.drop_nulls("novelty"), -pl.col("novelty"))

    def _count(self, results: pl.DataFrame) -> None:
        leading = results.columns[: results.columns.index("n_points")]
        known = [name.removeprefix("p_") for name in leading if name.startswith("p_")]
        self.classes.update(dict.fromkeys(known, 0))
        self.classes.update(dict(results["class"].drop_nulls().value_counts(name="n").rows()))
        self.known.update(tally(results))
        self.n_periods += results["class", "period"].drop_nulls().height
        for status in results.filter(pl.col("class").is_null())["status"]:
            reason = status.partition(":")[0]  # what follows is particular to the star
            has_room = reason in self.reasons or len(self.reasons) < MOST_REASONS
            self.reasons[reason if has_room else "other reasons"] += 1


def _shown_columns(results: pl.DataFrame) -> pl.DataFrame:
    for name in ("subtype", "variability"):  # the page needs the model's own under these names
        if {name, f"starsieve_{name}"} <= {*results.columns}:
            results = results.rename({name: f"{name} (metadata)"})
        results = results.rename({f"starsieve_{name}": name}, strict=False)
    later = results.columns[results.columns.index("status") + 1 :]
    ours = {*SHOWN, *NOT_SHOWN}
    metadata = [name for name in later if name.removeprefix("starsieve_") not in ours]
    columns = [
        results[name] if name in results.columns else pl.lit(None, pl.Float64).alias(name)
        for name in (*SHOWN, *metadata[:MOST_METADATA])
    ]
    return results.select(columns).fill_nan(None)


def _across_classes(kept: pl.DataFrame, new: pl.DataFrame, key: pl.Expr, most: int) -> pl.DataFrame:
    """Every class's lowest row by `key`, then every class's second lowest, and so on."""
    rows = pl.concat([kept, new], how="diagonal_relaxed").sort(key, _LUCK)
    return rows.sort(pl.int_range(pl.len()).over("class"), maintain_order=True).head(most)


def _lowest(
    kept: pl.DataFrame, new: pl.DataFrame, key: pl.Expr, most: int = GALLERY
) -> pl.DataFrame:
    return pl.concat([kept, new], how="diagonal_relaxed").sort(key, _LUCK).head(most)
