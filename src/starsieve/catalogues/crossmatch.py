"""What the metadata and the catalogues together say of each star."""

import hashlib
import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import polars as pl

from starsieve.arrays import Mask
from starsieve.catalogues import cds
from starsieve.catalogues.evidence import EVIDENCE, MEASURED, evidence_of
from starsieve.catalogues.known import KNOWN, NO_POSITION
from starsieve.catalogues.matching import Catalogue
from starsieve.catalogues.reading import name_of, parts_of
from starsieve.curves import LightCurves
from starsieve.errors import StarsieveError, some_of

log = logging.getLogger(__name__)

RADIUS = 2.0  # arcseconds
MOST_RADIUS = 600
RIVAL = "several catalogue rows within the radius"

EachBatch = Callable[[Callable[[LightCurves], pl.DataFrame]], Iterable[pl.DataFrame]]


class Matches(NamedTuple):
    """A row a star. `known` has the `known_` columns, if a catalogue has names and types."""

    evidence: pl.DataFrame
    known: pl.DataFrame | None
    cautions: dict[str, Mask]


@dataclass(frozen=True, eq=False)
class Crossmatch:
    """Metadata, joined by id, and catalogues, joined by position. The first to know a thing wins.

    Make one with `of`. Then `prepare` reads the catalogues, and `match` answers for each batch.

    Attributes
    ----------
    sources : tuple
        Paths, tables and the names of services.
    radius : float
        Arcseconds.
    metadata : polars.DataFrame or None
        Ids, and what `evidence_of` reads in the metadata.
    catalogues : tuple or None
        The rows of each source near the stars; None until they are read.
    unanswered : tuple of str
        The services that could not be reached.
    """

    sources: tuple[Any, ...] = ()
    radius: float = RADIUS
    metadata: pl.DataFrame | None = None
    catalogues: tuple[Catalogue, ...] | None = ()
    unanswered: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, crossmatch: Any, radius: float = RADIUS, metadata: pl.DataFrame | None = None
    ) -> Self:
        """From the arguments of `starsieve.classify`. A Crossmatch is returned as it is."""
        if isinstance(crossmatch, cls):
            return crossmatch
        given = crossmatch if isinstance(crossmatch, list | tuple) else [crossmatch]
        sources = tuple(_checked(source) for source in given if source is not None)
        most = cds.MOST_RADIUS if any(isinstance(one, str) for one in sources) else MOST_RADIUS
        if not 0 < radius <= most:
            raise StarsieveError(
                f"`radius=` takes arcseconds above 0, up to {most}, not {radius:g}."
            )
        if metadata is not None:
            ids = metadata["id"].cast(pl.String)
            metadata = evidence_of(metadata).with_columns(id=ids).unique("id", keep="first")
            metadata = metadata.filter(pl.any_horizontal(pl.col(EVIDENCE).is_not_null()))
        return cls(sources, float(radius), metadata, None if sources else ())

    def settings(self) -> dict[str, object]:
        """What a resumed run must share with the first."""
        if not self.sources:
            return {}
        digest = hashlib.sha256(" ".join(map(_digest, self.sources)).encode()).hexdigest()
        return {"--crossmatch": f"sha256:{digest}", "--radius": self.radius}

    def prepare(self, each_batch: EachBatch, variables: Callable[[LightCurves], Mask]) -> Self:
        """Read the rows near the stars of `each_batch`. A service is asked about `variables`."""
        if self.catalogues is not None:
            return self
        # A file that cannot be read is refused before the pass over the input.
        opened = [None if isinstance(one, str) else _opened(one) for one in self.sources]
        asks = None in opened
        look = partial(_positions, Crossmatch(metadata=self.metadata), variables if asks else None)
        stars = pl.concat([look(LightCurves.concatenate([])), *each_batch(look)])
        _check_positions(stars)
        catalogues, unanswered = [], []
        for source, parts in zip(self.sources, opened, strict=True):
            try:
                parts = parts or parts_of(
                    cds.rows_near(source, stars.filter("varies"), self.radius)
                )
            except cds.Unreachable as error:
                log.warning("%s", error)
                unanswered.append(source)
                continue
            catalogues.append(Catalogue.near(stars, parts, self.radius))
            _check_use(catalogues[-1], name_of(source))
        # A table has done its part, and need not travel to a worker.
        sources = tuple(
            one if isinstance(one, str | Path) else _digest(one) for one in self.sources
        )
        return replace(
            self, sources=sources, catalogues=tuple(catalogues), unanswered=tuple(unanswered)
        )

    def match(self, stars: LightCurves | pl.DataFrame) -> Matches:
        """For light curves, or for the rows that `classify` gave for them."""
        assert self.catalogues is not None, "call `prepare` first"
        if self.metadata is None and not self.catalogues and isinstance(stars, LightCurves):
            own = _places_only(stars)
        else:
            own = self._own(stars)
        evidence, known = own[list(EVIDENCE)], None
        cautions = {f"{name} not reached": np.ones(len(own), bool) for name in self.unanswered}
        if self.catalogues:
            cautions |= {
                NO_POSITION: own["ra"].is_null().to_numpy(),
                RIVAL: np.zeros(len(own), bool),
            }
        for catalogue in self.catalogues:
            rows = catalogue.match(own)
            cautions[RIVAL] |= rows["has_rival"].fill_null(False).to_numpy()
            evidence = _filled(evidence, rows, ["parallax", "parallax_error"])
            evidence = evidence.with_columns(
                pl.col(name).fill_null(rows[name]) for name in MEASURED if "parallax" not in name
            )
            if catalogue.names_variables:
                named = rows.with_columns(
                    known_separation=pl.when("is_known").then(pl.col("separation").round(3))
                )
                known = named.select(KNOWN) if known is None else _filled(known, named, KNOWN[::-1])
        return Matches(evidence, known, cautions)

    def _own(self, stars: LightCurves | pl.DataFrame) -> pl.DataFrame:
        """The metadata's evidence, a position from there or from the curve, and its `year`."""
        given = _whereabouts(stars, dated=bool(self.catalogues))
        known = self.metadata
        if known is None:
            known = pl.DataFrame(schema={"id": pl.String} | dict.fromkeys(EVIDENCE, pl.Float64))
        known = known.filter(pl.col("id").is_in(given["id"].implode()))
        own = given.select("id", "year").join(known, on="id", how="left", maintain_order="left")
        return _filled(own, given, ["ra", "dec"])


