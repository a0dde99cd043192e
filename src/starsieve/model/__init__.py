"""Recipes, training, the .sieve file and the bundled model."""

from starsieve.model.api import classify, train
from starsieve.model.loading import load_model
from starsieve.model.model import Model
from starsieve.model.recipe import Recipe

__all__ = ["Model", "Recipe", "classify", "load_model", "train"]
