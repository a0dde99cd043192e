"""The verdicts of a review, as its page asks for them and gives them."""

import math
import threading
from collections.abc import Iterable
from typing import Any

from starsieve.errors import StarsieveError, some_of
from starsieve.model import Model
from starsieve.tables.verdicts import Verdict, VerdictFile

LONGEST_TEXT = 10_000


class Outdated(StarsieveError):
    """The page would overwrite a verdict that it has not seen."""


class Ledger:
    """The file's verdicts on the stars under review, in the model's spelling."""

    def __init__(self, file: VerdictFile, ids: Iterable[str], model: Model) -> None:
        self.name = file.path.name
        self._file, self._ids, self._model = file, set(ids), model
        self._lock = threading.Lock()

    def verdicts(self, ids: set[str]) -> dict[str, Verdict]:
        verdicts, model = self._file.read(), self._model
        return {
            star: verdicts[star].spelt_as(model.classes, model.subtypes)
            for star in ids & verdicts.keys()
        }

    def since(self, stamp: str | None) -> dict[str, Any]:
        """The file's stamp and, unless that is the one given, its verdicts."""
        if (now := self._stamp()) == stamp:
            return {"stamp": now}
        pairs = [(star, verdict._asdict()) for star, verdict in self.verdicts(self._ids).items()]
        return {"stamp": now, "verdicts": pairs}

    def record(self, changes: Any, stamp: str | None) -> dict[str, Any]:
        """Write all the changes or none. Each is a verdict with its `id`, and what it `was`."""
        try:
            given = {change["id"]: _verdict(change) for change in changes}
            seen = {change["id"]: _verdict(change["was"]) for change in changes if "was" in change}
        except (TypeError, LookupError, AttributeError):
            raise StarsieveError("A verdict needs an id, and a label as text.") from None
        if unknown := [star for star in given if star not in self._ids]:
            raise StarsieveError(f"No star under review has the id {some_of(unknown, 3)}.")
        with self._lock:
            now = self.verdicts(set(seen))
            if outdated := [star for star, was in seen.items() if now.get(star, Verdict()) != was]:
                raise Outdated(
                    f"The verdict on {some_of(outdated, 3)} was changed in another tab or program. "
                    "The page now shows it: give yours again to replace it."
                )
            is_current = stamp == self._stamp()
            self._file.record(given)
            return self.since(self._stamp() if is_current else None)

    def _stamp(self) -> str:
        """Changes whenever the file does."""
        if not self._file.path.exists():
            return "none"
        status = self._file.path.stat()
        return f"{status.st_ino}-{status.st_mtime_ns}-{status.st_size}"


def _verdict(cells: dict[str, Any]) -> Verdict:
    texts = [cells["label"], cells.get("subtype") or "", cells.get("note") or ""]
    if any(len(text.strip()) > LONGEST_TEXT for text in texts):
        raise StarsieveError(f"A label or note may have up to {LONGEST_TEXT:,} letters.")
    if (period := cells.get("period")) is not None and not 0 < period < math.inf:
        raise StarsieveError(f"A period is a number of days above zero, not {period}.")
    return Verdict(texts[0], texts[1], period and float(period), texts[2])
