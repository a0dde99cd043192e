"""What is said of a star."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any

from starsieve.findings import Flare, Transit
from starsieve.period import FoldedCurve


@dataclass(frozen=True)
class Band:
    """A star in one band.

    Attributes
    ----------
    n_points : int
    brightest, faintest : float or None
        Magnitudes of the fitted curve or, without one, of the points less lone outliers.
    secondary_minimum : float or None
        A binary's magnitude in its shallower eclipse, if the band has a point there.
    is_fitted : bool
        Whether the range is the fit's. That needs five points, spread over half of the range.
    """

    n_points: int
    brightest: float | None = None
    faintest: float | None = None
    secondary_minimum: float | None = None
    is_fitted: bool = False


@dataclass(frozen=True)
class Rival:
    """Another period that the search weighed.

    Attributes
    ----------
    period : float
        Days.
    probability : float or None
        That this is the true one.
    relation : str or None
        To the period reported, such as "twice the period" or "one-day alias".
    """

    period: float
    probability: float | None
    relation: str | None


@dataclass
class Description:
    """One star. What is unknown or does not apply is None.

    Attributes
    ----------
    id, status : str
        The status is "ok", or says why the star has no class.
    class_, subtype : str or None
    probability, subtype_probability, variability, novelty : float or None
        As `starsieve.classify` gives them.
    runners_up, other_subtypes : dict
        The next likeliest classes, and the other subtypes of this class, with their probabilities.
    period : float or None
        Days.
    period_error : float or None
        One standard deviation, if the period is the right one among its rivals.
    period_confidence, false_alarm : float or None
        The probability that the period is the right one, and that noise would give such a peak.
    rivals : list of Rival
    epoch, epoch_jd : float or None
        A time near the middle of the data: as the input counts it, and as a full Julian date.
    epoch_hjd : float or None
        The same as VSX wants it: heliocentric, in UTC.
    epoch_error : float or None
        Days; one standard deviation.
    epoch_of : {"minimum", "maximum"} or None
        Of light.
    time_system : str or None
        Of `epoch_jd`, such as "HJD" or "BJD_TDB".
    eclipse_duration, rise_time, secondary_phase : float or None
        Shares of the period. The phase of a binary's second minimum counts from the first.
    bands : dict of str to Band
        The main band first. Its name is "" where the input does not state it.
    dropped : dict
        The points that the main band lost, by cause.
    ra, dec : float or None
        Degrees.
    joined : list of str
        The other ids that were read as this star.
    reasons : list of str
        Sentences: what weighed most in the model's answer, then what should make you careful.
    cautions : list of str
        The short phrases that `starsieve.classify` gives.
    fit : FoldedCurve or None
    known_name, known_type, known_period, known_separation : str, float or None
        From a cross-matched catalogue of variables, in days and arcseconds.
    evidence : dict
        What is known of g_mag, bp_rp, parallax, parallax_error, j_k and w1_w2.
    transit : Transit or None
    flares : list of Flare
        Their times, like the transit's epoch, are counted as in the input.
    detrended : list of str
        What was taken out of a dense curve: "wild points", "steps", "drift".
    """

    id: str
    status: str
    class_: str | None = None
    probability: float | None = None
    runners_up: dict[str, float] = field(default_factory=dict)
    subtype: str | None = None
    subtype_probability: float | None = None
    other_subtypes: dict[str, float] = field(default_factory=dict)
    variability: float | None = None
    novelty: float | None = None
    period: float | None = None
    period_error: float | None = None
    period_confidence: float | None = None
    false_alarm: float | None = None
    rivals: list[Rival] = field(default_factory=list)
    epoch: float | None = None
    epoch_jd: float | None = None
    epoch_of: str | None = None
    time_system: str | None = None
    eclipse_duration: float | None = None
    rise_time: float | None = None
    bands: dict[str, Band] = field(default_factory=dict)
    dropped: dict[str, int] = field(default_factory=dict)
    ra: float | None = None
    dec: float | None = None
    joined: list[str] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)
    fit: FoldedCurve | None = field(default=None, repr=False)
    known_name: str | None = None
    known_type: str | None = None
    known_period: float | None = None
    known_separation: float | None = None
    evidence: dict[str, float] = field(default_factory=dict)
    transit: Transit | None = None
    flares: list[Flare] = field(default_factory=list)
    detrended: list[str] = field(default_factory=list)
    epoch_error: float | None = None
    epoch_hjd: float | None = None
    secondary_phase: float | None = None
    cautions: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        """The object that `starsieve describe --json` prints."""
        names = (part.name for part in fields(self) if part.name != "fit")
        return {name.rstrip("_"): getattr(self, name) for name in names} | {
            "rivals": [asdict(rival) for rival in self.rivals],
            "transit": self.transit and asdict(self.transit),
            "flares": [asdict(flare) for flare in self.flares],
            "bands": {name: asdict(band) for name, band in self.bands.items()},
        }
