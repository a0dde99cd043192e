"""Classifiers by the names that the command line gives them."""

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any

from starsieve.errors import StarsieveError, some_of

if TYPE_CHECKING:
    from starsieve.classifiers import Classifier

CLASSIFIERS = {
    "auto": "classifiers.Auto",
    "knn": "classifiers.KNN",
    "svm": "classifiers.SVM",
    "cart": "classifiers.CART",
    "forest": "classifiers.RandomForest",
    "boost": "classifiers.Boost",
    "bayes": "classifiers.NaiveBayes",
    "logistic": "classifiers.Logistic",
    "c45": "classifiers.C45",
    "network": "classifiers.Network",
    "subspace": "ensembles.RandomSubspace",
    "cerp": "ensembles.CERP",
    "decimation": "ensembles.InputDecimation",
    "genetic": "ensembles.Genetic",
    "cautious": "ensembles.Cautious",
    "delegating": "ensembles.Delegating",
}

# These have options of their own.
_NOT_PARAMS = ("priors", "costs", "categorical_features", "random_state", "n_jobs")
_MEMBERS = ("base", "second")


def make_classifier(
    name: str,
    params: Mapping[str, Any] | None = None,
    priors: Any = "uniform",
    seed: int = 0,
    categorical_features: Any = None,
) -> "Classifier":
    """The classifier called `name`. `base=NAME` names a member, and `base.KEY` sets one of its."""
    if name not in CLASSIFIERS:
        raise StarsieveError(
            f"There is no classifier called {name}. Choose from {some_of(CLASSIFIERS, 99)}."
        )
    module, _, attribute = CLASSIFIERS[name].rpartition(".")
    classifier = getattr(import_module(f"starsieve.{module}"), attribute)()
    known = [key for key in classifier.get_params(deep=False) if key not in _NOT_PARAMS]

    settings = {key.replace("__", "."): value for key, value in (params or {}).items()}
    for member in (member for member in _MEMBERS if member in known):
        prefix = f"{member}."
        own = {k[len(prefix) :]: settings.pop(k) for k in list(settings) if k.startswith(prefix)}
        named = settings.get(member, "c45" if own else None)
        if named is not None and not hasattr(named, "fit"):
            settings[member] = make_classifier(str(named), own, priors, seed)
    if unknown := [key for key in settings if key not in known]:
        offer = f"Its settings are {some_of(known, 99)}" if known else "It has none"
        raise StarsieveError(
            f"{name} has no setting called {some_of(unknown)}. {offer}. `train` and `evaluate` "
            "also take augment, tolerance and select.KEY."
        )
    return classifier.set_params(
        **settings, priors=priors, random_state=seed, categorical_features=categorical_features
    )
