"""The pages, in a browser. `browse` fails on script errors and on anything loaded."""

from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from starsieve import LightCurves, Table, report
from starsieve.description import describe
from starsieve.evaluation import Comparison, Evaluation
from starsieve.evaluation.comparison import Cell
from starsieve.evaluation.methods import Cut, every_method
from starsieve.report.overview import Overview
from starsieve.report.rank_charts import _cliques

MARKUP = "<b>$\\x{</script>&amp;$"
CLASSES = ["CEP", "RRLYR", MARKUP]


def results(first, count):
    """What `classify` gives. The last class has one star in a thousand."""
    number = np.arange(first, first + count)
    probability = 0.4 + 0.6 * (number * 0.618034 % 1)
    return pl.DataFrame(
        {
            "id": "star-" + pl.Series(number).cast(pl.String),
            "class": pl.Series(CLASSES).gather(np.where(number % 1000 == 7, 2, number % 2)),
            "probability": probability,
            **{f"p_{name}": probability for name in CLASSES},
            "n_points": 900 + 20 * (number % 20),
            "period": pl.Series(np.where(number % 3, 1.0 + number % 17, np.nan), nan_to_null=True),
            "status": "ok",
            "novelty": number * 0.414214 % 1,
            "amplitude": 0.1 + probability,
        }
    )


def sines(ids, n_points=40):
    time = np.sort(np.random.default_rng(0).uniform(0, 30, n_points))
    return LightCurves.from_arrays([(time, 15 + np.sin(time))] * len(ids), ids)


def test_the_classify_table_sorts_filters_and_pages(tmp_path, browse):
    frame = results(0, 40).with_columns(pl.col("id").replace("star-3", MARKUP))
    failed = pl.DataFrame({"id": ["empty"], "n_points": [0], "status": ["no points"]})
    page = report.ClassifyReport()
    page.add(frame)
    page.add(pl.concat([frame.clear(), failed], how="diagonal"))
    page.write(tmp_path / "page.html", sines(page.wanted_ids()))
    seen = browse(
        tmp_path / "page.html",
        """
        sortBy("n_points"); const fewest = column(7).slice(0, 2);
        sortBy("n_points"); const most = column(7)[0];
        sortBy("period"); sortBy("period"); const longest = column(4)[0];
        all("[data-step]")[1].click(); const second = all("output")[0].textContent;
        return {fewest, most, longest, second, stars: all(".star").length,
                doubtful: filter("class=cep probability < 0.6"), unlike: filter("nothing"),
                markup: filter("/script"), bold: all("td b, .label b").length};
        """,
    )
    doubtful = len(frame.filter(pl.col("class") == "CEP", pl.col("probability") < 0.6))
    assert seen["result"] == {
        "fewest": ["0", "900"],
        "most": "1,280",
        "longest": "17",
        "second": "16–30 of 41",
        "stars": 24,
        "doubtful": f"1–{doubtful} of {doubtful}",
        "unlike": "no match",
        "markup": "1–2 of 2",
        "bold": 0,
    }
    assert len(seen["images"]) == 1
    for words in ("Classes of 41 stars", MARKUP, "no points", "The most novel"):
        assert words in seen["text"]


def test_a_million_stars_make_a_small_page_that_says_what_it_sampled(tmp_path, browse):
    page = report.ClassifyReport()
    for first in range(0, 1_000_000, 100_000):
        page.add(results(first, 100_000))
    assert len(page.wanted_ids()) < 400
    page.write(tmp_path / "page.html", sines(page.wanted_ids()[:30], 3000))
    assert (tmp_path / "page.html").stat().st_size < 10e6
    seen = browse(tmp_path / "page.html", "return filter('<b>')")
    assert seen["result"] == "1–15 of 1,000"  # the rare class is there in full
    assert "5,000 of the 1,000,000 stars" in seen["text"]
    assert "499,000" in seen["text"]


def test_a_field_of_constant_stars_does_not_swamp_its_variables(tmp_path, browse):
    variables = results(0, 6).with_columns(
        subtype=pl.when(pl.col("class") == "RRLYR").then(pl.lit("RRAB")), variability=1.0
    )
    variables[0, "class"] = "SN"
    constant = results(6, 9000).select("id", "n_points", variability=pl.col("novelty") / 2)
    page = report.ClassifyReport()
    page.add(
        pl.concat([variables, constant.with_columns(status=pl.lit("not variable"))], how="diagonal")
    )
    page.write(tmp_path / "page.html", sines(page.wanted_ids()))
    seen = browse(
        tmp_path / "page.html",
        """const folds = (id) => all(".star").find((s) => s.querySelector("b").title === id)
                                             .querySelectorAll("svg").length - 1;
           return [column(2).slice(0, 7), all("output")[0].textContent, folds("star-0"),
                   folds("star-3"), all(".counts .track i")[0].style.width]""",
    )
    classes = ["CEP"] * 2 + ["RRLYR"] * 3 + ["SN", "–"]
    assert seen["result"] == [classes, "1–15 of 206", 0, 1, "100%"]
    assert "RRAB 3" in seen["text"]


def test_a_catalogue_s_own_subtype_is_not_counted_as_the_model_s():
    overview = Overview()
    overview.add(
        results(1, 1).with_columns(starsieve_subtype=pl.lit("RRC"), subtype=pl.lit("theirs"))
    )
    assert overview.subtypes == {("RRLYR", "RRC"): 1}
    assert overview.sample["subtype (metadata)"].to_list() == ["theirs"]


