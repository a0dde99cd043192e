"""Step through a tar stream.

`tarfile` spends longer on a member's header than we spend on its light curve, and remembers
every header that it has seen.
"""

import os
import re
from collections.abc import Iterator
from tarfile import ReadError
from typing import IO, NamedTuple

_BLOCK = 512
_LONGEST_HEADER = 1 << 20
_PAX_RECORD = re.compile(rb"^\d+ (path|linkpath|size)=(.*)$", re.MULTILINE)
_FILES, _HARD_LINK, _SOFT_LINK = b"07\0", ord("1"), ord("2")
_PAX, _LONG_NAME, _LONG_LINK = b"xLK"


class Member(NamedTuple):
    """A file of `size` bytes, or a link to the member named `target`."""

    name: str
    size: int
    target: str | None = None


def is_tar(head: bytes) -> bool:
    return head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head[100:257]


def members(stream: IO[bytes]) -> Iterator[Member]:
    """Yield each file and link with `stream` at its first byte. The caller reads `size` bytes."""
    extended: dict[bytes, bytes] = {}
    while (header := read_exactly(stream, _BLOCK))[0]:
        kind = header[156]
        size = _size(extended.get(b"size"), header[124:136])
        if kind in _FILES:
            yield Member(_name(header, extended), size)
        elif kind in (_HARD_LINK, _SOFT_LINK):
            name = _name(header, extended)
            target = _text(extended.get(b"linkpath") or header[157:257])
            if kind == _SOFT_LINK:
                target = f"{name}/../{target}"
            yield Member(name, 0, target)
        elif size > _LONGEST_HEADER:
            raise ReadError("a header is too long")
        else:
            body = read_exactly(stream, size + -size % _BLOCK)[:size]
            if kind == _PAX:
                extended.update(_PAX_RECORD.findall(body))
            elif kind in (_LONG_NAME, _LONG_LINK):
                extended[b"path" if kind == _LONG_NAME else b"linkpath"] = body
            else:
                extended = {}
            continue
        extended = {}
        stream.read(-size % _BLOCK)
    stream.read(_LONGEST_HEADER)  # reaching the end makes the decompressor test its checksum


def read_exactly(stream: IO[bytes], size: int) -> bytes:
    data = stream.read(size)
    if len(data) < size:
        raise ReadError("it ends too early")
    return data


def _name(header: bytes, extended: dict[bytes, bytes]) -> str:
    if b"path" in extended:
        return _text(extended[b"path"])
    if header[345] and header[257:263] == b"ustar\0":
        return f"{_text(header[345:500])}/{_text(header[:100])}"
    return _text(header[:100])


def _size(decimal: bytes | None, field: bytes) -> int:
    if field[0] == 0x80:  # GNU tar's binary form, for 8 GiB and more
        return int.from_bytes(field[1:], "big")
    try:
        return abs(int(decimal) if decimal else int(field.strip(b"\0 ") or b"0", 8))
    except ValueError:
        raise ReadError("a header is damaged") from None


def _text(field: bytes) -> str:
    return os.fsdecode(field.partition(b"\0")[0])
