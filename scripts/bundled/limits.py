"""The periods and amplitudes that each class can have, with room for any band and a noisy fit."""

import numpy as np

from starsieve.model.agreement import MAY_HAVE, NO_PERIOD, PERIODIC, PULSATING, AgreementStage

ANY = (0, np.inf)
# Role, days and magnitudes.
LIMITS = {
    "RRLYR": (PULSATING, (0.2, 1.2), (0.03, 2.6)),
    "CEP": (PULSATING, (0.22, 150), (0.01, 3)),
    "ACEP": (PULSATING, (0.35, 3), (0.08, 2.6)),
    "T2CEP": (PERIODIC, (0.75, 200), (0.03, 5)),
    "DSCT": (PULSATING, (0.01, 0.33), (0, 1.5)),
    "GDOR": (PULSATING, (0.2, 6), (0, 0.4)),
    "ECL": (PERIODIC, (0.04, np.inf), ANY),
    "ROT": (PERIODIC, (0.1, 400), (0, 1.5)),
    "LPV": (PULSATING, (7, np.inf), ANY),
    **dict.fromkeys(("YSO", "CV", "BE"), (MAY_HAVE, ANY, ANY)),
    **dict.fromkeys(("SOLAR", "SN", "ML", "QSO"), (NO_PERIOD, ANY, ANY)),
}


def agreement_stage(classes):
    roles, periods, amplitudes = zip(*(LIMITS[name] for name in classes), strict=True)
    return AgreementStage(np.array(roles), np.hstack([periods, amplitudes]).astype(float), ["EW"])
