"""Open a model."""

import os
from functools import cache
from importlib import resources
from pathlib import Path

from starsieve.model import storage
from starsieve.model.model import Model

BUNDLED = "bundled"


def load_model(path: Model | str | os.PathLike[str] | None = None) -> Model:
    """Open a .sieve file, or the bundled model. Nothing in the file is ever run.

    Parameters
    ----------
    path : path or Model, optional
        None, or "bundled" where no file has that name, stands for the bundled model.
        A Model is returned as it is.

    Returns
    -------
    Model

    Examples
    --------
    >>> load_model().kind
    'curves'
    """
    if isinstance(path, Model):
        return path
    if path is None or (os.fspath(path) == BUNDLED and not Path(BUNDLED).is_file()):
        return _bundled()
    with storage.explaining_faults(path):
        return Model.from_contents(storage.read(path))


@cache
def _bundled() -> Model:
    with resources.as_file(resources.files(__package__) / "bundled.sieve") as path:
        return load_model(path)
