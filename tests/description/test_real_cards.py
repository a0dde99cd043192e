"""On real stars, a card agrees with itself, with its points and with VSX."""

import re

import numpy as np
import polars as pl
import pytest

from starsieve import LightCurves, read_curves
from starsieve.description import describe
from starsieve.description.card import lines
from starsieve.report import panels

STARS = {"catalina-north": 30, "gaia": 12, "sdss-stripe82": 4, "ztf-young-stars": 2}


@pytest.fixture(scope="module")
def cards(shared):
    surveys = (read_curves(shared / "data" / "sky" / f"{name}.parquet") for name in STARS)
    curves = LightCurves.concatenate(
        [
            survey.take(np.linspace(0, len(survey) - 1, count).astype(int))
            for survey, count in zip(surveys, STARS.values(), strict=True)
        ]
    )
    return [(star, curves[at]) for at, star in enumerate(describe(curves, field=False))]


def quoted(cards, pattern):
    """Each star with a figure that its reasons quote. The pattern must occur."""
    found = [
        (star, float(figure.replace(",", "")))
        for star, _ in cards
        for figure in re.findall(pattern, " ".join(star.reasons))
    ]
    assert found, pattern
    return found


def test_reasons_quote_the_figures_of_the_card(cards):
    for star, days in quoted(cards, r"[Aa] period of ([\d.,]+) d(?: is typical|, where)"):
        assert days == pytest.approx(star.period, rel=0.02)
    for star, extent in quoted(cards, r"[Aa]n amplitude of ([\d.]+) mag"):
        main = next(iter(star.bands.values()))
        assert extent == pytest.approx(main.faintest - main.brightest, rel=0.05)
    for star, rise in quoted(cards, r"rise in ([\d.]+)%"):
        assert rise == pytest.approx(100 * star.rise_time, abs=0.51)
    for star, width in quoted(cards, r"minimum ([\d.]+)% of the orbit wide"):
        assert width <= 100 * (star.eclipse_duration or 0.5) + 0.5


def test_a_reason_compares_and_is_of_the_star(cards):
    for star, _ in cards:
        words = " ".join(star.reasons)
        assert not re.search("observed|its errors is|points to|successive", words)
        assert star.secondary_phase or "second minimum" not in words
        for value, low, high in re.findall(
            r"([\d.]+)% .{,40} typical of \S+ \((.+?)% to (.+?)%", words
        ):
            assert float(low) <= float(value) <= float(high)


def test_a_second_minimum_shows_in_the_points(cards):
    binaries = [(star, curve) for star, curve in cards if star.secondary_phase]
    assert len(binaries) > 5
    for star, curve in binaries:
        points = curve.fold(star.period, star.epoch).filter(band=next(iter(star.bands)))
        away = (points["phase"] - star.secondary_phase).abs().to_numpy()
        nearest = points["mag"].to_numpy()[away.argsort()[: max(2, len(away) // 100)]]
        assert nearest.mean() > points["mag"].quantile(0.4), star.id


@pytest.mark.parametrize("name", ["c210-16", "c344-18", "m1399", "svkv70"])
def test_downloads_give_the_entry_in_vsx(shared, name):
    folder = shared / "data" / "stars"
    vsx = pl.read_csv(folder / "vsx.csv").row(by_predicate=pl.col("id") == name, named=True)
    (star,) = describe(read_curves(folder / name, one_star=True))
    assert star.subtype == "EA"
    assert star.period == pytest.approx(vsx["period"], rel=1e-3)
    cycles = (star.epoch_hjd - vsx["epoch_hjd"]) / star.period
    assert abs(cycles - round(cycles)) < vsx["duration"] / 4
    assert re.fullmatch(r"HJD 24\d{5}\.\d+ ± 0\.0+\d\d", dict(lines(star))["Minimum"])
    assert panels.narrow_eclipses(star)[0] == 0
