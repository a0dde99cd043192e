"""What stars that were observed together say about each other."""

from starsieve.field.field import Field, looks_like_a_field
from starsieve.field.fields import Fields

__all__ = ["Field", "Fields", "looks_like_a_field"]
