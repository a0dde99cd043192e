"""Counting and discretising."""
