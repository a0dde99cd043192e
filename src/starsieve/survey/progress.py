"""The finished partitions of a run, kept beside its output until that is written.

They are in an SQLite file, which commits each one whole or not at all, and whose lock keeps a
second run out and ends with the process.
"""

import glob
import io
import json
import logging
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from starsieve.curves import ReadSummary
from starsieve.errors import StarsieveError
from starsieve.survey.columns import common_schema, conformed, stacked
from starsieve.survey.finished import FinishedStars
from starsieve.survey.inventory import changes
from starsieve.survey.settings import differences
from starsieve.survey.work import Result

log = logging.getLogger(__name__)

# Format 1 had only `stars`, `tally` and `frame`. A part without a tally is not yet whole.
FORMAT = 2
_PARTS = "(number INTEGER PRIMARY KEY, fingerprint, keys, stars, tally, frame)"
_ADD = "INSERT OR REPLACE INTO {} VALUES (?, ?, ?, ?, ?, ?)"
_AFRESH = "Run without `resume=True` to start afresh."


class Progress:
    def __init__(self, output: Path) -> None:
        self.output = output
        self.path = output.with_name(f".{output.name}.progress")
        self._store: sqlite3.Connection

    def open(self, settings: dict[str, Any], inventory: pl.DataFrame, resume: bool) -> None:
        """Take the lock. Keep what an earlier run finished if `resume`, else discard it."""
        with self._explained():
            self.output.parent.mkdir(parents=True, exist_ok=True)
            try:
                self._lock()
                earlier = self._earlier_run()
            except sqlite3.DatabaseError as error:
                if resume or not _is_damage(error):
                    raise
                self.remove()
                self._lock()
                earlier = None
            self._remove_leftovers()
            if resume and earlier:
                self._check_same(*earlier, settings, inventory)
                log.info("Resuming: %s stars are done.", f"{self.n_stars():,}")
                return
            if earlier:
                log.warning("Starting afresh. To go on with an interrupted run, add `resume=True`.")
            elif resume:
                log.info("Nothing to resume, so starting from the beginning.")
            self._begin(settings, inventory)

    def n_stars(self) -> int:
        return int(self._store.execute("SELECT total(stars) FROM parts").fetchone()[0])

    def fingerprints(self) -> list[str] | None:
        """Those of the finished partitions, if these are whole and the first of their run."""
        if self._version() != FORMAT or None in list(self._column("length(tally)")):
            return None
        return list(self._column("fingerprint"))

    def recut(self, partitions: Iterable[tuple[str, pl.DataFrame]]) -> None:
        """Share out the finished rows among partitions, given by fingerprint and `star_keys`.

        All of it is one transaction. A row whose star is not met again is given up.
        """
        with self._explained(), self._store:
            finished = FinishedStars((part, self._stars(part)) for part in self._column("rowid"))
            self._store.execute("BEGIN")
            self._store.execute(f"CREATE TABLE recut {_PARTS}")
            for number, (fingerprint, keys) in enumerate(partitions):
                if len(places := finished.claim(keys).sort("part", maintain_order=True)):
                    parts = places.partition_by("part")
                    frame = stacked([self._read("frame", p["part"][0])[p["row"]] for p in parts])
                    keys = keys[places["position"]].with_columns(places["position"])
                    row = number, fingerprint, _packed(keys), len(frame), None, _packed(frame)
                    self._store.execute(_ADD.format("recut"), row)
                if not finished.n_left:
                    break
            self._store.execute("DROP TABLE parts")
            self._store.execute("ALTER TABLE recut RENAME TO parts")
            self._store.execute(f"PRAGMA user_version = {FORMAT}")
        if finished.n_left:
            log.info("%s of them read differently now, and are done again.", f"{finished.n_left:,}")

    def done_in(self, number: int) -> list[int]:
        """The positions of the finished stars in a partition that is not yet whole."""
        keys = self._read("keys", number)
        return keys["position"].to_list() if len(keys) else []

    def add(self, result: Result) -> None:
        number, fingerprint, frame, keys, summary = result
        if done := self.done_in(number):
            positions = np.append(done, np.delete(np.arange(len(keys)), done))
            frame = stacked([self._read("frame", number), frame])[np.argsort(positions)]
        tally = json.dumps(summary.to_json())
        row = number, fingerprint, _packed(keys), len(frame), tally, _packed(frame)
        with self._explained(), self._store:
            self._store.execute(_ADD.format("parts"), row)

    def summaries(self) -> Iterator[ReadSummary]:
        return (ReadSummary.from_json(json.loads(saved)) for saved in self._column("tally"))

    def frames(self) -> Iterator[pl.DataFrame]:
        schema = common_schema(_unpacked(saved).schema for saved in self._column("frame"))
        return (conformed(_unpacked(saved), schema) for saved in self._column("frame"))

    def close(self) -> None:
        if hasattr(self, "_store"):
            self._store.close()

    def remove(self) -> None:
        self.close()
        for suffix in ("-wal", ""):
            Path(f"{self.path}{suffix}").unlink(missing_ok=True)

    def _lock(self) -> None:
        self._store = sqlite3.connect(self.path, timeout=0.5)
        self._store.executescript(
            "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;"
            "PRAGMA synchronous = NORMAL; BEGIN EXCLUSIVE; COMMIT;"
        )

    def _version(self) -> int:
        return self._store.execute("PRAGMA user_version").fetchone()[0]

    def _earlier_run(self) -> tuple[int, str, bytes] | None:
        version = self._version()
        if version not in (1, FORMAT):
            return (version, "", b"") if version else None
        earlier = self._store.execute("SELECT settings, inventory FROM run").fetchone()
        return (version, earlier[0], earlier[1]) if earlier else None

    def _begin(self, settings: dict[str, Any], inventory: pl.DataFrame) -> None:
        self._store.executescript(
            "BEGIN; DROP TABLE IF EXISTS run; DROP TABLE IF EXISTS parts;"
            f"CREATE TABLE run (settings, inventory); CREATE TABLE parts {_PARTS};"
            f"PRAGMA user_version = {FORMAT}; COMMIT;"
        )
        with self._store:
            row = json.dumps(settings), _packed(inventory)
            self._store.execute("INSERT INTO run VALUES (?, ?)", row)

    def _check_same(
        self, version: int, saved: str, files: bytes, settings: dict[str, Any], now: pl.DataFrame
    ) -> None:
        found = ["the version of starsieve"]
        if version in (1, FORMAT):
            found = differences(saved, settings) + changes(_unpacked(files), now)
        if found:
            hint = " A release may bring a new bundled model." if "the model" in found else ""
            raise StarsieveError(
                f"{self.output}: cannot resume, as this run differs from the interrupted one in: "
                f"{'; '.join(found)}.{hint} Repeat that run as it was, or leave out `resume=True` "
                "to start afresh."
            )

    def _stars(self, part: int) -> pl.DataFrame:
        """Each `row` of a part, and what identifies its star."""
        if self._version() == FORMAT:
            return self._read("keys", part).drop("position", strict=False).with_row_index("row")
        rows = self._read("frame", part).with_row_index("row")
        if "status" in rows.columns:  # what could not be read then may be read now
            rows = rows.filter(~pl.col("status").str.contains(":"))
        return rows.select(pl.selectors.by_name("row", "id", "n_points", require_all=False))

    def _read(self, name: str, part: int) -> pl.DataFrame:
        with self._explained():
            found = self._store.execute(f"SELECT {name} FROM parts WHERE rowid = ?", [part])
            return next((_unpacked(saved) for (saved,) in found.fetchall()), pl.DataFrame())

    def _column(self, name: str) -> Iterator[Any]:
        with self._explained():
            for (value,) in self._store.execute(f"SELECT {name} FROM parts ORDER BY rowid"):
                yield value

    def _remove_leftovers(self) -> None:
        """The half-written outputs of killed runs."""
        for path in self.output.parent.glob(f".{'[0-9a-f]' * 12}.{glob.escape(self.output.name)}"):
            path.unlink()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
                cause = "another run is writing it. Wait for that run, or choose another name."
            elif _is_damage(error):
                cause = f"its saved progress is damaged. {_AFRESH}"
            else:
                cause = (
                    f"cannot be written ({getattr(error, 'strerror', None) or error}). Check the "
                    "folder's permissions and free space, then run again with `resume=True`."
                )
            raise StarsieveError(f"{self.output}: {cause}") from error


def _is_damage(error: Exception) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT"))


def _packed(frame: pl.DataFrame) -> bytes:
    return frame.write_ipc(None, compression="lz4").getvalue()


def _unpacked(saved: bytes) -> pl.DataFrame:
    return pl.read_ipc(io.BytesIO(saved))
