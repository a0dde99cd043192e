"""Perceptrons with two hidden layers, whose probabilities are averaged."""

from dataclasses import dataclass

import numpy as np

from starsieve.arrays import Floats, Matrix
from starsieve.compiled import vector_kernel
from starsieve.predictors.base import Predictor
from starsieve.predictors.decision import softmax
from starsieve.predictors.rows import is_sparse, row_blocks


@dataclass(frozen=True, eq=False)
class Perceptrons(Predictor):
    """Each layer is members x (inputs + 1) x outputs, in float32; the extra input is the bias."""

    kind = "network"

    first: Floats
    second: Floats
    last: Floats

    def predict_proba(self, X: Matrix) -> Floats:
        probabilities = np.zeros((X.shape[0], self.last.shape[2]))
        for rows in row_blocks(X.shape[0], 4 * max(self.first.shape[1:])):
            inputs = X[rows].toarray() if is_sparse(X) else X[rows]
            inputs = np.require(inputs, np.float32, ["C", "W"])
            for first, second, last in zip(self.first, self.second, self.last, strict=True):
                hidden = _layer(_layer(inputs, first, 0.0), second, 0.0)
                probabilities[rows] += softmax(_layer(hidden, last, -np.inf).astype(float))
        return probabilities / len(self.first)

    def check(self, n_features: int, n_classes: int) -> None:
        members, _, width = self.require_array(
            "first", np.float32, None, n_features + 1, None
        ).shape
        width = self.require_array("second", np.float32, members, width + 1, None).shape[2]
        self.require_array("last", np.float32, members, width + 1, n_classes)
        self.require(members > 0, "first")


@vector_kernel
def _layer(inputs: Floats, weights: Floats, floor: float) -> Floats:
    """max(floor, inputs @ weights + bias). Unlike BLAS it rounds alike in a batch of any size."""
    n_inputs, n_outputs = inputs.shape[1], weights.shape[1]
    outputs = np.empty((len(inputs), n_outputs), np.float32)
    for row in range(len(inputs)):
        x, total = inputs[row], outputs[row]
        for j in range(n_outputs):
            total[j] = weights[n_inputs, j]
        for i in range(0, n_inputs - 3, 4):  # four at a time, to spare loads and stores of totals
            a, b, c, d = x[i], x[i + 1], x[i + 2], x[i + 3]
            for j in range(n_outputs):
                pair = a * weights[i, j] + b * weights[i + 1, j]
                total[j] += pair + c * weights[i + 2, j] + d * weights[i + 3, j]
        for i in range(n_inputs - n_inputs % 4, n_inputs):
            for j in range(n_outputs):
                total[j] += x[i] * weights[i, j]
        for j in range(n_outputs):
            total[j] = max(total[j], np.float32(floor))
    return outputs
