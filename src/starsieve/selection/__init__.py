"""Column selectors, one method a file."""
