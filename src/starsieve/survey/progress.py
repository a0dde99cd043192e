"""The finished partitions of a run, kept beside its output until that is written.

They are in an SQLite file, which commits each one whole or not at all, and whose lock keeps a
second run out and ends with the process.
"""

import glob
import io
import json
import logging
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from starsieve.curves import ReadSummary
from starsieve.errors import StarsieveError
from starsieve.survey.inventory import changes
from starsieve.survey.tasks import Result

log = logging.getLogger(__name__)

FORMAT = 1  # covers these tables, and where the input is cut, since partitions are only counted
_AFRESH = "Run without --resume to start afresh."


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
                log.warning("Starting afresh. To go on with an interrupted run, add --resume.")
            elif resume:
                log.info("Nothing to resume, so starting from the beginning.")
            self._begin(settings, inventory)

    def __len__(self) -> int:
        return self._store.execute("SELECT count(*) FROM parts").fetchone()[0]

    def n_stars(self) -> int:
        return int(self._store.execute("SELECT total(stars) FROM parts").fetchone()[0])

    def add(self, result: Result) -> None:
        row = len(result.frame), json.dumps(result.tally.to_json()), _packed(result.frame)
        with self._explained(), self._store:
            self._store.execute("INSERT INTO parts VALUES (?, ?, ?)", row)

    def tallies(self) -> Iterator[ReadSummary]:
        return (ReadSummary.from_json(json.loads(saved)) for saved in self._column("tally"))

    def frames(self) -> Iterator[pl.DataFrame]:
        return map(_unpacked, self._column("frame"))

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

    def _earlier_run(self) -> tuple[int, str, bytes] | None:
        (version,) = self._store.execute("PRAGMA user_version").fetchone()
        if version != FORMAT:
            return (version, "", b"") if version else None
        earlier = self._store.execute("SELECT settings, inventory FROM run").fetchone()
        return (version, *earlier) if earlier else None

    def _begin(self, settings: dict[str, Any], inventory: pl.DataFrame) -> None:
        self._store.executescript(
            "BEGIN; DROP TABLE IF EXISTS run; DROP TABLE IF EXISTS parts;"
            "CREATE TABLE run (settings, inventory); CREATE TABLE parts (stars, tally, frame);"
            f"PRAGMA user_version = {FORMAT}; COMMIT;"
        )
        with self._store:
            row = json.dumps(settings), _packed(inventory)
            self._store.execute("INSERT INTO run VALUES (?, ?)", row)

    def _check_same(
        self, version: int, saved: str, files: bytes, settings: dict[str, Any], now: pl.DataFrame
    ) -> None:
        if version != FORMAT:
            found = ["the version of starsieve"]
        else:
            before = json.loads(saved)
            found = [
                _difference(name, before[name], value)
                for name, value in settings.items()
                if before.get(name, value) != value
            ]
            found += changes(_unpacked(files), now)
        if found:
            raise StarsieveError(
                f"{self.output}: cannot resume, as this run differs from the interrupted one in: "
                f"{'; '.join(found)}. Repeat that run as it was, or leave out --resume to start "
                "afresh."
            )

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
                    "folder's permissions and free space, then run again with --resume."
                )
            raise StarsieveError(f"{self.output}: {cause}") from error


def _is_damage(error: Exception) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT"))


def _difference(name: str, before: object, now: object) -> str:
    if any(str(value).startswith("sha256:") for value in (before, now)):
        return name
    before, now = ("not given" if value is None else value for value in (before, now))
    return f"{name} (was {before}, is {now})"


def _packed(frame: pl.DataFrame) -> bytes:
    return frame.write_ipc(None, compression="lz4").getvalue()


def _unpacked(saved: bytes) -> pl.DataFrame:
    return pl.read_ipc(io.BytesIO(saved))
