"""What the names of the bundled model's classes mean. Any other name is only a name."""

IN_WORDS = {
    "ACEP": "anomalous Cepheid",
    "BE": "Be-star candidate",
    "CEP": "classical Cepheid",
    "CV": "cataclysmic variable",
    "DSCT": "δ Scuti star",
    "ECL": "eclipsing binary",
    "GDOR": "γ Doradus star",
    "LPV": "long-period variable",
    "ML": "microlensing event",
    "QSO": "quasar",
    "ROT": "spotted rotator",
    "RRLYR": "RR Lyrae star",
    "SN": "supernova",
    "SOLAR": "solar-like oscillator",
    "T2CEP": "type II Cepheid",
    "YSO": "young star",
    "RRAB": "fundamental mode",
    "RRC": "first overtone",
    "RRD": "double mode",
    "DCEP": "fundamental mode",
    "DCEPS": "overtone",
    "DCEP(B)": "several modes",
    "CWB": "BL Herculis type",
    "CWA": "W Virginis type",
    "RV": "RV Tauri type",
    "EA": "Algol type",
    "EB": "β Lyrae type",
    "EW": "W Ursae Majoris type",
    "M": "Mira",
    "SR": "semiregular",
}
BINARIES = {"ECL", "EA", "EB", "EW"}
PULSATORS = {"ACEP", "CEP", "DSCT", "GDOR", "LPV", "RRLYR", "T2CEP"}
EVENTS = {"ML", "SN"}
NEVER_PERIODIC = {*EVENTS, "QSO", "SOLAR"}
SELDOM_PERIODIC = {"BE", "CV", "YSO"}
