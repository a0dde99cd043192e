"""Julian dates of any kind as heliocentric ones in UTC, which is what VSX takes.

A kind is named for where the light is timed and, after `_`, for its scale: `JD` and `MJD` on
Earth and `HJD` at the Sun are in UTC, and `BJD` at the barycentre is in TDB, unless they say so.
The ephemeris and leap seconds are those of ERFA, Astropy's core, which needs no network.
"""

from functools import cache

import numpy as np

from starsieve.arrays import Array, Floats

HJD = "HJD"
LIGHT_DAYS_AN_AU = 499.004784 / 86_400
FIRST_DATE, LAST_DATE = 2_415_020.0, 2_488_070.0  # 1900 and 2100, the ephemeris's range
_TT_LESS_TAI = 32.184 / 86_400
_TCB_RATE, _TCB_ZERO = 1.550519768e-8, 2_443_144.5003725  # IAU 2006 Resolution B3
_STEP, _STEPS_A_BLOCK = 2.0, 128  # days; a straight line between two is right to 0.1 s


def place_and_scale(system: str) -> tuple[str, str]:
    """`("JD", "UTC")` for `MJD`, `("BJD", "TDB")` for `BJD`, and so on."""
    place, _, scale = system.replace("MJD", "JD").partition("_")
    return place, scale or ("TDB" if place == "BJD" else "UTC")


def to_hjd(dates: Floats, system: str, towards: Floats) -> Floats:
    """The days to add to Julian dates of this kind. `towards` has a unit vector a date.

    A vector of zeros stands for an unknown position, and leaves only the change of scale.
    """
    place, scale = place_and_scale(system)
    shift = np.zeros(len(dates))
    if place != HJD and len(dates):
        step = dates / _STEP
        first = int(step.min() // _STEPS_A_BLOCK)
        blocks = range(first, int((step.max() + 1) // _STEPS_A_BLOCK) + 1)
        path = np.concatenate([_light_paths(block)[place] for block in blocks])
        step -= first * _STEPS_A_BLOCK
        node = step.astype(np.int64)
        for axis, towards_axis in zip(path.T, towards.T, strict=True):
            shift += towards_axis * (axis[node] + (step - node) * np.diff(axis)[node])
    if scale != "UTC":
        import erfa

        shift -= erfa.ufunc.dat(*erfa.ufunc.jd2cal(dates, 0.0)[:4])[0] / 86_400
        shift -= _TT_LESS_TAI * (scale != "TAI") + _TCB_RATE * (dates - _TCB_ZERO) * (
            scale == "TCB"
        )
    return shift


def drift(span: Array) -> Floats:
    """How far, in days, times on Earth can stray from an even clock over this many days."""
    return LIGHT_DAYS_AN_AU * np.sin(np.pi * np.minimum(span / 365.25, 0.5))


@cache
def _light_paths(block: int) -> dict[str, Floats]:
    """Where the Earth and the barycentre are, seen from the Sun, in light days."""
    import erfa

    dates = (block * _STEPS_A_BLOCK + np.arange(_STEPS_A_BLOCK)) * _STEP
    from_sun, from_barycentre = (vectors["p"] for vectors in erfa.ufunc.epv00(dates, 0.0)[:2])
    return {
        "JD": LIGHT_DAYS_AN_AU * from_sun,
        "BJD": LIGHT_DAYS_AN_AU * (from_sun - from_barycentre),
    }
