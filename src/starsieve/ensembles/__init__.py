"""Meta-estimators, one method a file."""
