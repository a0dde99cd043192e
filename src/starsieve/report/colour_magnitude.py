"""The colour-magnitude diagram, of one star or of many."""

from collections.abc import Mapping

import polars as pl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from starsieve.report import style

LEAST_SIGMAS = 4  # for a parallax to place a star
MOST_NAMED = 20
ASSUMED_ERROR = 0.03  # milliarcseconds, where none is given
# Sketches to guide the eye: BP-RP, absolute G, and where the name goes.
SEQUENCES = {
    "main sequence": (
        (-0.3, -0.04, 0.38, 0.82, 1.43, 1.84, 2.5, 3.35),
        (-1.5, 1.0, 2.5, 4.6, 6.8, 8.2, 10.1, 12.4),
        (2.1, 8.2),
    ),
    "giants": ((0.95, 1.2, 1.6, 2.2, 3.2), (3.2, 0.6, -1.0, -2.0, -2.3), (1.7, 0.6)),
    "white dwarfs": ((-0.4, 0.0, 0.5, 1.0), (9.5, 11.7, 13.2, 14.6), (0.4, 12.2)),
}
_PARALLAX, _ERROR = pl.col("parallax"), pl.col("parallax_error").fill_null(ASSUMED_ERROR)


def places(stars: pl.DataFrame) -> pl.DataFrame:
    """The rows that can be drawn, with `magnitude`, `is_absolute` and `is_limit`.

    Magnitudes are apparent unless a third of the stars have a useful parallax. A star with a poor
    one is then drawn as faint as it can be.
    """
    stars = stars.drop_nulls(["g_mag", "bp_rp"])
    is_limit = _PARALLAX < LEAST_SIGMAS * _ERROR
    n_placed = len(stars.filter(~is_limit))
    if 3 * n_placed < len(stars) and (len(stars) > 1 or not stars["parallax"].count()):
        return stars.with_columns(magnitude="g_mag", is_absolute=False, is_limit=False)
    parallax = pl.when(is_limit).then(_PARALLAX.clip(0) + 2 * _ERROR).otherwise(_PARALLAX)
    magnitude = pl.col("g_mag") + 5 * parallax.log10() - 10
    stars = stars.with_columns(magnitude=magnitude, is_absolute=True, is_limit=is_limit)
    return stars.drop_nulls("magnitude")


def draw(axes: Axes, stars: pl.DataFrame, colours: Mapping[str, str]) -> None:
    """Draw the `places` of stars, in the colour of their `class`."""
    is_absolute = stars["is_absolute"].all()
    for name, (colour, magnitude, label) in SEQUENCES.items() if is_absolute else ():
        axes.plot(colour, magnitude, color="#e4e7ec", linewidth=9, solid_capstyle="round", zorder=1)
        axes.text(*label, name, color=style.MUTED, fontsize=8, zorder=1)
    for (is_limit,), some in stars.reverse().group_by("is_limit", maintain_order=True):
        axes.scatter(
            some["bp_rp"],
            some["magnitude"],
            s=60 if len(stars) == 1 else 20 if len(stars) < 1000 else 7,
            c=[colours.get(name, style.WARM) for name in some["class"]],
            marker="^" if is_limit else "o",
            alpha=0.8,
            linewidths=0,
            rasterized=len(stars) >= 1000,
        )
    if stars["is_limit"].any():
        axes.set_title("▲ at least this luminous", loc="right", fontsize=8, color=style.MUTED)
    axes.set(xlabel="BP − RP (mag)", ylabel="Absolute G (mag)" if is_absolute else "G (mag)")
    axes.invert_yaxis()


def diagram(
    stars: pl.DataFrame, colours: Mapping[str, str], size: tuple[float, float] = (6.4, 4.4)
) -> str | None:
    """The picture of a frame of evidence and `class` as a `data:` URL, if any star has a place."""
    placed = places(stars) if len(stars) else stars
    if placed.is_empty() or (len(placed) == 1 and not placed["is_absolute"][0]):
        return None
    with style.drawing(*size) as figure:
        draw(figure.subplots(), placed, colours)
        add_legend(figure, placed, colours)
        return style.embedded(figure)


def add_legend(figure: Figure, stars: pl.DataFrame, colours: Mapping[str, str]) -> None:
    """Name the classes of these stars beside a figure, so that it can go in a paper as it is."""
    if names := [name for name in colours if name in stars["class"]][:MOST_NAMED]:
        marks = [Line2D([], [], color=colours[name], marker="o", linestyle="") for name in names]
        titles = [style.shorten(name, 16) for name in names]
        figure.legend(marks, titles, loc="outside right center", handletextpad=0.1)
