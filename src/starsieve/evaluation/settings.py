"""Share a comparison's `--param` settings out among its classifiers and selectors."""

from collections.abc import Mapping, Sequence
from typing import Any

from starsieve.classifiers import Classifier
from starsieve.ensembles.registry import make_classifier
from starsieve.errors import StarsieveError
from starsieve.selection import Selector, make_selector

SELECT = "select."


def make_classifiers(
    names: Sequence[str], params: Mapping[str, Any], priors: str, seed: int
) -> dict[str, Classifier]:
    """KEY goes to each classifier that has it, and NAME.KEY to that one alone."""
    known = {name: make_classifier(name).get_params(deep=False) for name in names}
    settings: dict[str, dict[str, Any]] = {name: {} for name in names}
    for key, value in params.items():
        first, _, rest = key.partition(".")
        if first in settings:
            settings[first][rest] = value
        elif not key.startswith(SELECT):
            for name in _takers(first, known):
                settings[name].setdefault(key, value)
    classifiers, refusals = {}, []
    for name, own in settings.items():
        try:
            classifiers[name] = make_classifier(name, own, priors, seed)
        except StarsieveError as error:
            refusals.append(str(error))
    if refusals:
        raise StarsieveError("\n".join(refusals))
    return classifiers


def make_selectors(
    names: Sequence[str], params: Mapping[str, Any], seed: int
) -> dict[str, Selector]:
    """select.KEY goes to each selector that has KEY."""
    given = {key.removeprefix(SELECT): params[key] for key in params if key.startswith(SELECT)}
    if given and not names:
        raise StarsieveError("--param select.KEY needs a selector. Add --select NAME.")
    known = {name: make_selector(name).get_params() for name in names}
    return {
        name: make_selector(
            name, seed=seed, **{key: given[key] for key in given if name in _takers(key, known)}
        )
        for name in names
    }


def _takers(key: str, known: Mapping[str, Mapping[str, Any]]) -> list[str]:
    """A setting that none has goes to all, so that they refuse it and list their own."""
    return [name for name, settings in known.items() if key in settings] or list(known)
