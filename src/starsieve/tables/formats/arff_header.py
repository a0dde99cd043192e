"""The declarations above an ARFF file's @data line."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from starsieve.tables.formats.arff_tokens import LineError, split, strptime_pattern, unquote

ISO_DATE = "yyyy-MM-dd'T'HH:mm:ss"


class Attribute(NamedTuple):
    """A relational attribute counts as a string: its nested rows are kept as their text."""

    name: str
    kind: Literal["numeric", "nominal", "string", "date"]
    levels: tuple[str, ...] = ()
    date_pattern: str = ""


def read_header(lines: Iterator[str]) -> list[Attribute]:
    """Take lines up to and including @data."""
    attributes = []
    depth = 0
    for tokens in filter(None, map(split, lines)):
        keyword = tokens[0].lower()
        if keyword == "@attribute":
            attribute = _attribute(tokens[1:])
            if depth == 0:
                attributes.append(attribute)
            depth += tokens[2].lower() == "relational"
        elif keyword == "@end" and depth:
            depth -= 1
        elif keyword == "@data":
            if depth:
                raise LineError("a relational attribute is still open. Close it with @end")
            if not attributes:
                raise LineError("no @attribute line comes before @data. Declare the columns")
            if len(tokens) > 1:
                raise LineError("values follow @data. Start them on a new line")
            return attributes
        elif keyword != "@relation":
            raise LineError(
                f"{tokens[0][:40]} is not supported here. "
                "Write @relation, @attribute or @data, or start a comment with %"
            )
    raise LineError("the file ends without an @data line. Check that it was saved whole")


def _attribute(tokens: list[str]) -> Attribute:
    if len(tokens) < 2 or tokens[0] in ("{", "}"):
        raise LineError("this @attribute lacks a name or a type. Write @attribute NAME TYPE")
    name, kind = unquote(tokens[0]), tokens[1].lower()
    if tokens[-1] == "}" and len(tokens) > 4 and tokens[-3] == "{":
        raise LineError(f"attribute weights are not supported. Remove {{{tokens[-2]}}}")
    if kind == "{":
        return Attribute(name, "nominal", _levels(name, tokens[2:]))
    if kind.partition("[")[0] in ("numeric", "real", "integer"):
        return Attribute(name, "numeric")
    if kind in ("string", "relational"):
        return Attribute(name, "string")
    if kind == "date":
        pattern = unquote(tokens[2]) if len(tokens) > 2 else ISO_DATE
        return Attribute(name, "date", date_pattern=strptime_pattern(pattern))
    raise LineError(
        f"the attribute {name} has the unknown type {tokens[1]}. Write numeric, string, date, "
        "relational or {a list of labels}, and put quotes around a name with blanks"
    )


def _levels(name: str, tokens: list[str]) -> tuple[str, ...]:
    if tokens[-1:] != ["}"] or "{" in tokens or "}" in tokens[:-1]:
        raise LineError(f"the labels of {name} need one pair of braces on one line: {{a,b}}")
    levels = tuple(map(unquote, tokens[:-1]))
    if len(set(levels)) < len(levels):
        repeated = Counter(levels).most_common(1)[0][0]
        raise LineError(
            f"the attribute {name} lists the label {repeated} twice. "
            "List it once, and put quotes around labels with blanks"
        )
    return levels
