import io
import json
import shutil
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from simulated import simulated_stars

import starsieve
from starsieve import Recipe, StarsieveError, Table
from starsieve.ensembles.registry import CLASSIFIERS
from starsieve.model import storage

CURVES, LABELS = simulated_stars(8, classes=("CEP", "ECL", "LPV"))


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "cascade.sieve"
    recipe = Recipe("robust,period", classifier="forest", params={"n_estimators": 5, "augment": 1})
    model = starsieve.train(CURVES, LABELS, recipe)
    model.save(path)
    return model, path


def rewritten(path, change):
    target = path.with_name("changed.sieve")
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(target, "w") as archive:
        for name in source.namelist():
            archive.writestr(name, change(name, source.read(name)))
    return target


def with_manifest(path, **entries):
    def change(name, data):
        return json.dumps(json.loads(data) | entries) if name == "manifest.json" else data

    return rewritten(path, change)


def as_npy(array):
    np.save(content := io.BytesIO(), array)
    return content.getvalue()


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_every_classifier_survives_the_file(name, tmp_path):
    random = np.random.default_rng(0)
    y = np.arange(45) % 3
    X = np.column_stack([random.normal(y, 0.7, (3, 45)).T, (y + random.integers(2, size=45)) % 3])
    X[4, 1] = np.nan
    table = Table(X, list("abcd"), [str(i) for i in range(45)], y, nominal={3: ["=x", "y", "é"]})
    model = starsieve.train(table, recipe=Recipe(classifier=name))
    model.save(tmp_path / "m.sieve")
    results = starsieve.classify(table, tmp_path / "m.sieve")
    assert results.equals(model.classify(table))
    assert (results["class"].to_numpy() == y.astype(str)).mean() > 0.6


def test_a_cascade_survives_the_file_which_holds_no_pickle(saved):
    model, path = saved
    loaded = starsieve.load_model(path)
    assert loaded.classify(CURVES, "always").equals(model.classify(CURVES, "always"))
    assert (loaded.summary, loaded.importances) == (model.summary, model.importances)
    loaded.save(again := path.with_name("again.sieve"))
    assert again.read_bytes() == path.read_bytes()
    assert {name.rpartition(".")[2] for name in zipfile.ZipFile(path).namelist()} == {"json", "npy"}


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({"format_version": 4}, "newer.*Upgrade"),
        ({"predictor": {"kind": "oracle", "fields": {}}}, "newer"),
        ({"classes": ["A", "B"]}, "damaged"),
        ({"subtypes": [["of no class", "x"]]}, "damaged"),
        ({"search": {"min_period": -1}}, "damaged"),
        ({"sieve": None}, "damaged"),
        ({"sieve": []}, "damaged"),
    ],
)
def test_a_wrong_manifest_is_named(saved, entries, message):
    with pytest.raises(StarsieveError, match=message):
        starsieve.load_model(with_manifest(saved[1], **entries))


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({"feature_names": [*"abcdef", "period"]}, "newer"),
        ({"feature_names": ["mad", "period"]}, "damaged"),
        ({"predictor": None}, "damaged"),
        ({"familiarity": []}, "damaged"),
    ],
)
def test_a_wrong_manifest_of_format_1_is_named(entries, message, tmp_path):
    path = shutil.copy(Path(__file__).parents[1] / "stored/v1/curves.sieve", tmp_path)
    with pytest.raises(StarsieveError, match=message):
        starsieve.load_model(with_manifest(Path(path), **entries))


def test_a_model_that_could_not_be_opened_is_not_written(saved, tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "MOST_MANIFEST_BYTES", 500)
    with pytest.raises(StarsieveError, match="could not be opened"):
        saved[0].save(tmp_path / "m.sieve")
    assert not list(tmp_path.iterdir())


def test_an_array_header_without_its_closing_brace(saved):
    broken = rewritten(saved[1], lambda n, data: data.replace(b"}", b" ", 1) if "/" in n else data)
    with pytest.raises(StarsieveError, match="damaged"):
        starsieve.load_model(broken)


@given(st.integers(0, 10**6), st.sampled_from(["the zip", "manifest.json", "arrays/0.npy"]))
def test_a_mutated_file_opens_or_is_refused(saved, seed, victim):
    random = np.random.default_rng(seed)

    def mutated(data, reach):
        data = bytearray(data)
        for at in random.integers(min(len(data), reach), size=3):
            data[-at if victim == "the zip" else at] = random.choice(list(b'0129"{}[],:(.-\xff\0'))
        return bytes(data)

    path = rewritten(
        saved[1],
        lambda name, data: mutated(data, 128 * 99 ** (name[0] == "m")) if name == victim else data,
    )
    if victim == "the zip":
        path.write_bytes(mutated(path.read_bytes(), 4000))
    try:
        assert len(starsieve.load_model(path).classes) == 3
    except StarsieveError as error:
        assert path.name in str(error)


def test_cut_off_missing_pickled_and_oversized_files(saved, tmp_path, monkeypatch):
    (cut := tmp_path / "cut.sieve").write_bytes(saved[1].read_bytes()[:2000])
    pickled = rewritten(saved[1], lambda n, data: as_npy(np.array([{}])) if "/" in n else data)
    for path, message in ((cut, "damaged"), (pickled, "damaged"), (tmp_path / "x", "cannot be")):
        with pytest.raises(StarsieveError, match=message):
            starsieve.load_model(path)
    monkeypatch.setattr(storage, "MOST_UNPACKED_BYTES", 1000)
    with pytest.raises(StarsieveError, match="limit"):
        starsieve.load_model(saved[1])


@given(st.integers(0, 10**6), st.sampled_from([-(10**9), -2, 0, 10**9]))
def test_a_wrong_number_is_refused_or_harmless(saved, seed, wrong):
    random = np.random.default_rng(seed)
    victim = random.choice(zipfile.ZipFile(saved[1]).namelist()[1:])

    def change(name, data):
        if name != victim or not (array := np.load(io.BytesIO(data))).size:
            return data
        array.flat[random.integers(array.size)] = np.array(wrong).astype(array.dtype)
        return as_npy(array)

    with suppress(StarsieveError), np.errstate(all="ignore"):
        results = starsieve.classify(CURVES.take([0, 9]), rewritten(saved[1], change))
        assert results["id"].to_list() == ["CEP-0", "ECL-9"]
