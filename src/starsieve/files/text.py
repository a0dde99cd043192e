"""Bytes to text."""


def decode(data: bytes) -> str:
    """Decode UTF-8, or what Windows programs save: UTF-16 with a mark, and Windows-1252."""
    from bs4 import UnicodeDammit

    if not data:
        return ""
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
