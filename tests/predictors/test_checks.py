"""A damaged predictor is refused, or else it still predicts within its arrays."""

from dataclasses import fields, replace

import numpy as np
import pytest
from learning_tables import LEVELS, mixed_table
from scipy import sparse

from starsieve import StarsieveError
from starsieve.classifiers import C45, CART, KNN, SVM, Logistic, NaiveBayes, RandomForest
from starsieve.predictors import Predictor, forest, neighbours

X, Y = mixed_table(45)


def damaged(predictor):
    """Copies with one field of the wrong type or length, or one index far off."""
    for field in fields(predictor):
        value = getattr(predictor, field.name)
        wrong = [None, "text", -1]
        if isinstance(value, Predictor):
            wrong += damaged(value)
        elif isinstance(value, np.ndarray) and value.size:
            wrong += [value[:-1], value[None], value.astype(np.float32)]
            for number in (-2, 0, 100) if value.dtype.kind == "i" else ():
                for at in (0, value.size // 2, -1):
                    wrong.append(value.copy())
                    wrong[-1][at] = number
        yield from (replace(predictor, **{field.name: each}) for each in wrong)


@pytest.mark.parametrize(
    ("model", "form"),
    [
        (C45(), np.asarray),
        (CART(ccp_alpha=0.0), np.asarray),
        (KNN(), np.asarray),
        (KNN(), sparse.csr_array),
        (Logistic(), np.asarray),
        (NaiveBayes(), np.asarray),
        (RandomForest(3, max_features=1), np.asarray),
        (SVM(C=1.0, gamma=0.1), sparse.csr_array),
    ],
)
def test_damage_is_refused_or_harmless(model, form, monkeypatch):
    predictor = model.set_params(categorical_features=LEVELS).fit(form(X), Y).predictor_
    # As plain Python, a kernel raises where the compiled one would read out of bounds.
    kernels = [
        (forest, "_add_leaves"),
        (neighbours, "_to_dense_rows"),
        (neighbours, "_to_sparse_rows"),
    ]
    for module, name in kernels:
        monkeypatch.setattr(module, name, getattr(module, name).py_func)
    refused = 0
    for copy in damaged(predictor):
        try:
            copy.check(6, 3)
        except StarsieveError:
            refused += 1
        else:
            assert copy.predict_proba(X[:9]).shape == (9, 3)
    assert refused > 20
