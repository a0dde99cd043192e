"""Which collections a catalogue has, and one labels file for all that were fetched."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import httpx
import polars as pl

from starsieve.errors import StarsieveError, some_of
from starsieve.files.frames import write_frame
from starsieve.survey.fetch.collection import LABELS, NoPhotometry, fetch_collection
from starsieve.survey.fetch.server import Progress, Server, no_progress
from starsieve.version import __version__

BASE_URL = "https://www.astrouw.edu.pl/ogle/"
CATALOGUES = {"ogle3": "ogle3/OIII-CVS/", "ogle4": "ogle4/OCVS/"}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Fetched:
    """What `fetch_ogle` brought.

    Attributes
    ----------
    labels : Path
        The table of `id`, `label`, `subtype` and `region`.
    stars : dict
        By "region/class", the number of stars.
    failures : dict
        By "region/class", why a collection could not be fetched.
    """

    labels: Path
    stars: dict[str, int]
    failures: dict[str, str]


def fetch_ogle(
    catalogue: str,
    folder: str | os.PathLike[str],
    classes: Sequence[str] = (),
    regions: Sequence[str] = (),
    base_url: str = BASE_URL,
    progress: Progress = no_progress,
) -> Fetched:
    """Download collections of "ogle3" or "ogle4" into `folder`, and write its `labels.csv`.

    What the folder already has is not fetched again, and one collection's failure does not stop
    the others.

    Parameters
    ----------
    catalogue : {"ogle3", "ogle4"}
    folder : path
    classes, regions : sequence of str
        The archive's names in any letter case, such as "cep" and "lmc". By default all.
    base_url : str
        The folder of the archive or a mirror that holds `ogle3/` and `ogle4/`.
    progress : callable
        Takes a description and a total, and gives a context whose value advances a bar.

    Returns
    -------
    Fetched

    Examples
    --------
    >>> fetch_ogle("ogle3", "ogle", classes=["cep"], regions=["lmc"])  # doctest: +SKIP
    """
    root = _root(catalogue, base_url)
    folder = Path(folder)
    stars, failures = {}, {}
    with _client() as client:
        server = Server(client, root, progress)
        for region, star_class in _collections(server, _names(classes), _names(regions)):
            name = f"{region}/{star_class}"
            try:
                stars[name] = fetch_collection(
                    server, region, star_class, folder / catalogue / name
                )
                log.info("%s: %s stars", name, f"{stars[name]:,}")
            except NoPhotometry as error:
                log.warning("%s It is left out.", error)
            except StarsieveError as error:
                failures[name] = str(error)
            except OSError as error:
                raise StarsieveError(
                    f"{folder}: cannot be written ({error.strerror}). Check the folder's "
                    "permissions and free space, and run the command again."
                ) from error
    if not stars:
        raise StarsieveError("\n".join(["No collection was fetched.", *failures.values()]))
    return Fetched(_write_labels(folder), stars, failures)


def _client() -> httpx.Client:
    agent = {"User-Agent": f"starsieve/{__version__}"}
    try:
        return httpx.Client(headers=agent, timeout=60, follow_redirects=True)
    except (ImportError, ValueError, httpx.InvalidURL) as error:
        raise StarsieveError(
            f"The proxy in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY cannot be used ({error}). "
            "Give an http://, https:// or socks5:// address, or unset the variable."
        ) from error


def _root(catalogue: str, base_url: str) -> str:
    if catalogue not in CATALOGUES:
        raise StarsieveError(f"There is no catalogue {catalogue}. Choose {some_of(CATALOGUES)}.")
    try:
        url = httpx.URL(base_url)
    except httpx.InvalidURL as error:
        raise StarsieveError(f"{base_url} is no address ({error}). Check `base_url=`.") from error
    if url.scheme not in ("http", "https") or not url.host:
        raise StarsieveError(f"{base_url}: `base_url=` must start with https:// or http://.")
    return f"{base_url.rstrip('/')}/{CATALOGUES[catalogue]}"


def _names(given: Sequence[str]) -> list[str]:
    """Folder names from what was typed: any case, and lists with commas."""
    return [name for text in given for name in text.lower().replace(",", " ").split()]


def _collections(server: Server, classes: list[str], regions: list[str]) -> list[tuple[str, str]]:
    """The (region, class) pairs that were asked for and that the server's index lists."""
    listed = _folders(server, "")
    _require(regions, listed, "region", server.root)
    offered = [
        (region, star_class)
        for region in listed
        if region.lower() in regions or not regions
        for star_class in _folders(server, f"{region}/")
    ]
    place = f"{server.root} ({', '.join(regions)})" if regions else server.root
    _require(classes, sorted({star_class for _, star_class in offered}), "class", place)
    return [pair for pair in offered if pair[1].lower() in classes or not classes]


def _folders(server: Server, path: str) -> list[str]:
    names = [entry[:-1] for entry in server.entries(path) if entry.endswith("/")]
    return [name for name in names if not name.startswith("phot")]


def _require(wanted: list[str], listed: list[str], what: str, place: str) -> None:
    if not listed:
        raise StarsieveError(
            f"{place}: its index lists no {what}. "
            "`base_url=` must be the folder that holds ogle3/ and ogle4/."
        )
    if missing := [name for name in wanted if name not in map(str.lower, listed)]:
        raise StarsieveError(
            f"{place}: has no {what} {some_of(missing)}. Choose from {', '.join(listed)}."
        )


def _write_labels(folder: Path) -> Path:
    """Join the labels of every collection in the folder, those of earlier runs too."""
    frames = [pl.read_parquet(path) for path in sorted(folder.glob(f"*/*/*/{LABELS}"))]
    labels = pl.concat(frames).unique("id", keep="last", maintain_order=True)
    write_frame(labels, folder / "labels.csv")
    return folder / "labels.csv"
