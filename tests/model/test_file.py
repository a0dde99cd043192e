import io
import json
import zipfile
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from simulated import simulated_stars

import starsieve
from starsieve import Recipe, StarsieveError, Table
from starsieve.ensembles.registry import CLASSIFIERS
from starsieve.model import file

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
        ({"format_version": 2}, "newer.*Upgrade"),
        ({"predictor": {"kind": "oracle", "fields": {}}}, "newer"),
        ({"feature_names": [*"abcdef", "period"]}, "newer"),
        ({"classes": ["A", "B"]}, "damaged"),
        ({"feature_names": ["mad", "period"]}, "damaged"),
        ({"predictor": None}, "damaged"),
        ({"familiarity": []}, "damaged"),
    ],
)
def test_a_wrong_manifest_is_named(saved, entries, message):
    with pytest.raises(StarsieveError, match=message):
        starsieve.load_model(with_manifest(saved[1], **entries))


def test_cut_off_missing_pickled_and_oversized_files(saved, tmp_path, monkeypatch):
    (cut := tmp_path / "cut.sieve").write_bytes(saved[1].read_bytes()[:2000])
    pickled = rewritten(saved[1], lambda n, data: as_npy(np.array([{}])) if "/" in n else data)
    for path, message in ((cut, "damaged"), (pickled, "damaged"), (tmp_path / "x", "cannot be")):
        with pytest.raises(StarsieveError, match=message):
            starsieve.load_model(path)
    monkeypatch.setattr(file, "MOST_UNPACKED_BYTES", 1000)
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
