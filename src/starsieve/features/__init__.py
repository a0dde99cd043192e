"""Named feature groups and sets."""
