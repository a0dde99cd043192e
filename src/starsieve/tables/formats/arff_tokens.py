"""ARFF's words: splitting a line, quotes and escapes, and Java's date patterns."""

import re

MISSING = "?"

_TOKEN = re.compile(
    r"""'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*"|[{}]|%.*|['"]|[^\x00- ,{}%]+"""
)
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|u[0-9a-fA-F]{4}|.)")
_LETTERS = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f"}
_ESCAPES = {code: f"\\{code:03o}" for code in range(32)}
_ESCAPES |= {ord(letter): "\\" + name for name, letter in _LETTERS.items()}
_ESCAPES |= {ord(mark): "\\" + mark for mark in "\\'\"%"}
_NEEDS_QUOTES = re.compile(r"""[\x00-\x20\s,{}%'"\\]|\A\??\Z""")

_DATE_PART = re.compile(r"'([^']*)'|([A-Za-z])\2*|.", re.DOTALL)
_DATE_FIELDS = {"yy": "%y", "MMM": "%b", "MMMM": "%B", "EEEE": "%A"}
_DATE_LETTERS = dict(
    zip("yMdDHhmsSaEZXz", [f"%{letter}" for letter in "YmdjHIMSfpazzZ"], strict=True)
)


class LineError(Exception):
    """A fault in one line. The reader adds the file and the line's number."""


def split(line: str) -> list[str]:
    """The words of a line, still in their quotes. As in Weka, commas count as blanks."""
    if line.isascii() and not any(mark in line for mark in "'\"{}%"):
        return line.replace(",", " ").split()
    tokens = []
    for match in _TOKEN.finditer(line):
        token = match[0]
        if token in ("'", '"'):
            raise LineError(f"a quote ({token}) opens and never closes. Close or escape it")
        if token[0] != "%":
            tokens.append(token)
    return tokens


def unquote(token: str) -> str:
    return _ESCAPE.sub(_unescape, token[1:-1]) if token[0] in "'\"" else token


def quote(text: str) -> str:
    return f"'{text.translate(_ESCAPES)}'" if _NEEDS_QUOTES.search(text) else text


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    if len(code) == 1:
        return _LETTERS.get(code, code)
    number = int(code, 8) if len(code) == 3 else int(code[1:], 16)
    return "\ufffd" if 0xD800 <= number < 0xE000 else chr(number)


def strptime_pattern(java_pattern: str) -> str:
    """Translate a pattern of Java's SimpleDateFormat."""

    def translate(part: re.Match[str]) -> str:
        if part[2] is None:
            return (part[0] if part[1] is None else part[1] or "'").replace("%", "%%")
        if part[2] not in _DATE_LETTERS:
            raise LineError(f"the date field {part[0]} is not supported. Declare it as a string")
        return _DATE_FIELDS.get(part[0], _DATE_LETTERS[part[2]])

    return _DATE_PART.sub(translate, java_pattern)
