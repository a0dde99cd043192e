"""The unit, UCD and description of the columns that starsieve writes."""

import re

Meaning = tuple[str | None, str, str]

_MEANINGS: dict[str, Meaning] = {
    "id": (None, "meta.id;meta.main", "Identifier"),
    "joined": (None, "meta.id.cross", "Other ids of this star"),
    "ra": ("deg", "pos.eq.ra;meta.main", "Right ascension"),
    "dec": ("deg", "pos.eq.dec;meta.main", "Declination"),
    "class": (None, "src.class", "Class"),
    "subtype": (None, "src.class", "Subtype of the class"),
    "probability": (None, "stat.probability", "Probability of the class"),
    "subtype_probability": (None, "stat.probability", "Probability of the subtype"),
    "variability": (None, "stat.probability", "Probability that the star varies"),
    "novelty": (None, "stat.value", "How unlike the training examples this is"),
    "period": ("d", "time.period", "Period"),
    "period_error": ("d", "stat.error;time.period", "Standard error of the period"),
    "epoch": ("d", "time.epoch", "Time of phase 0, in the input's time system"),
    "epoch_jd": ("d", "time.epoch", "Julian date of minimum or maximum light"),
    "epoch_of": (None, "meta.code", "Whether the epoch is a minimum or a maximum"),
    "vetted": (None, "meta.code", "Whether someone has checked the star by eye"),
    "cautions": (None, "meta.note", "Reasons for care"),
    "known_name": (None, "meta.id.cross", "Name in the cross-matched catalogue"),
    "known_type": (None, "src.class", "Type in that catalogue"),
    "known_period": ("d", "time.period", "Period in that catalogue"),
    "known_separation": ("arcsec", "pos.angDistance", "Distance from its position there"),
    "amplitude": ("mag", "src.var.amplitude", "Amplitude"),
    "false_alarm": (None, "stat.falsePositive", "Chance of such a peak in noise"),
    "n_points": (None, "meta.number;obs", "Points in the main band"),
    "status": (None, "meta.code.status", "ok, or why there is no answer"),
    "time": ("d", "time.epoch", "Time, in the input's time system"),
    "mag": ("mag", "phot.mag", "Magnitude"),
    "mag_err": ("mag", "stat.error;phot.mag", "Error of the magnitude"),
    "band": (None, "instr.bandpass", "Band"),
}


def meaning_of(column: str, is_numeric: bool) -> Meaning | None:
    """None for a column that is not ours. `period_2` is a period, and `p_CEP` a probability."""
    if column.startswith("p_") and column != "p_value" and is_numeric:
        return None, "stat.probability", "Probability of the class that the column names"
    meaning = _MEANINGS.get(re.sub(r"^starsieve_|_\d+$", "", column))
    return None if meaning and meaning[0] and not is_numeric else meaning
