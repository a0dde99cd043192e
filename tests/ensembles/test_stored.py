"""Ensembles by their command-line names, through a .sieve file."""

import numpy as np
import pytest
from sklearn.datasets import load_wine

from starsieve import Recipe, Table, load_model, train

wine = load_wine()
IDS = [str(row) for row in range(len(wine.data))]
TABLE = Table(wine.data, wine.feature_names, IDS, wine.target_names[wine.target])


def stored(tmp_path, classifier, **params):
    model = train(TABLE, recipe=Recipe(classifier=classifier, params=params))
    model.save(tmp_path / "model.sieve")
    results = load_model(tmp_path / "model.sieve").classify(TABLE)
    assert results.equals(model.classify(TABLE))
    return results


@pytest.mark.parametrize("combiner", ["median", "generalised", "weighted", "stacking"])
@pytest.mark.parametrize("classifier", ["subspace", "cerp", "decimation", "genetic"])
def test_an_ensemble_survives_its_file(tmp_path, classifier, combiner):
    results = stored(tmp_path, classifier, base="bayes", combiner=combiner)
    assert np.mean(results["class"].to_numpy() == TABLE.y) > 0.9


def test_a_cautious_model_remembers_its_threshold(tmp_path):
    results = stored(tmp_path, "cautious", base="bayes", threshold=0.99)
    assert results["class"].null_count() > 0
    assert (results["class"].is_null() == (results["probability"] < 0.99)).all()
