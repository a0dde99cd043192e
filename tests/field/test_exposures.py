import numpy as np
from scipy.stats import binom

from starsieve.field.exposures import _tail


def test_the_binomial_tail_is_scipys():
    random = np.random.default_rng(0)
    for rate in (0.002, 0.02, 0.4):
        n = np.geomspace(1, 3000, 200).astype(int)
        least = np.ceil(n * np.minimum(rate * random.uniform(2.5, 5, 200), 1)).astype(int)
        np.testing.assert_allclose(
            _tail(least, n, rate), binom.sf(least - 1, n, rate), 1e-8, 1e-300
        )
