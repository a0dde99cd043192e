"""What the user asked of the readers: bands, unusual columns, and which ids to join."""

from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from starsieve.errors import StarsieveError

Columns: TypeAlias = str | Mapping[str, str] | tuple[tuple[str, str], ...] | None

_ROLES = ("time", "mag", "flux", "err", "id", "band", "camera", "ra", "dec")
_WIDEST_MATCH = 60  # arcseconds
_OTHER_WORDS = {"magnitude": "mag", "value": "mag", "error": "err", "filter": "band"}


class Request(NamedTuple):
    """`columns` pairs a role with a column's name or place. "" says that there is none."""

    band: str | None = None
    columns: tuple[tuple[str, str], ...] = ()
    match: float | None = None
    one_star: bool = False
    reference_mag: float | None = None

    @classmethod
    def parse(
        cls,
        band: str | None = None,
        columns: Columns = None,
        match: float | None = None,
        one_star: bool = False,
        reference_mag: float | None = None,
    ) -> "Request":
        if isinstance(columns, str):
            pairs = [_pair(part) for part in columns.split(",") if part.strip()]
        else:
            pairs = [_pair(f"{role}={name or ''}") for role, name in dict(columns or {}).items()]
        chosen = dict(pairs)
        if len(chosen) < len(pairs) or {"mag", "flux"} <= chosen.keys():
            raise StarsieveError("`columns=`: give each role once, and either mag or flux.")
        if match is not None and not 0 < match <= _WIDEST_MATCH:
            raise StarsieveError(f"`match=` takes arcseconds above 0 and up to {_WIDEST_MATCH}.")
        if reference_mag is not None and not abs(reference_mag) < 40:
            raise StarsieveError("`reference_mag=` takes a magnitude, such as 17.5.")
        band = (band or "").strip() or None
        return cls(band, tuple(sorted(pairs)), match, one_star, reference_mag)

    @property
    def bands(self) -> list[str]:
        """The bands to keep, the main one first. None are named where all are kept."""
        names = [name.strip() for name in (self.band or "").split(",") if name.strip()]
        return [] if names in (["all"], ["ALL"]) else names

    def settings(self) -> dict[str, object]:
        """What a run's result depends on, by the names of the flags."""
        columns = ",".join(map("=".join, self.columns)) or None
        more = {
            "--match": self.match,
            "--one-star": self.one_star or None,
            "--reference-mag": self.reference_mag,
        }
        given = {flag: value for flag, value in more.items() if value is not None}
        return {"--band": self.band, "--columns": columns, **given}


def _pair(part: str) -> tuple[str, str]:
    word, equals, name = (text.strip() for text in part.partition("="))
    role = _OTHER_WORDS.get(word.lower(), word.lower())
    if not equals or role not in _ROLES or (not name and role in ("time", "mag", "flux")):
        raise StarsieveError(
            f"`columns=`: cannot use {part.strip()!r}. Write ROLE=NAME, as in time=HJD,mag=Vmag; "
            f"the roles are {', '.join(_ROLES)}."
        )
    return role, name
