"""A file server over HTTP: folder listings, and downloads that retry and resume."""

import logging
import re
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from pathlib import Path
from typing import TypeVar
from urllib.parse import urldefrag, urljoin

import httpx
from bs4 import BeautifulSoup

from starsieve.errors import StarsieveError

Result = TypeVar("Result")
Progress = Callable[[str, int | None], AbstractContextManager[Callable[[int], None]]]

PAUSES = (0.5, 1, 2, 4, 8)  # seconds before each further try
LONGEST_PAUSE = 600  # that a server may ask for
MEGABYTE = 1_000_000

# Entries become names on disk, so nothing that could leave a folder passes.
_ENTRY = re.compile(r"\w[\w.+-]*/?", re.ASCII)

log = logging.getLogger(__name__)


class DamagedDownload(Exception):
    """The bytes that arrived are not the file that was asked for."""


def no_progress(description: str, total: int | None) -> AbstractContextManager:
    return nullcontext(lambda steps: None)


class Server:
    """The files below `root`, a URL that ends in a slash."""

    def __init__(self, client: httpx.Client, root: str, progress: Progress = no_progress) -> None:
        self.client = client
        self.root = root
        self.progress = progress

    def entries(self, folder: str) -> list[str]:
        """The names in a folder's HTML index. Those of folders end in a slash."""
        page = self._get(folder)
        here = urljoin(str(page.url), ".")
        links = BeautifulSoup(page.content, "html.parser").find_all("a", href=True)
        targets = (urldefrag(urljoin(here, str(link["href"]))).url for link in links)
        names = {target.removeprefix(here) for target in targets}
        return sorted(filter(_ENTRY.fullmatch, names))

    def read(self, path: str) -> bytes:
        return self._get(path).content

    def download(self, path: str, target: Path, verify: Callable[[Path], Result]) -> Result:
        """Fetch a large file, and return what `verify` makes of it.

        Bytes gather in a hidden file that outlives a failed run. It takes the final name only
        once `verify` has not raised `DamagedDownload`.
        """
        part = target.with_name(f".{target.name}.part")
        part.parent.mkdir(parents=True, exist_ok=True)
        part.touch()

        def attempt() -> Result:
            self._extend(path, part)
            try:
                return verify(part)
            except DamagedDownload:
                part.write_bytes(b"")
                raise

        result = self._persist(path, attempt, gained=lambda: part.stat().st_size)
        part.replace(target)
        return result

    def _get(self, path: str) -> httpx.Response:
        return self._persist(path, lambda: self.client.get(self.root + path).raise_for_status())

    def _extend(self, path: str, part: Path) -> None:
        """Append the bytes that `part` lacks."""
        have = part.stat().st_size
        headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
        with self.client.stream("GET", self.root + path, headers=headers) as response:
            if response.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
                return  # nothing is left to send
            response.raise_for_status()
            if response.status_code != httpx.codes.PARTIAL_CONTENT:
                have = 0
            length = response.headers.get("Content-Length")
            total = (have + int(length)) // MEGABYTE if length else None
            with (
                self.progress(f"{path} (MB)", total) as advance,
                part.open("ab" if have else "wb") as file,
            ):
                advance(have // MEGABYTE)
                # Raw, since some servers label a .tar.gz as gzip-encoded.
                for chunk in response.iter_raw():
                    file.write(chunk)
                    advance((have + len(chunk)) // MEGABYTE - have // MEGABYTE)
                    have += len(chunk)

    def _persist(
        self, path: str, attempt: Callable[[], Result], gained: Callable[[], int] = lambda: 0
    ) -> Result:
        """Try with growing pauses. A try that got further than any before starts them anew."""
        pauses, furthest = iter(PAUSES), gained()
        while True:
            asked = 0.0
            try:
                return attempt()
            except httpx.HTTPStatusError as error:
                answer = error.response
                cause = f"the server answered {answer.status_code} {answer.reason_phrase}"
                if answer.is_client_error and answer.status_code not in (408, 429):
                    raise StarsieveError(
                        f"{self.root}{path}: {cause}. Check `base_url=`, or try again later."
                    ) from error
                asked = _pause_asked_for(answer)
                if asked > LONGEST_PAUSE:
                    raise StarsieveError(
                        f"{self.root}{path}: {cause}, and asks for a pause of {asked / 60:.0f} "
                        "minutes. Run the command again then: it goes on where it stopped."
                    ) from error
            except (httpx.RequestError, DamagedDownload) as error:
                cause = str(error).rstrip(".") or type(error).__name__
            if gained() > furthest:
                pauses, furthest = iter(PAUSES), gained()
            pause = next(pauses, None)
            if pause is None:
                raise StarsieveError(
                    f"{self.root}{path}: no success in {len(PAUSES) + 1} tries ({cause}). "
                    "Check the connection and run the command again: it goes on where it stopped."
                )
            pause = max(pause, asked)
            log.info("%s: %s. Trying again in %g s.", path, cause, pause)
            time.sleep(pause)


def _pause_asked_for(answer: httpx.Response) -> float:
    """Seconds. `Retry-After` holds either those or a date."""
    asked = answer.headers.get("Retry-After", "")
    try:
        if asked.isdecimal():
            return float(asked)
        until = parsedate_to_datetime(asked).replace(tzinfo=UTC)  # HTTP's dates are in GMT
    except (ValueError, OverflowError):
        return 0
    return round((until - datetime.now(UTC)).total_seconds())
