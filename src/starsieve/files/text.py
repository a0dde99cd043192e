"""Bytes to text."""


def decode(data: bytes) -> str:
    """Decode UTF-8, or what Windows programs save: UTF-16 with a mark, and Windows-1252."""
    from bs4 import UnicodeDammit

    if not data:
        return ""
    if b"\0" in data and not data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return data.decode(errors="replace")  # no text, which the caller will say
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
