"""Classes of variable star from light curves, and the columns that matter in wide tables."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from starsieve.version import __version__ as __version__

if TYPE_CHECKING:
    from starsieve.curves import LightCurves, read_curves
    from starsieve.errors import StarsieveError
    from starsieve.model import Model, Recipe, adapt, classify, load_model, select, suggest, train
    from starsieve.publishing import catalogue
    from starsieve.survey.completeness import completeness
    from starsieve.tables import Table, read_table
    from starsieve.vetting import review

# Names are imported on first use, so that `starsieve --help` pays for none of them.
_HOMES = {
    "curves": ("LightCurves", "read_curves"),
    "errors": ("StarsieveError",),
    "model": ("Model", "Recipe", "adapt", "classify", "load_model", "select", "suggest", "train"),
    "publishing": ("catalogue",),
    "survey.completeness": ("completeness",),
    "tables": ("Table", "read_table"),
    "vetting": ("review",),
}

__all__ = [
    "LightCurves",
    "Model",
    "Recipe",
    "StarsieveError",
    "Table",
    "adapt",
    "catalogue",
    "classify",
    "completeness",
    "load_model",
    "read_curves",
    "read_table",
    "review",
    "select",
    "suggest",
    "train",
]


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"starsieve.{home}"), name)
    if name in _modules():
        return import_module(f"starsieve.{name}")
    raise AttributeError(f"module 'starsieve' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*__all__, *_modules()])


def _modules() -> list[str]:
    from pkgutil import iter_modules

    return [module.name for module in iter_modules(__path__) if not module.name.startswith("_")]
