"""One file a star where its bands are separate files, as in OGLE's `I/` and `V/` folders."""

from collections.abc import Iterable, Iterator

from starsieve.curves.naming import Name, parse_name
from starsieve.files.listing import File
from starsieve.files.source import Source
from starsieve.files.sources import sources_in

_OGLE_BAND = "I"


def one_band_a_star(files: Iterable[File], band: str | None) -> Iterator[tuple[Source, Name]]:
    """Walk the files, leaving out a star's other bands.

    The file in `band`, by default I, is used. An archive may hold it anywhere, so a star that
    has none is known only at the end; a second walk then fetches its largest file.
    """
    wanted = {band, band.upper(), band.lower()} if band else {_OGLE_BAND}
    served: set[int] = set()
    waiting: dict[int, tuple[int, str, File]] = {}
    for file, source in sources_in(files):
        name = parse_name(source.name)
        if not name.band:
            yield source, name
            continue
        star = hash((name.folder, name.star))  # a fraction of the memory of the names
        if name.band in wanted:
            served.add(star)
            waiting.pop(star, None)
            yield source, name
        elif star not in served and source.size >= waiting.get(star, (0,))[0]:
            waiting[star] = source.size, source.name, file
    del served
    names = {name for _, name, _ in waiting.values()}
    for _, source in sources_in(dict.fromkeys(file for _, _, file in waiting.values())):
        if source.name in names:
            yield source, parse_name(source.name)
