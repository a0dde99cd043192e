"""What the search leaves for each star: its period, the rivals, the fit and any doubts."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from starsieve.arrays import Floats, Integers, Mask

if TYPE_CHECKING:
    import polars as pl

N_RIVALS = 3
NO_FULL_CYCLE = "no full cycle within the span"
ONE_ECLIPSE = "only one eclipse within the span"
MOST_IF_CAUTIONED = 0.5  # the choice has not learned of artefacts, so its confidence is cut
_COLUMNS = ("period", "power", "false_alarm", "epoch", "amplitude")
_LATER_COLUMNS = ("period_error", "confidence", "box_significance", "shorter_alias")
_WIDTHS = {"rivals": (N_RIVALS,), "rival_probabilities": (N_RIVALS,)}
_NOT_GIVEN: Any = None  # becomes NaN for every star


@dataclass(frozen=True, eq=False)
class Periods:
    """A result for each star. Where there is no period the numbers are NaN, and `status` says why.

    Attributes
    ----------
    ids, status : list of str
    period : ndarray
        Days; for an eclipsing binary, the orbit.
    period_error : ndarray
        One standard deviation, which holds if the period is the right one among its aliases.
        A given period has none.
    power, false_alarm, log_false_alarm : ndarray
        Of the Lomb-Scargle peak at `period / cycles`. The logarithm is to base ten.
    epoch : ndarray
        The time of the first deepest minimum of light.
    amplitude : ndarray
        The range of the fitted curve in the main band, in magnitudes.
    cycles : ndarray
        1, or 2 where the period holds two similar minima.
    confidence : ndarray
        The learned probability that the period is right. NaN for a given period.
    box_significance : ndarray
        Of the primary eclipse, in standard deviations; 0 where harmonics fit better than eclipses.
    shorter_alias : ndarray
        A period below the range searched that fits about as well, where there is one.
    rivals, rival_probabilities : ndarray, stars by 3
        The next likeliest periods.
    further_periods, further_amplitudes, further_log_false_alarms : ndarray
        Stars by `frequencies - 1`: the signals found after removing those before them.
    cautions : list of str
        Why the period may be an artefact: short phrases, parted by semicolons; or "".

    Examples
    --------
    >>> Periods.empty(["a"], ["too few points"]).to_frame()["period"].to_list()
    [None]
    """

    ids: list[str]
    period: Floats
    power: Floats
    false_alarm: Floats
    epoch: Floats
    amplitude: Floats
    status: list[str]
    period_error: Floats = _NOT_GIVEN
    cycles: Floats = _NOT_GIVEN
    confidence: Floats = _NOT_GIVEN
    log_false_alarm: Floats = _NOT_GIVEN
    box_significance: Floats = _NOT_GIVEN
    shorter_alias: Floats = _NOT_GIVEN
    rivals: Floats = _NOT_GIVEN
    rival_probabilities: Floats = _NOT_GIVEN
    further_periods: Floats = _NOT_GIVEN
    further_amplitudes: Floats = _NOT_GIVEN
    further_log_false_alarms: Floats = _NOT_GIVEN
    cautions: list[str] = _NOT_GIVEN

    def __post_init__(self) -> None:
        object.__setattr__(self, "cautions", self.cautions or [""] * len(self.ids))
        for name in [name for name, value in vars(self).items() if value is None]:
            width = (0,) if name.startswith("further") else _WIDTHS.get(name, ())
            object.__setattr__(self, name, np.full((len(self.ids), *width), np.nan))

    @classmethod
    def empty(cls, ids: list[str], status: list[str], frequencies: int = 1) -> Self:
        """No period for any star, with room for this many signals."""
        period, power, false_alarm, epoch, amplitude = np.full((5, len(ids)), np.nan)
        periods, amplitudes, alarms = np.full((3, len(ids), frequencies - 1), np.nan)
        return cls(
            *(ids, period, power, false_alarm, epoch, amplitude, status),
            further_periods=periods,
            further_amplitudes=amplitudes,
            further_log_false_alarms=alarms,
        )

    def take(self, stars: Mask | Integers) -> Self:
        """A copy of the results of these stars."""
        places = np.arange(len(self.ids))[stars]
        columns: dict[str, Any] = {
            name: [column[at] for at in places] if isinstance(column, list) else column[places]
            for name, column in vars(self).items()
        }
        return type(self)(**columns)

    def put(self, stars: Integers, **columns: Any) -> None:
        """Write these columns, which have an entry for each of `stars`."""
        for name, entries in columns.items():
            if isinstance(column := getattr(self, name), list):
                for star, entry in zip(stars.tolist(), entries, strict=True):
                    column[star] = entry
            else:
                column[stars] = entries

    def without_trends(self) -> Self:
        """A copy where a trend or a lone eclipse has a status, and an artefact less confidence."""
        found = self.take(np.arange(len(self.ids)))
        for star, cautions in enumerate(self.cautions):
            if causes := [cause for cause in (ONE_ECLIPSE, NO_FULL_CYCLE) if cause in cautions]:
                found.status[star], found.cautions[star] = causes[0], ""
                for column in vars(found).values():
                    if not isinstance(column, list):
                        column[star] = np.nan
            elif cautions and found.confidence[star] > MOST_IF_CAUTIONED:
                found.confidence[star] = MOST_IF_CAUTIONED
        return found

    def to_frame(self) -> "pl.DataFrame":
        """The columns that `starsieve periods` writes."""
        import polars as pl

        later = {name: getattr(self, name) for name in _LATER_COLUMNS}
        for k in range(self.further_periods.shape[1]):
            later[f"period_{k + 2}"] = self.further_periods[:, k]
            later[f"amplitude_{k + 2}"] = self.further_amplitudes[:, k]
            later[f"false_alarm_{k + 2}"] = 10 ** self.further_log_false_alarms[:, k]
        return pl.DataFrame(
            [
                pl.Series("id", self.ids, pl.String),
                *(pl.Series(name, getattr(self, name), nan_to_null=True) for name in _COLUMNS),
                pl.Series("status", self.status, pl.String),
                *(pl.Series(name, column, nan_to_null=True) for name, column in later.items()),
                pl.Series("cautions", [text or None for text in self.cautions], pl.String),
            ]
        )
