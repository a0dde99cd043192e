"""Small tables for the tests of classifiers."""

import numpy as np

LEVELS = {3: ["red", "green", "blue", "never seen"], 4: ["no", "yes"]}


def mixed_table(n_rows=150, n_classes=3, seed=0, missing=0.05):
    """Two telling numeric columns, a mostly empty one, two nominal ones and a constant."""
    random = np.random.default_rng(seed)
    y = np.arange(n_rows) % n_classes
    X = np.column_stack(
        [
            random.normal(3 * y, 1),
            np.round(random.normal(-y, 1), 1),
            random.normal(size=n_rows) * (random.random(n_rows) < 0.08),
            np.where(random.random(n_rows) < 0.8, y % 3, random.integers(3, size=n_rows)),
            random.integers(2, size=n_rows),
            np.full(n_rows, 0.1),
        ]
    )
    X[random.random(X.shape) < missing] = np.nan
    return X, y


def weka_path(shared, name):
    if name.islower():
        return shared / "data/formats/tables/arff" / f"{name}.arff"
    return shared / "data/tables/microarray" / f"{name}.arff.gz"
