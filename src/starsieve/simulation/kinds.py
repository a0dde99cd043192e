"""Every class and subtype that can be simulated."""

from collections.abc import Callable
from typing import NamedTuple

from numpy.random import Generator

from starsieve.arrays import Floats
from starsieve.simulation import binaries, cycles, irregular, pulsators, transients
from starsieve.simulation.cycles import Cycle


class Kind(NamedTuple):
    """One kind of variable.

    Attributes
    ----------
    label : str
        Its class.
    signal : callable
        From times and a generator, and a cycle if `cycle` is given, to V magnitudes.
    colour_slope : float
        Its amplitude goes as the wavelength to minus this power.
    cycle : callable, optional
        Draws a pulsator's cycle.

    Examples
    --------
    >>> import numpy as np
    >>> KINDS["RRAB"].simulate(np.arange(5.0), np.random.default_rng(0)).shape
    (5,)
    """

    label: str
    signal: Callable[..., Floats]
    colour_slope: float
    cycle: Callable[[Generator], Cycle] | None = None

    def simulate(self, time: Floats, random: Generator, cycle: Cycle | None = None) -> Floats:
        """Changes of magnitude at ascending times. `cycle` may be a real star's."""
        if self.cycle:
            return self.signal(time, random, cycle or self.cycle(random))
        return pulsators.steady(time, random, cycle) if cycle else self.signal(time, random)


# By subtype or, where a class has none, by class.
KINDS = {
    "RRAB": Kind("RRLYR", pulsators.blazhko, 1.15, cycles.rr_lyrae_ab),
    "RRC": Kind("RRLYR", pulsators.drifting, 1.2, cycles.rr_lyrae_c),
    "RRD": Kind("RRLYR", pulsators.double_mode_rr_lyrae, 1.2, cycles.rr_lyrae_d),
    "DCEP": Kind("CEP", pulsators.steady, 1.3, cycles.cepheid),
    "DCEPS": Kind("CEP", pulsators.drifting, 1.3, cycles.overtone_cepheid),
    "DCEP(B)": Kind("CEP", pulsators.multimode_cepheid, 1.3, cycles.overtone_cepheid),
    "CWB": Kind("T2CEP", pulsators.steady, 1.1, cycles.bl_herculis),
    "CWA": Kind("T2CEP", pulsators.restless, 0.8, cycles.w_virginis),
    "RV": Kind("T2CEP", pulsators.restless, 1.0, cycles.rv_tauri),
    "EA": Kind("ECL", binaries.detached, 0.15),
    "EB": Kind("ECL", binaries.semidetached, 0.15),
    "EW": Kind("ECL", binaries.contact, 0.2),
    "M": Kind("LPV", pulsators.long_period, 1.5, cycles.mira),
    "SR": Kind("LPV", pulsators.semiregular, 1.6),
    "ACEP": Kind("ACEP", pulsators.steady, 1.2, cycles.anomalous_cepheid),
    "DSCT": Kind("DSCT", pulsators.delta_scuti, 1.25, cycles.high_amplitude_delta_scuti),
    "GDOR": Kind("GDOR", pulsators.gamma_doradus, 1.2),
    "SOLAR": Kind("SOLAR", pulsators.solar_like, 0.0),
    "ROT": Kind("ROT", irregular.spotted, 0.7),
    "BE": Kind("BE", irregular.be_star, -0.9),
    "YSO": Kind("YSO", irregular.young, 0.8),
    "CV": Kind("CV", transients.cataclysmic, 0.4),
    "SN": Kind("SN", transients.supernova, 0.6),
    "ML": Kind("ML", transients.microlensing, 0.0),
    "QSO": Kind("QSO", irregular.quasar, 0.7),
}
