"""Find the few stars that `describe` and `plot` are asked for, in an input of any size."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from starsieve.curves import LightCurves
from starsieve.errors import StarsieveError, some_of


def first_stars(batches: Iterable[LightCurves], most: int) -> tuple[LightCurves, bool]:
    """The first stars, and whether there are more. Reading stops as soon as that is known."""
    curves = LightCurves.concatenate([])
    for batch in batches:
        curves = LightCurves.concatenate([curves, batch.take(slice(most + 1))])
        if len(curves) > most:
            break
    return curves.take(slice(most)), len(curves) > most


def named_stars(batches: Iterable[LightCurves], ids: list[str]) -> tuple[LightCurves, str | None]:
    """The stars in the order asked for, and a message if some are not there.

    A star also answers to the ids that were joined to it, and then goes by the one asked for.
    """
    wanted = {star: place for place, star in enumerate(dict.fromkeys(map(str.strip, ids)))}
    missing, found = list(wanted), []
    examples: list[str] = []
    for batch in batches:
        examples = examples or batch.ids[:3]
        for at, (star, joined) in enumerate(zip(batch.ids, batch.joined, strict=True)):
            if names := wanted.keys() & [star, *(joined.split(",") if joined else ())]:
                name = star if star in names else min(names, key=wanted.__getitem__)
                found.append((wanted[name], _renamed(batch.take([at]), name)))
                missing = [star for star in missing if star not in names]
        if not missing:
            break
    curves = LightCurves.concatenate([curve for _, curve in sorted(found, key=lambda f: f[0])])
    message = f"No star has the id {some_of(missing)}. Ids here look like {some_of(examples)}."
    if not len(curves):
        raise StarsieveError(message)
    return curves, message if missing else None


def _renamed(one: LightCurves, name: str) -> LightCurves:
    one._notes["joined"] = ",".join(sorted({*one.joined[0].split(","), *one.ids} - {name, ""}))
    return replace(one, ids=[name])


def whole_input(batches: Callable[[], Iterable[LightCurves]]) -> Callable[..., Iterator[Any]]:
    """Passes over all the stars, as a few stars' field is learned from all of them."""
    return lambda look: map(look, batches())
