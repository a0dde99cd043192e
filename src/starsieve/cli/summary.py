"""The counts that end a run."""

from collections import Counter

import polars as pl

from starsieve.catalogues.known import in_words, tally
from starsieve.cli.console import log
from starsieve.curves import OK, listed


class Summary:
    """Counts result rows by class and by status, a batch at a time."""

    def __init__(self) -> None:
        self.classes: Counter[str] = Counter()
        self.statuses: Counter[str] = Counter()
        self.known: Counter[str] = Counter()
        self.findings: Counter[str] = Counter()
        self.n_rows = self.n_periods = 0

    def add(self, frame: pl.DataFrame) -> None:
        self.n_rows += len(frame)
        self.n_periods += frame["period"].count()
        kinds = frame["status"].filter(frame["status"] != OK).str.replace(r"(?s):.*", "")
        self.statuses.update(kinds.to_list())
        if "class" in frame.columns:
            self.classes.update(dict(frame["class"].drop_nulls().value_counts().rows()))
            self.known.update(tally(frame))
        for finding, column in (("transits", "transit_snr"), ("flares", "n_flares")):
            ours = next((name for name in (f"starsieve_{column}", column) if name in frame), None)
            if ours and frame[ours].dtype.is_numeric():
                self.findings[finding] += int((frame[ours] > 0).sum())

    def announce_classes(self, noun: str, with_periods: bool) -> None:
        counts = f": {listed(self.classes)}" if self.classes else ""
        log.info("Classified %s%s.", self._share(self.classes.total(), noun), counts)
        if self.statuses:
            log.info("No class: %s.", listed(self.statuses))
        if with_periods:
            log.info("Used a period for %s.", self._share(self.n_periods, noun))
        for finding, count in (+self.findings).items():
            log.info("Found %s in %s.", finding, self._share(count, noun))
        if self.known:
            log.info("%s", in_words(self.known))

    def announce_periods(self) -> None:
        log.info("Found a period for %s.", self._share(self.n_periods, "star"))
        if self.statuses:
            log.info("No period: %s.", listed(self.statuses))

    def _share(self, count: int, noun: str) -> str:
        whole = f"{self.n_rows:,} {noun}{'s' * (self.n_rows != 1)}"
        return whole if count == self.n_rows else f"{count:,} of {whole}"
