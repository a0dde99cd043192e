"""How a survey describes itself: the columns of a light curve, and the rows to drop."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from starsieve.arrays import Floats, Mask
from starsieve.curves.cleaning import FLAGGED

MJD_ZERO, HJD_ZERO = 2_400_000.5, 2_450_000.0
TRUE = r"(?i)^(true|t|1|1\.0|yes|y)$"


class Rule(NamedTuple):
    """Drop the rows whose text matches a pattern, or whose numbers pass a test.

    `columns` are parted by blanks. In a table without them, the rule drops nothing.
    """

    columns: str
    test: str | Callable[..., Mask]
    reason: int = FLAGGED


def nonzero(numbers: Floats) -> Mask:
    return abs(numbers) > 0


@dataclass(frozen=True)
class BandColumns:
    """One series of measurements in a table. Fields of the first two groups name columns."""

    time: str
    value: str
    error: str | None = None
    error_over: str | None = None  # the flux that `error` belongs to, if that is not `value`
    id: str | None = None
    band: str | None = None
    camera: str | None = None
    ra: str | None = None
    dec: str | None = None
    clock: str | None = None  # each row's kind of date
    method: str | None = None  # says whether a magnitude is differential

    # For differences from a reference image.
    sign: str | None = None
    reference: str | None = None  # the magnitude of the nearest source in that image
    distance: str | None = None  # to that source, in arcseconds
    total: str | None = None  # the magnitude of both together
    star_score: str | None = None  # from 0 where that source is a galaxy to 1 where it is a star
    score_distance: str | None = None  # to the source that was scored, in arcseconds
    sharpness: str | None = None  # DAOPHOT's, which is above 0 for an extended source
    extendedness: str | None = None  # 1 for a galaxy and 0 for a star
    change: str | None = None  # the difference, where `value` is the total flux
    change_error: str | None = None

    is_flux: bool = False
    may_be_flux: bool = False  # nothing says what the values are
    is_difference: bool = False
    may_be_centred: bool = False  # a flux over its mean, from which 1 may have been taken
    zero_point: str | float | None = None  # the magnitude of a flux of 1, or its column
    with_reference: "BandColumns | None" = None  # what to read if the user gives the reference
    unit: str = ""  # of the value, where the table does not state it
    scale: float = 1
    error_scale: float = 1
    days: float = 1  # in one unit of time
    time_zero: float = math.nan
    time_system: str = ""
    survey: str = ""  # where its format leaves no doubt
    is_calibrated: bool = True  # if there is a survey
    star: str | None = None  # the id that the file's header states
    band_name: str = ""  # the band, where no column gives it
    band_names: dict[str, str] = field(default_factory=dict)  # patterns, and what they stand for
    camera_letters: int | None = None  # how many of the first ones name it, if not all
    rules: tuple[Rule, ...] = ()
    by_amateurs: bool = False  # errors may be left out, and names spelled in any way

    def needed(self) -> tuple[list[str], list[str]]:
        """The columns of numbers, and those of labels."""
        numbers = [self.time, self.value, self.error, self.error_over, self.ra, self.dec]
        numbers += [self.reference, self.distance, self.total, self.star_score]
        numbers += [self.score_distance, self.sharpness, self.extendedness]
        numbers += [self.change, self.change_error]
        numbers += [self.zero_point] if isinstance(self.zero_point, str) else []
        labels = [self.id, self.band, self.camera, self.sign, self.clock, self.method]
        return list(filter(None, numbers)), list(filter(None, labels))
