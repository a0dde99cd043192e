"""Limit a model's answers to some classes, or weigh the classes by how common they are."""

import os
from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np

from starsieve.arrays import Floats
from starsieve.errors import StarsieveError, some_of
from starsieve.files.cells import to_numbers
from starsieve.files.frames import read_frame

Shares: TypeAlias = Mapping[str, float] | str | os.PathLike[str] | None

AUTO = "auto"
PRIOR_STARS = 0.5  # of each class, so that none is ruled out and a few stars prove little

# Gaia DR3's all-sky classification (Rimoldini et al. 2023, A&A 674, A14, table 2). Classes that it
# counts together share the count. It has no solar-like oscillators, which get that of γ Doradus.
SKY = {
    **dict.fromkeys(("CEP", "T2CEP", "ACEP"), 16_141 / 3),
    **dict.fromkeys(("DSCT", "GDOR", "SOLAR"), 748_058 / 2),
    **{"RRLYR": 297_778, "ECL": 2_184_356, "LPV": 2_325_775, "QSO": 1_035_207, "BE": 8_560},
    **{"ROT": 1_934_844 + 742_263 + 10_779, "YSO": 79_375, "CV": 7_306, "SN": 3_029, "ML": 254},
}


def class_weights(
    known: Sequence[str], classes: str | Sequence[str] | None, shares: Shares, priors: Floats
) -> Floats | None:
    """What to multiply each of the model's classes by, which it learned with these `priors`."""
    shares = None if is_auto(shares) else shares  # equal, until they have been estimated
    if classes is None and shares is None:
        return None
    allowed = list(known)
    if classes is not None:
        asked = classes.split(",") if isinstance(classes, str) else classes
        allowed = [_own_name(name, known) for name in asked if str(name).strip()]
    weights = np.isin(known, allowed).astype(float)
    if shares is not None:
        given = {name.casefold(): share for name, share in read_shares(shares).items()}
        if absent := [name for name in allowed if name.casefold() not in given]:
            raise StarsieveError(
                f"`shares=` has no share for {some_of(absent, 16)}. Give each class one (0 leaves "
                "it out), or name the classes that you want with `classes=`."
            )
        weights *= [given.get(name.casefold(), 0) for name in known] / priors
    if not weights.any():
        raise StarsieveError(f"No class is left to choose. The model has {some_of(known, 99)}.")
    return weights / weights.max()


def is_auto(shares: Shares) -> bool:
    return isinstance(shares, str) and shares.casefold() == AUTO


def estimate_shares(probabilities: Floats) -> Floats:
    """How common each class is among stars that have these probabilities under equal shares.

    It is the fixed point at which the shares are the mean of the probabilities that they lead to.
    """
    shares = np.full(probabilities.shape[1], 1 / probabilities.shape[1])
    for _ in range(100):
        counts = shares * (probabilities / (probabilities @ shares)[:, None]).sum(axis=0)
        shares = (counts + PRIOR_STARS) / (counts + PRIOR_STARS).sum()
    return shares


def read_shares(shares: Mapping[str, float] | str | os.PathLike[str]) -> dict[str, float]:
    """From a mapping, "sky", or a table with the columns class and share."""
    if isinstance(shares, Mapping):
        source, found = "`shares=`", {str(name): share for name, share in shares.items()}
    elif shares == "sky":
        return SKY
    else:
        source, found = os.fspath(shares), _from_file(shares)
    for name, share in found.items():
        if share is None or not 0 <= share < np.inf:
            raise StarsieveError(f"{source}: the share of {name} must be a number of 0 or more.")
    return found


def _from_file(path: str | os.PathLike[str]) -> dict[str, float]:
    frame = read_frame(path, is_header=lambda cells: "share" in map(str.casefold, cells))
    frame = frame.rename(lambda name: name.strip().casefold())
    if not {"class", "share"} <= set(frame.columns):
        raise StarsieveError(
            f"{path}: needs the columns class and share, and has {some_of(frame.columns)}."
        )
    frame = frame.drop_nulls("class")
    names, cells = frame["class"].cast(str).str.strip_chars(), frame["share"].cast(str)
    if names.is_duplicated().any():
        raise StarsieveError(f"{path}: {names.filter(names.is_duplicated())[0]} has two shares.")
    is_percent = cells.str.contains("%").fill_null(False)
    numbers = to_numbers(cells.str.strip_chars("% ")) / (1 + 99 * is_percent.cast(int))
    return dict(zip(names, numbers, strict=True))


def _own_name(name: object, known: Sequence[str]) -> str:
    name = str(name).strip()
    alike = [own for own in known if own.casefold() == name.casefold()]
    if not alike:
        raise StarsieveError(
            f"`classes=` names {name}, which the model lacks. It has {some_of(known, 99)}."
        )
    return name if name in alike else alike[0]
