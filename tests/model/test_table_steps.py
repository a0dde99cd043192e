"""What a recipe does to a table, and how a model tells that a new one is shifted."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import starsieve
from starsieve.errors import StarsieveError
from starsieve.model import Recipe
from starsieve.tables import Table


def expression(seed: int, n_rows: int = 40, n_columns: int = 300) -> Table:
    levels = np.random.default_rng(99).normal(8, 2, n_columns)
    X = levels + np.random.default_rng(seed).normal(size=(n_rows, n_columns))
    y = np.resize(["ill", "well"], n_rows)
    X[y == "ill", :10] += 2
    return Table(X, [f"g{at}" for at in range(n_columns)], [f"s{at}" for at in range(n_rows)], y)


@pytest.mark.parametrize("cut", [{}, {"select": "infogain", "keep": 20}])
def test_a_shifted_table_is_novel_and_one_like_the_training_table_is_not(cut, tmp_path, caplog):
    starsieve.train(expression(0), recipe=Recipe(classifier="logistic", **cut)).save(tmp_path / "m")
    new = expression(1)
    assert starsieve.classify(new, tmp_path / "m")["novelty"].median() < 0.25
    assert "shifted" not in caplog.text
    for moved in (new.X + 2, 2**new.X, np.log2(new.X.clip(1))):
        caplog.clear()
        assert starsieve.classify(replace(new, X=moved), tmp_path / "m")["novelty"].median() > 0.5
        assert "shifted" in caplog.text


def test_ranks_carry_a_model_to_a_platform_with_another_scale_and_more_genes(tmp_path, caplog):
    recipe = Recipe(classifier="logistic", transform="rank", drop_column="g299")
    starsieve.train(expression(0), recipe=recipe).save(tmp_path / "m")
    new = expression(1)
    names = [*new.feature_names, *(f"more{at}" for at in range(300))]
    other = replace(new, X=np.hstack([2**new.X, np.zeros_like(new.X)]), feature_names=names)
    answers = starsieve.classify(other, tmp_path / "m")
    assert answers.equals(starsieve.classify(new, tmp_path / "m"))
    assert (answers["class"].to_numpy() == new.y).mean() > 0.9
    assert "shifted" not in caplog.text


def test_dropped_classes_and_columns_are_not_learned():
    table = expression(0, n_columns=12)
    labels = ["QC"] * 4 + table.y[4:].tolist()
    recipe = Recipe(classifier="bayes", drop_class="QC", drop_column=["g0"])
    model = starsieve.train(table, labels, recipe, groups=np.arange(40) // 2)
    assert (model.classes, model.feature_names) == (["ill", "well"], table.feature_names[1:])
    with pytest.raises(StarsieveError, match=r"no class qc\. The classes are QC, ill, well"):
        starsieve.train(table, labels, replace(recipe, drop_class="qc"))


@pytest.mark.parametrize("target", [np.linspace(0.5, 9, 18), np.arange(18) % 14 + 40])
def test_a_continuous_target_is_refused(target):
    with pytest.raises(StarsieveError, match="no regression"):
        starsieve.train(expression(0, 18), target)


def test_a_stored_profile_gives_its_stored_novelty():
    stored = Path(__file__).parents[1] / "stored"
    table = starsieve.read_table(stored / "v1/table.arff")
    answers = starsieve.classify(table, stored / "v2/tables-rank.sieve")
    expected = pl.read_csv(stored / "v2/tables-rank.csv", schema_overrides={"id": pl.String})
    assert_frame_equal(answers.select(expected.columns), expected, abs_tol=1e-3)