def warn_of_strangers(metadata: pl.DataFrame | None, ids: Sequence[str]) -> None:
    """Warn if none of the input's `ids` is in the metadata."""
    if metadata is None or not len(ids):
        return
    theirs = metadata["id"].cast(pl.String)
    if not theirs.is_in(pl.Series(ids, dtype=pl.String).implode()).any():
        log.warning(
            "No id of the input is in `metadata=`, so it adds nothing. The input has %s, "
            "and the metadata %s. Spell the ids alike, or join by position with `crossmatch=`.",
            some_of(ids[:3]),
            some_of(theirs.head(3)) or "no rows",
        )


def _checked(source: Any) -> Any:
    """A service's name as str, a file's as Path, or a table."""
    if isinstance(source, str) and source.lower() in cds.SERVICES and not Path(source).is_file():
        cds.client()
        return source.lower()
    if isinstance(source, str | os.PathLike):
        source = Path(source).expanduser()
        if not source.is_file():
            raise StarsieveError(f"{source}: no such file. Give `crossmatch=` a file, gaia or vsx.")
    return source


def _opened(source: Any) -> Iterator[pl.DataFrame]:
    parts = parts_of(source)
    return chain([next(parts)], parts)


def _digest(source: Any) -> str:
    if isinstance(source, str):
        return source
    if isinstance(source, Path):
        with source.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    return f"a table of {len(source):,} rows"


