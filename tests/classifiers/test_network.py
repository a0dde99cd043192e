import numpy as np

from starsieve.classifiers import Network


def test_more_epochs_fit_a_small_table_more_closely():
    X = np.random.default_rng(0).normal(size=(100, 4))
    y = (X[:, 0] * X[:, 1] > 0).astype(int)
    fits = (Network(1, width=16, epochs=n).fit(X, y).predict_proba(X) for n in (1, 40, 400))
    few, some, many = (chances[np.arange(100), y].mean() for chances in fits)
    assert few + 0.02 < some < many - 0.02
