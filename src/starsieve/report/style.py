"""The look of every figure, and the ways that a figure leaves the program."""

import base64
import io
import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

from matplotlib import style, ticker
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from starsieve.errors import StarsieveError, some_of
from starsieve.files.atomic import atomic_path

INK, MUTED, ACCENT, WARM = "#1d2433", "#667085", "#2f5fc4", "#d9622b"
PALETTE = (
    *(ACCENT, WARM, "#1f9e7a", "#c2408f", "#d9a400", "#4fb0dd"),
    *("#7a55c7", "#8a5a3c", "#7fa82e", "#55627a", "#ef8fa3", "#cf1130"),
    *("#0f6470", "#b9a4ef", "#14161c", "#7d1746"),
)
BAND_COLOURS = {
    **{"u": "#7a55c7", "b": ACCENT, "bp": ACCENT, "c": "#4fb0dd", "g": "#1f9e7a", "v": "#7fa82e"},
    **{"o": WARM, "r": "#cf1130", "rp": "#cf1130", "i": "#d9a400", "z": "#8a5a3c"},
}
IMAGE_SUFFIXES = (".png", ".pdf", ".svg", ".jpg", ".jpeg")

_SETTINGS = {
    "text.parse_math": False,  # a $ in an id is a dollar sign
    "text.color": INK,
    "font.size": 9,
    "axes.edgecolor": "#98a2b3",
    "axes.labelcolor": INK,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#eef0f4",
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "legend.frameon": False,
    "savefig.dpi": 150,
    "svg.fonttype": "none",
    "svg.hashsalt": "starsieve",  # the same result gives the same page
}


@contextmanager
def drawing(width: float, height: float) -> Iterator[Figure]:
    """A figure of this size in inches. Save it inside the block, where the style holds."""
    with style.context(["default", _SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield Figure(figsize=(width, height), layout="constrained")


def embedded(figure: Figure, as_pixels: bool = False) -> str:
    """The figure as a `data:` URL. Pixels take less room than thousands of points."""
    image = io.BytesIO()
    if as_pixels:
        figure.savefig(image, format="png", dpi=125)
    else:
        figure.savefig(image, format="svg", metadata={"Date": None})
    kind = "png" if as_pixels else "svg+xml"
    return f"data:image/{kind};base64," + base64.b64encode(image.getvalue()).decode()


def check_image_suffix(path: str | os.PathLike[str]) -> None:
    if Path(path).suffix.lower() not in IMAGE_SUFFIXES:
        raise StarsieveError(
            f"{path}: its suffix names no image format. Use one of {some_of(IMAGE_SUFFIXES)}."
        )


def save(figure: Figure, path: str | os.PathLike[str]) -> None:
    with atomic_path(path) as scratch:
        figure.savefig(scratch)


def colours(names: Iterable[str]) -> dict[str, str]:
    return dict(zip(names, cycle(PALETTE)))


def band_colours(names: Sequence[str]) -> list[str]:
    """A usual filter's own colour, unless another band has taken it."""
    own = [BAND_COLOURS.get(name.lower()) for name in names]
    spare = cycle(colour for colour in PALETTE if colour not in own)
    return [
        colour if colour and colour not in own[:at] else next(spare)
        for at, colour in enumerate(own)
    ]


def plain_log_labels(axis: Axis) -> None:
    """Label a logarithmic axis 0.1, 1, 10, and between those where it is short."""
    low, high = sorted(axis.get_view_interval())
    steps = (1,) if high / low > 300 else (1, 2, 5)
    axis.set_major_locator(ticker.LogLocator(subs=steps))
    axis.set_major_formatter(lambda value, _: f"{value:,g}")
    axis.set_minor_formatter(ticker.NullFormatter())


def shorten(text: str, most: int = 60) -> str:
    """Cut out the middle, since the ends of names and paths tell them apart."""
    text = " ".join(text.split()) if not text.isprintable() else text
    text = "".join(filter(str.isprintable, text))
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-((most - 1) // 2) :]}"
