"""Recipes, training, the .sieve file and the bundled model."""
