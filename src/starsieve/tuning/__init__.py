"""Stratified, group-aware folds and a search over them."""
