"""A model learns a new survey from a few labels, and says which stars to label."""

import logging
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import starsieve
from starsieve import LightCurves, StarsieveError
from starsieve.model.adapting.suggesting import representatives
from starsieve.simulation import KINDS

V1 = Path(__file__).parents[1] / "stored/v1"


def stars_of(kinds, each, seed, scale=1.0):
    """Curves, and their classes. `scale` shrinks the amplitudes, as an infrared band does."""
    random, stars, labels = np.random.default_rng(seed), [], []
    for kind in np.repeat(kinds, each):
        time = np.sort(random.integers(900, size=150) + random.uniform(0, 0.3, 150))
        signal = 0 * time if kind == "CONST" else KINDS[kind].simulate(time, random)
        stars.append((time, random.normal(15 + scale * signal, 0.004), np.full(150, 0.004)))
        labels.append("CONST" if kind == "CONST" else KINDS[kind].label)
    return LightCurves.from_arrays(stars), np.array(labels)


def share_right(model, curves, labels, **options):
    return np.mean(model.classify(curves, **options)["class"].to_numpy() == labels)


@pytest.fixture(scope="module")
def infrared():
    """The bundled model, adapted to a band in which everything varies an eighth as much."""
    return starsieve.adapt(*stars_of(["RRC", "DCEP", "EW"], 10, 0, scale=1 / 8))


def test_ten_labels_a_class_beat_the_starting_model(infrared):
    curves, labels = stars_of(["RRC", "DCEP", "EW"], 25, 1, scale=1 / 8)
    before, after = (share_right(m, curves, labels) for m in (starsieve.load_model(), infrared))
    assert after > max(before + 0.15, 0.8)
    assert infrared.summary["balanced accuracy"] >= infrared.summary["that of the starting model"]


def test_ordinary_stars_and_classes_without_a_label_stay(infrared):
    assert infrared.classes == starsieve.load_model().classes
    assert set(infrared.classify(stars_of(["CONST"], 10, 2)[0])["status"]) == {"not variable"}
    assert share_right(infrared, *stars_of(["M", "DSCT"], 10, 2)) >= 0.8
    among = infrared.classify(stars_of(["M"], 5, 2)[0], classes=["CEP", "ECL", "RRLYR"])
    assert "LPV" not in among["class"]


def test_a_class_of_ones_own_is_learned_and_stored(tmp_path):
    def renamed(each, seed):
        curves, labels = stars_of(["EA", "EW", "RRAB"], each, seed)
        return curves, np.where(np.arange(len(labels)) < each, "Algol", labels)

    model = starsieve.adapt(*renamed(8, 3))
    model.save(tmp_path / "own.sieve")
    curves, labels = renamed(15, 4)
    assert share_right(model, curves, labels) > 0.85
    assert starsieve.classify(curves, tmp_path / "own.sieve").equals(model.classify(curves))


def test_subtypes_of_ones_own():
    curves, labels = stars_of(["RRAB", "RRC"], 6, 5)
    model = starsieve.adapt(curves, labels, subtypes=["slow"] * 6 + ["rrc"] * 6)
    found = model.classify(stars_of(["RRAB", "RRC"], 10, 6)[0])["subtype"].to_numpy()
    assert np.mean(found == np.repeat(["slow", "RRC"], 10)) >= 0.85


def test_one_label_in_any_letter_case_among_unlabelled_stars(caplog):
    curves, _ = stars_of(["RRAB", "CONST"], 3, 7)
    with caplog.at_level(logging.INFO, "starsieve"):
        model = starsieve.adapt(curves, {curves.ids[0]: "rrlyr", curves.ids[4]: "const"})
    assert len(model.classes) == 16
    assert sum(model.summary["rows"].values()) == model.summary["rows"]["RRLYR"] == 1
    assert "one label a class" in caplog.text


def test_cross_validation_does_not_flatter_random_labels():
    curves, _ = stars_of(["RRAB"], 40, 8)
    model = starsieve.adapt(curves, np.random.default_rng(0).permutation(["a", "b"] * 20))
    assert model.summary["balanced accuracy"] < 0.72


def test_a_released_model_can_be_adapted():
    model = starsieve.adapt(*stars_of(["M", "RRAB"], 8, 9), V1 / "curves.sieve")
    assert share_right(model, *stars_of(["M", "RRAB"], 10, 10)) >= 0.9


def test_what_cannot_be_adapted_is_refused():
    curves, labels = stars_of(["RRAB"], 2, 0)
    with pytest.raises(StarsieveError, match="rows of a table"):
        starsieve.adapt(curves, labels, V1 / "tables-auto.sieve")
    with pytest.raises(StarsieveError, match="No usable star"):
        starsieve.adapt(curves, ["", ""])
    with pytest.raises(StarsieveError, match="1 to 1,000"):
        starsieve.suggest(curves, 5000)


def test_suggestions_cover_rare_classes_and_pass_over_constant_and_labelled_stars():
    curves, labels = stars_of(["RRAB", "CONST", "M", "DSCT", "EW"], [40, 20, 2, 2, 2], 11)
    label_of = dict(zip(curves.ids, labels, strict=True))
    first = starsieve.suggest(curves, 8)["id"]
    assert {label_of[star] for star in first} == {"RRLYR", "LPV", "DSCT", "ECL"}
    second = starsieve.suggest(curves, 8, labels={star: label_of[star] for star in first})["id"]
    assert len({*first, *second}) == 16


@given(st.integers(0, 2**32 - 1), st.integers(1, 6))
def test_representatives_equal_a_plain_greedy_choice(seed, n):
    random = np.random.default_rng(seed)
    scores, worth = random.normal(size=(25, 8)), random.random(25)
    distances, picks = cdist(scores, scores), [0]
    for _ in range(n):
        costs = [worth @ distances[[*picks, star]].min(axis=0) for star in range(25)]
        picks.append(int(np.argmin(costs)))
    done = np.arange(25) == 0
    assert representatives(scores, worth, done, n, np.eye(25, dtype=bool)) == picks[1:]


def test_suggestions_filled_in_are_a_labels_file(cli, tmp_path):
    curves, labels = stars_of(["RRAB", "M"], 6, 12)
    frames = (curves[at].to_frame().with_columns(id=pl.lit(f"s{at}")) for at in range(12))
    pl.concat(frames).write_csv(tmp_path / "curves.csv")
    cli("suggest", "curves.csv", "-n", 8, "-o", "labels.csv", cwd=tmp_path)
    train = "train", "curves.csv", "--labels", "labels.csv", "--from", "bundled", "-o", "m.sieve"
    assert "Fill it in" in cli(*train, cwd=tmp_path, code=2).stderr

    listed = pl.read_csv(tmp_path / "labels.csv")
    own = [f"my {labels[int(star[1:])]}" for star in listed["id"]]
    listed.with_columns(label=pl.Series(own)).write_csv(tmp_path / "labels.csv")
    assert "adapting beat it" in cli(*train, cwd=tmp_path).stderr
    assert starsieve.load_model(tmp_path / "m.sieve").classes[-2:] == ["my LPV", "my RRLYR"]
    assert "--classifier" in cli(*train, "--classifier", "svm", cwd=tmp_path, code=2).stderr