def test_the_describe_page_has_a_card_a_star_and_keeps_names_as_text(tmp_path, browse):
    curves = LightCurves.concatenate([sines([MARKUP]), LightCurves.from_arrays([([], [])], ["b"])])
    report.description_report(describe(curves), curves, tmp_path / "page.html")
    seen = browse(tmp_path / "page.html", "return [all('.card').length, all('.card b').length]")
    assert (seen["result"], len(seen["images"])) == ([2, 0], 1)
    for words in (MARKUP, "6.283", curves.status[1]):
        assert words in seen["text"]


@given(st.lists(st.integers(0, 6000), max_size=4))
def test_the_tally_is_the_same_for_any_batches(cuts):
    frame, whole, parts = results(0, 6000), Overview(), Overview()
    whole.add(frame)
    edges = [0, *sorted(cuts), 6000]
    for start, stop in pairwise(edges):
        parts.add(frame[start:stop])
    assert parts.classes == whole.classes
    assert parts.sample.equals(whole.sample)
    assert parts.surest.equals(whole.surest)
    assert parts.doubtful["id"].equals(frame.sort("probability")["id"].head(8))
    assert parts.novel["id"].equals(frame.sort("novelty", descending=True)["id"].head(8))


def test_a_page_is_written_when_no_star_has_a_class(tmp_path):
    nothing = pl.lit(None, pl.String).alias("class")
    page = report.ClassifyReport()
    page.add(results(0, 500).with_columns(nothing, status="cannot read " + pl.col("id")))
    page.write(tmp_path / "page.html")
    assert "other reasons" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_the_evaluate_page_shows_every_part(tmp_path, browse):
    truth = np.arange(60) % 3
    probabilities = np.eye(3)[truth] * 0.7 + 0.1
    probabilities[4], probabilities[5] = [0.9, 0.1, 0], [0.6, 0.1, 0.3]
    predicted = np.where(np.arange(60) == 9, -1, probabilities.argmax(axis=1))
    ids = [f"star-{number}" for number in range(60)]
    X = np.column_stack([np.ones(60), truth + np.linspace(0, 1, 60), truth % 2, [np.nan] * 60])
    names = ["flat", MARKUP, "colour", "empty"]
    table = Table(X, names, ids, np.array(CLASSES)[truth], nominal={2: ["red", "blue"]})
    scores = Evaluation(
        CLASSES, ids, truth, probabilities, predicted, None, table, None, sines(ids)
    )
    report.evaluation_report(scores, tmp_path / "page.html")
    seen = browse(
        tmp_path / "page.html",
        """return [all(".confusion td[class]").map((cell) => +cell.textContent), column(1),
                   all(".spread h3").map((name) => name.textContent), all(".star").length]""",
    )
    confusion, mistakes, features, stars = seen["result"]
    assert confusion == [19, 0, 0, 1, 1, 19, 0, 0, 1, 0, 19, 0]
    assert (mistakes, stars) == (["star-4", "star-5"], 2)
    assert features == ["colour", MARKUP, "flat"]
    assert len(seen["images"]) == 3


def test_the_select_page_shows_the_mass_at_the_cut(tmp_path, browse):
    names = [MARKUP, "b", "c", "d"]
    report.selection_report(names, np.array([5, 3, 2, -1]), 2, "cmim", tmp_path / "page.html")
    seen = browse(tmp_path / "page.html", "return [column(2), column(4), column(5)]")
    assert seen["result"] == [
        names,
        ["50.0%", "80.0%", "100.0%", "100.0%"],
        ["kept", "kept", "dropped", "dropped"],
    ]


@pytest.mark.parametrize("n_columns", [0, 1, 100_000])
def test_a_ranking_of_zeros_is_called_meaningless(tmp_path, n_columns):
    page = tmp_path / "page.html"
    report.selection_report(["x"] * n_columns, np.zeros(n_columns), min(n_columns, 1), "su", page)
    assert "this order means nothing" in page.read_text(encoding="utf-8")
    assert page.stat().st_size < 2e6


def test_the_compare_page_shows_ranks_tests_and_failures(tmp_path, browse):
    methods = every_method(["cmim", "su"], [Cut(mass="10%"), Cut(mass="50%")], ["bayes"])
    cells = [
        Cell(data_set, name, 100, 0.9, 0.5 + 0.1 * place, 10.0 * place, 0.1)
        for data_set in (MARKUP, "b", "c")
        for place, name in enumerate(methods)
    ]
    cells[0] = Cell(MARKUP, cells[0].method, 100, error="out of memory")
    comparison = Comparison(methods, cells, 10, control="cmim, mass 10%")
    report.comparison_report(comparison, tmp_path / "page.html")
    seen = browse(tmp_path / "page.html", "return column(2).slice(0, 4)")
    assert seen["result"] == ["1.00", "2.00", "3.00", "4.00"]
    assert len(seen["images"]) == 2
    for words in (f"failed on {MARKUP}: out of memory", "too few", "against cmim, mass 10%"):
        assert words in seen["text"]


def test_bars_join_the_longest_runs_of_ranks_within_the_critical_difference():
    assert _cliques(np.array([1, 1.5, 2, 2.9, 5, 7, 7.5]), 1) == [(0, 2), (2, 3), (5, 6)]
