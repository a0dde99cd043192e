"""What the period search reports."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from starsieve.arrays import Floats

if TYPE_CHECKING:
    import polars as pl

N_RIVALS = 3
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
    period, period_error : ndarray
        Days; for an eclipsing binary, the orbit. The error is one standard deviation, and holds
        if the period is the right one among its aliases. A given period has none.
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

    def __post_init__(self) -> None:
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
            ]
        )