def _places_only(curves: LightCurves) -> pl.DataFrame:
    """The evidence where there is nothing to join, as in most runs."""
    table = np.full((len(EVIDENCE), len(curves)), np.nan)
    table[:2] = np.where(np.isfinite(curves.ra + curves.dec), [curves.ra, curves.dec], np.nan)
    return pl.DataFrame(dict(zip(EVIDENCE, table, strict=True)), nan_to_null=True)


def _whereabouts(stars: LightCurves | pl.DataFrame, dated: bool) -> pl.DataFrame:
    columns: dict[str, Any] = dict.fromkeys(("ra", "dec", "year"), np.full(len(stars), np.nan))
    if isinstance(stars, pl.DataFrame):
        for name in ("ra", "dec"):  # ours may have given way to the metadata's
            ours = stars.get_column(
                f"starsieve_{name}", default=stars.get_column(name, default=None)
            )
            columns[name] = columns[name] if ours is None else ours
        columns["id"] = stars["id"]
    else:
        columns |= {"id": pl.Series(stars.ids, dtype=pl.String), "ra": stars.ra, "dec": stars.dec}
        if dated and len(stars.time):
            middle = ((stars.offsets[:-1] + stars.offsets[1:]) // 2).clip(max=len(stars.time) - 1)
            dates = np.where(stars.n_points > 0, stars.time[middle] + stars.time_zero, np.nan)
            columns["year"] = 2000 + (dates - 2_451_545) / 365.25
    frame = pl.DataFrame(columns).cast({"ra": pl.Float64, "dec": pl.Float64}, strict=False)
    is_placed = pl.col("ra").is_finite() & pl.col("dec").is_finite()
    return frame.with_columns(pl.when(is_placed).then(pl.col("ra", "dec"))).fill_nan(None)


def _filled(first: pl.DataFrame, second: pl.DataFrame, names: Sequence[str]) -> pl.DataFrame:
    """Where `first` lacks the first of these columns, all of them come from `second`."""
    lacks = pl.col(names[0]).is_null()
    return first.with_columns(
        pl.when(lacks).then(second[name]).otherwise(pl.col(name)).alias(name) for name in names
    )


def _positions(
    metadata: Crossmatch, variables: Callable[[LightCurves], Mask] | None, curves: LightCurves
) -> pl.DataFrame:
    places = metadata._own(curves).select("ra", "dec")
    varies = (
        variables(curves) if variables and places["ra"].count() else np.zeros(len(curves), bool)
    )
    return places.with_columns(varies=pl.Series(varies, dtype=pl.Boolean))


def _check_positions(stars: pl.DataFrame) -> None:
    remedy = "Give ra and dec as columns of the light curves, or by id in `metadata=`."
    if len(stars) and not stars["ra"].count():
        raise StarsieveError(f"No star has a position, which `crossmatch=` needs. {remedy}")
    if n_unplaced := stars["ra"].null_count():
        share = f"{n_unplaced:,} of {len(stars):,}"
        log.warning("%s stars have no position, and cannot be cross-matched. %s", share, remedy)


def _check_use(catalogue: Catalogue, name: str) -> None:
    rows = catalogue.rows
    if rows.is_empty() and name in cds.SERVICES:
        return  # it covers the whole sky, so the stars are simply not in it
    if rows.is_empty():
        log.warning(
            "%s: no row lies within %g arcseconds of a star. Check that it covers these stars, "
            "in degrees or sexagesimal for J2000, or widen `radius=`.",
            name,
            catalogue.radius,
        )
    elif not catalogue.names_variables and not any(rows[name].count() for name in MEASURED):
        log.warning(
            "%s: adds nothing. Its columns must give a name and a type, or any of %s.",
            name,
            ", ".join(MEASURED),
        )
