import numpy as np
import polars as pl
import pytest
from matplotlib.image import imread

from starsieve import LightCurves, StarsieveError, report
from starsieve.report import style
from starsieve.report.folding import magnitude_limits

PERIOD = 3.21
MARKUP = "a$\\nonsense{$_^星"
TIME = np.sort(np.random.default_rng(0).uniform(0, 200, 120))
MAG = 15 + 0.4 * np.sin(2 * np.pi * TIME / PERIOD)


def results(curves, name=MARKUP):
    usable = pl.col("status") == "ok"
    return pl.DataFrame({"id": curves.ids, "status": curves.status}).with_columns(
        pl.when(usable).then(pl.lit(name)).alias("class"),
        pl.when(usable).then(0.75).alias("probability"),
        pl.when(usable).then(0.25).alias("p_other"),
        pl.when(usable).then(0.75).alias(f"p_{MARKUP}"),
        period=pl.lit(None, pl.Float64),
    )


@pytest.fixture
def draw(monkeypatch, tmp_path):
    """Plot the curves to a file, and return the figure's panels."""
    figures, save = [], style.save
    monkeypatch.setattr(style, "save", lambda *given: (save(*given), figures.append(given[0])))

    def run(curves, periods=None, name=MARKUP):
        report.plot_stars(curves, results(curves, name), tmp_path / "stars.png", periods)
        return figures[-1].axes

    return run


@pytest.mark.filterwarnings("error")
def test_a_star_is_upside_down_and_folded_twice_and_its_names_stay_text(draw):
    raw, folded, periodogram, classes = draw(LightCurves.from_arrays([(TIME, MAG)], [MARKUP]))
    assert raw.yaxis_inverted()
    assert folded.yaxis_inverted()
    assert raw.get_title("left") == f"{MARKUP}  ·  {MARKUP} (0.75)"
    phase, mag = folded.lines[0].get_data()
    assert len(phase) == 2 * len(TIME)
    assert 1.95 < phase.max() < 2
    assert mag == pytest.approx(15 + 0.4 * np.cos(2 * np.pi * phase), abs=0.03)
    outline = periodogram.collections[0].get_paths()[0].vertices
    assert outline[outline[:, 1].argmax(), 0] == pytest.approx(PERIOD, rel=0.01)
    assert [bar.get_width() for bar in classes.patches] == [0.75, 0.25]


def test_a_sheet_goes_on_past_unusable_stars_and_takes_given_periods(draw):
    stars = [([], []), (TIME[:3], MAG[:3]), (TIME, MAG * 0 + 15), (TIME * 0, MAG), (TIME, MAG)]
    curves = LightCurves.from_arrays(stars)
    panels = draw(curves, np.array([np.nan] * 4 + [7.5]))
    assert len(panels) == 20
    assert curves.status[1] in panels[4].get_title("left")
    assert "7.5 d" in panels[17].get_xlabel()


def test_every_band_is_drawn_with_its_own_fit(draw):
    band = np.where(np.arange(len(TIME)) % 3, "r", "_g$")
    mag = np.where(band == "r", MAG, 1.5 * MAG - 6)
    curves = LightCurves.from_points(TIME, mag, None, [0, len(TIME)], band=band)
    raw, folded, *_ = draw(curves)
    assert [text.get_text() for text in raw.get_legend().texts] == ["r", "_g$"]
    assert [len(line.get_xdata()) for line in raw.lines] == [80, 40]
    ranges = [np.ptp(fit.get_ydata()) for fit in folded.lines[1::2]]
    assert ranges == pytest.approx([0.8, 1.2], rel=0.05)


def test_a_crowded_fold_is_aligned_and_binned(draw):
    random = np.random.default_rng(0)
    time, band = np.sort(random.uniform(0, 200, 3000)), np.tile(["r", "r", "g"], 1000)
    mag = random.normal(15 + 0.4 * np.sin(2 * np.pi * time / PERIOD) + (band == "g"), 0.1)
    folded = draw(LightCurves.from_points(time, mag, None, [0, 3000], band=band))[1]
    assert folded.get_ylabel() == "Magnitude, aligned to r"
    phase, binned = folded.lines[-1].get_data()
    assert len(phase) == 101
    assert binned == pytest.approx(15 + 0.4 * np.cos(2 * np.pi * phase), abs=0.08)


def test_a_supernova_is_folded_only_on_a_period_that_is_given(draw):
    curves = LightCurves.from_arrays([(TIME, MAG)])
    assert "no period" in draw(curves, name="SN")[1].get_xlabel()
    assert "2 d" in draw(curves, np.array([2.0]), "SN")[1].get_xlabel()


def test_sixteen_classes_and_repeated_filters_have_colours_of_their_own():
    assert len(set(style.colours("abcdefghijklmnop").values())) == 16
    assert len(set(style.band_colours(["r", "R", "", "zg", "g", "W1"]))) == 6


def test_a_wild_point_is_left_off_the_scale_but_a_narrow_eclipse_is_not():
    assert magnitude_limits(np.append(MAG, 40))[0] < 16
    assert magnitude_limits(np.append(np.tile(MAG, 10), [39, 40, 40, 39]))[0] > 40


def test_too_many_stars_and_a_wrong_suffix_are_refused(tmp_path):
    curves = LightCurves.from_arrays([(TIME, MAG)] * 41)
    with pytest.raises(StarsieveError, match="1 to 40 stars, not 41"):
        report.plot_stars(curves, results(curves), tmp_path / "stars.png")
    with pytest.raises(StarsieveError, match=r"Use one of \.png"):
        report.plot_stars(curves, results(curves), tmp_path / "stars.csv")


def test_the_command_draws_the_stars_it_finds_and_names_the_others(tmp_path, cli):
    for name in "abc":
        np.savetxt(tmp_path / f"{name}.dat", np.column_stack([TIME, MAG, MAG * 0 + 0.01]))
    picture = tmp_path / "out" / "sheet.png"
    done = cli("plot", tmp_path, "--id", "c", "--id", "z", "--id", "a", "-o", picture, code=1)
    assert "No star has the id z. Ids here look like a, b, c." in done.stderr
    assert imread(picture).shape[:2] == (705, 2100)  # two rows
    assert (
        "No star has the id z" in cli("plot", tmp_path, "--id", "z", "-o", picture, code=2).stderr
    )
    assert "above zero" in cli("plot", tmp_path, "--fold", "0", "-o", picture, code=2).stderr
    cli("plot", tmp_path / "a.dat", "--fold", "6.42", "-o", tmp_path / "out" / "a.svg")
    assert "for a period of 6.42 d" in (tmp_path / "out" / "a.svg").read_text(encoding="utf-8")
