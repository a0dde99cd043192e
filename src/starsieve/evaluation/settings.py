"""Share a comparison's `--param` settings out among its classifiers and selectors."""

from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

from starsieve.ensembles.registry import make_classifier
from starsieve.errors import StarsieveError
from starsieve.selection import Selector, make_selector
from starsieve.selection.foreign import ForeignSelector

SELECT = "select."


Estimators = Sequence[Any] | Mapping[str, Any]


def by_name(given: Estimators) -> dict[str, Any]:
    """Names stand for themselves. An estimator goes by its class, and a number if that repeats."""
    if isinstance(given, Mapping):
        return dict(given)
    named: dict[str, Any] = {}
    for each in [given] if isinstance(given, str) or hasattr(given, "fit") else given:
        stem = each if isinstance(each, str) else type(each).__name__
        numbered = (f"{stem} {number}" for number in count(2))
        is_new = stem not in named or isinstance(each, str)
        named[stem if is_new else next(name for name in numbered if name not in named)] = each
    return named


def make_classifiers(
    given: Mapping[str, Any], params: Mapping[str, Any], priors: str, seed: int
) -> dict[str, Any]:
    """KEY goes to each named classifier that has it, and NAME.KEY to that one alone."""
    names = [name for name, each in given.items() if isinstance(each, str)]
    for name, each in given.items():
        if not (name in names or (hasattr(each, "fit") and hasattr(each, "predict"))):
            raise StarsieveError(f"{name} is no classifier. Give a name, or a scikit-learn one.")
    known = {name: make_classifier(given[name]).get_params(deep=False) for name in names}
    settings: dict[str, dict[str, Any]] = {name: {} for name in names}
    for key, value in params.items():
        first, _, rest = key.partition(".")
        if first in settings:
            settings[first][rest] = value
        elif not key.startswith(SELECT):
            for name in _takers(first, known):
                settings[name].setdefault(key, value)
    classifiers, refusals = dict(given), []
    for name, own in settings.items():
        try:
            classifiers[name] = make_classifier(given[name], own, priors, seed)
        except StarsieveError as error:
            refusals.append(str(error))
    if refusals:
        raise StarsieveError("\n".join(refusals))
    return classifiers


def make_selectors(
    given: Mapping[str, Any], params: Mapping[str, Any], seed: int
) -> dict[str, Selector]:
    """select.KEY goes to each named selector that has KEY."""
    own = {key.removeprefix(SELECT): params[key] for key in params if key.startswith(SELECT)}
    known = {
        n: make_selector(each).get_params() for n, each in given.items() if isinstance(each, str)
    }
    if own and not known:
        raise StarsieveError("The setting select.KEY needs a selector. Name one with `select=`.")
    selectors = {}
    for name, each in given.items():
        if name in known:
            settings = {key: own[key] for key in own if name in _takers(key, known)}
            selectors[name] = make_selector(each, seed=seed, **settings)
        elif hasattr(each, "get_support"):
            selectors[name] = each if isinstance(each, Selector) else ForeignSelector(each)
        else:
            raise StarsieveError(f"{name} is no selector. Put it in a pipeline with a classifier.")
    return selectors


def _takers(key: str, known: Mapping[str, Mapping[str, Any]]) -> list[str]:
    """A setting that none has goes to all, so that they refuse it and list their own."""
    return [name for name, settings in known.items() if key in settings] or list(known)
