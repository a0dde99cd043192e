"""Recipes, training, the .sieve file and the bundled model."""

from starsieve.model.adapting.api import adapt, suggest
from starsieve.model.api import classify, train
from starsieve.model.loading import load_model
from starsieve.model.model import Model
from starsieve.model.recipe import Recipe
from starsieve.model.table_selection import Selection, select

__all__ = [
    "Model",
    "Recipe",
    "Selection",
    "adapt",
    "classify",
    "load_model",
    "select",
    "suggest",
    "train",
]
