"""What reading found, added up over batches, for the summary of a run."""

import logging
from collections import Counter
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from starsieve.curves.cleaning import KEPT, OK, REASONS
from starsieve.curves.io.assembly import REFUSALS
from starsieve.curves.io.matching import shared_position
from starsieve.curves.lightcurves import LightCurves
from starsieve.errors import StarsieveError

log = logging.getLogger(__name__)

_MOST_NAMED = 10


@dataclass
class ReadSummary:
    """Counts of stars and points. `problems` names the first files that gave nothing to use."""

    totals: Counter[str] = field(default_factory=Counter)
    statuses: Counter[str] = field(default_factory=Counter)
    bands: Counter[str] = field(default_factory=Counter)
    dropped: Counter[str] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    dropped_elsewhere: Counter[str] = field(default_factory=Counter)  # from the other bands

    @classmethod
    def of(cls, curves: LightCurves) -> "ReadSummary":
        statuses = Counter(status.partition(":")[0] for status in curves.status if status != OK)
        is_failed = np.array([status.startswith(REFUSALS) for status in curves.status], bool)
        failed, files, unread = np.flatnonzero(is_failed), curves.files, int(curves.unread.sum())
        totals = Counter(stars=len(curves), points=len(curves.time), unread=unread)
        totals["failed"] = len(failed)
        totals.update({f"without {band}": len(curves) for band in curves.absent_bands})
        bands = Counter(np.array(curves.bands, object)[~is_failed].tolist())
        dropped = Counter({why: int(counts.sum()) for why, counts in curves.dropped.items()})
        problems = [f"{files[at]}: {curves.status[at].partition(': ')[2]}" for at in failed]
        warnings = [*curves.warnings, shared_position(curves.ids, curves.ra, curves.dec)]
        notes = curves._notes
        doubted = np.flatnonzero(notes["cautions"].astype(bool) & (notes["warning"] == ""))[:3]
        warnings += [f"{curves.ids[at]}: {notes['cautions'][at]}." for at in doubted]
        totals.update(aligned=int((notes["step"] > 0).sum()), retimed=int(notes["retimed"].sum()))
        totals["joined"] = sum(ids.count(",") + 1 for ids in curves.joined if ids)
        totals["joined to"] = int(np.count_nonzero(notes["joined"]))
        elsewhere = Counter(
            dict(zip(REASONS, notes["counts_elsewhere"].sum(0).tolist(), strict=True))
        )
        del elsewhere[REASONS[KEPT]]
        return cls(totals, statuses, bands, dropped, _first(problems), _first(warnings), elsewhere)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "ReadSummary":
        parts: Any = {k: Counter(v) if isinstance(v, dict) else v for k, v in saved.items()}
        return cls(**parts)

    def to_json(self) -> dict[str, Any]:
        return {part.name: getattr(self, part.name) for part in fields(self)}

    def add(self, other: "ReadSummary") -> None:
        self.totals += other.totals
        self.statuses += other.statuses
        self.bands += other.bands
        self.dropped += other.dropped
        self.dropped_elsewhere += other.dropped_elsewhere
        self.problems = _first(self.problems + other.problems)
        self.warnings = _first(self.warnings + other.warnings)

    @property
    def n_unread(self) -> int:
        return self.totals["unread"]

    @property
    def is_useless(self) -> bool:
        return self.totals["failed"] == self.totals["stars"]

    def check_usable(self) -> None:
        if not self.totals["stars"]:
            raise StarsieveError(
                "The input holds no light curves. Name files of time, magnitude and error, "
                "or folders or archives of them. For a table of features, add --as table."
            )
        if self.is_useless:
            title = ["No light curve could be read."] if len(self.problems) > 1 else []
            raise StarsieveError("\n".join(title + self.problems))

    def announce(self) -> None:
        """Log the files that failed, the reader's doubts, the bands used and the points dropped."""
        for problem in self.problems + self.warnings:
            log.warning("%s", problem)
        if len(self.problems) == _MOST_NAMED < self.totals["failed"]:
            log.warning("In all, %s rows have such a status.", f"{self.totals['failed']:,}")
        for count, band in ((n, key[8:]) for key, n in self.totals.items() if "without " in key):
            if count == self.totals["stars"]:
                log.warning("No star has the band %s. Check its spelling in `band=`.", band)
        if any(self.bands):
            named = Counter({band or "not stated": n for band, n in self.bands.items()})
            if len(named) == 1:
                log.info("Band used: %s.", *named)
            else:
                log.info("Bands used, in stars: %s.", listed(named))
        if n_dropped := self.dropped.total():
            counts = f"{n_dropped:,} of {n_dropped + self.totals['points']:,}"
            log.info("Dropped %s points: %s.", counts, listed(self.dropped))
        if self.dropped_elsewhere.total():
            log.info("Dropped from other bands: %s.", listed(self.dropped_elsewhere))
        if joined := self.totals["joined to"]:
            log.info(
                "Joined %s ids into %s.", f"{self.totals['joined'] + joined:,}", _stars(joined)
            )
        if self.totals["aligned"]:
            log.info("Put the sources of %s on one zero point.", _stars(self.totals["aligned"]))
        if self.totals["retimed"]:
            log.info("Converted the times of %s to HJD.", _stars(self.totals["retimed"]))


def listed(counts: Counter[str]) -> str:
    """The names with their counts, the largest first."""
    ordered = sorted((+counts).items(), key=lambda pair: (-pair[1], pair[0]))
    return ", ".join(f"{name} {count:,}" for name, count in ordered)


def _stars(count: int) -> str:
    return f"{count:,} star{'s' * (count != 1)}"


def _first(messages: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, messages)))[:_MOST_NAMED]
