"""Fill a template and write it as one file. Templates escape all that they are given."""

import os
from math import isfinite
from numbers import Integral, Real
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from starsieve.files.atomic import atomic_path
from starsieve.report.style import shorten
from starsieve.version import __version__

MOST_TABLE_ROWS = 5000


def write_page(template: str, path: str | os.PathLike[str], **content: Any) -> None:
    environment = Environment(
        loader=PackageLoader("starsieve.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"show": show, "percent": percent}
    page = environment.get_template(template).render(version=__version__, **content)
    with atomic_path(path) as scratch:
        scratch.write_text(page, encoding="utf-8", errors="replace")


def show(value: Any, form: str = ".3f") -> str:
    """A value as a reader sees it. `form` is for numbers that are not whole."""
    if isinstance(value, Integral) and not isinstance(value, bool):
        return f"{value:,}"
    if isinstance(value, Real) and not isinstance(value, bool):
        return format(value, form) if isfinite(value) else "–"
    return "–" if value is None else shorten(str(value), 80)


def percent(share: float) -> str:
    """A share as a CSS or SVG length."""
    return f"{100 * share:.2f}%" if isfinite(share) else "0%"
