"""What stars that were observed together say about each other."""

from starsieve.field.field import Field, looks_like_a_field

__all__ = ["Field", "looks_like_a_field"]
