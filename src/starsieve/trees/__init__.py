"""The tree grower."""
