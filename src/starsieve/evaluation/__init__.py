"""Cross-validation, metrics and the comparison of methods."""
