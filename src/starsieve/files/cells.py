"""What the text of a cell means: a number, a missing value, or text kept from a spreadsheet."""

import logging
from collections.abc import Iterable

import polars as pl

from starsieve.errors import some_of

log = logging.getLogger(__name__)

_MISSING = ["", "?", "-", "--", "—", "–", ".", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none"]
_MISSING += ["#div/0!", "#value!", "#num!", "#ref!", "#null!", "#nv", "missing", "<na>"]
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_COMMA_GROUPS = r"^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$"
_POINT_GROUPS = r"^[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$"
_BLANK_GROUPS = r"^[+-]?[1-9]\d{0,2}([\s'’]\d{3})+([.,]\d*)?$"
_DECIMAL_COMMA = r"^[+-]?[\d.]*,\d+([eE][+-]?\d+)?$"


def is_missing(cells: pl.Series) -> pl.Series:
    """Which text cells are empty, or a usual spelling of "no value"."""
    return cells.alias("").str.strip_chars().str.to_lowercase().is_in(_MISSING).fill_null(True)


def to_numbers(cells: pl.Series) -> pl.Series:
    """The cells as Float64, null where a cell is no number.

    Decimal commas, grouped thousands and Fortran's `1.5D3` are read. Whether `1,234` is near one
    or above a thousand is decided by the other cells.
    """
    numbers = cells.cast(pl.Float64, strict=False)
    if cells.dtype != pl.String or numbers.null_count() == cells.null_count():
        return numbers
    text = cells.alias("")
    odd = numbers.is_null().arg_true()
    odd = odd.filter(text.gather(odd).str.contains(r"^[\s\d+\-−.,'’eEdD]*\d[\s.,]*$"))
    if odd.is_empty():
        return numbers
    tidy = _tidy(text.gather(odd))
    if _comma_is_decimal(tidy, text.filter(numbers.is_not_null())):
        odd = (numbers.is_null() | text.str.contains(_POINT_GROUPS)).arg_true()
        tidy = _without(_tidy(text.gather(odd)), r"\.", where=_POINT_GROUPS)
        tidy = tidy.str.replace(",", ".", literal=True)
    else:
        tidy = _without(tidy, ",", where=_COMMA_GROUPS).str.replace(",", ".", literal=True)
    return numbers.scatter(odd, tidy.cast(pl.Float64, strict=False))


def _tidy(text: pl.Series) -> pl.Series:
    text = text.str.strip_chars().str.replace_all("−", "-", literal=True)
    text = text.str.replace(r"(\d\.\d*)[dD]([+-]?\d+)$", "${1}e${2}")
    return _without(text, r"[\s'’]", where=_BLANK_GROUPS)


def _without(text: pl.Series, mark: str, where: str) -> pl.Series:
    return text.str.replace_all(mark, "").zip_with(text.str.contains(where).fill_null(False), text)


def _comma_is_decimal(odd: pl.Series, plain: pl.Series) -> bool:
    """Judge by the cells that Python cannot read (`odd`) and those that it can (`plain`)."""
    decimal, grouped = odd.str.contains(_DECIMAL_COMMA), odd.str.contains(_COMMA_GROUPS)
    pointed = plain.str.contains(".", literal=True) & ~plain.str.contains(_POINT_GROUPS)
    if (grouped & ~decimal).any() or pointed.any():
        return False
    if (decimal & ~grouped).any():
        return True
    if not grouped.any():
        return False
    # Counts pass through small whole numbers; a measurement to three decimals does not.
    is_decimal = plain.is_empty()
    log.warning(
        "Numbers such as 1,234 are read as %s. If that is wrong, save the file with decimal "
        "points and no thousands separator.",
        "1.234" if is_decimal else "1234",
    )
    return is_decimal


def guarded(text: pl.Expr) -> pl.Expr:
    """Put `'` before text that a spreadsheet would run, and before text that looks guarded."""
    risky = text.str.contains(r"^'*[=+\-@]") & ~text.str.contains(_NUMBER)
    return pl.when(risky).then(text.str.replace("^", "'")).otherwise(text).name.keep()


def unguarded(text: pl.Expr) -> pl.Expr:
    """Undo `guarded`."""
    return text.str.replace(r"^'('*[=+\-@])", "${1}")


def unique_names(names: Iterable[str], file: str) -> list[str]:
    """Give the second `x` the name `x_2`, and so on, and say so."""
    given = list(names)
    taken = set(given)
    if len(taken) == len(given):
        return given
    copies: dict[str, int] = {}
    unique = []
    for name in given:
        copies[name] = copies.get(name, 0) + 1
        while copies[name] > 1 and f"{name}_{copies[name]}" in taken:
            copies[name] += 1
        unique.append(name if copies[name] == 1 else f"{name}_{copies[name]}")
        taken.add(unique[-1])
    repeated = some_of((name for name, count in copies.items() if count > 1), 3)
    log.warning("%s: repeated column names get the suffixes _2, _3 and on: %s.", file, repeated)
    return unique
