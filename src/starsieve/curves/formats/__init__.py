"""One detector, and a thin reader or a table of columns for each source of light curves."""
