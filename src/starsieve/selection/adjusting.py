"""Take out of each column what the covariates explain.

The classes are left out of that fit on purpose. With them in it, its errors lean on the class, and
noise from a confounded batch would be classified better than by chance.
"""

import numpy as np

from starsieve.arrays import Floats, Mask, Matrix
from starsieve.selection.statistics.linear import fit_columns
from starsieve.tables.matrices import with_zeros_written


def slopes_on(covariates: Floats, X: Matrix, is_numeric: Mask) -> Floats:
    """Covariates by columns; zero for a nominal column."""
    return np.ascontiguousarray(fit_columns(X, covariates).coefficients.T * is_numeric)


def adjusted(X: Matrix, covariates: Floats, slopes: Floats) -> Floats:
    """`covariates` are centred on the rows that the slopes were fitted to."""
    return with_zeros_written(X, "`covariates=`") - covariates @ slopes
