import numpy as np
import polars as pl
import pytest

import starsieve
from starsieve.tables.study_design import warn_of_design

ROWS = np.arange(40)
LABELS = np.where(ROWS < 20, "ill", "well")


@pytest.mark.parametrize(
    ("name", "cells", "grouped", "words"),
    [
        ("batch", (ROWS + 1) // 20, True, "nearly decides the class"),
        ("scanner", ROWS // 10, False, "nearly decides the class"),
        ("batch", ROWS % 4, False, ""),
        ("Donor ID", ROWS % 20, False, "add `groups=Donor ID`"),
        ("code", [f"P{row // 4}" for row in ROWS], False, "looks like a patient"),
        ("patient", ROWS // 4, True, ""),
        ("age", 50 + ROWS % 17, False, ""),
        ("barcode", [f"B{row}" for row in ROWS], False, ""),
        ("stage", np.where(ROWS < 20, (ROWS % 3).astype(str), ""), False, ""),
    ],
)
def test_what_draws_a_warning(name, cells, grouped, words, caplog):
    warn_of_design({name: np.array(cells).astype(str)}, LABELS, grouped)
    assert words in caplog.text if words else not caplog.text


def test_a_tables_own_columns_are_looked_at_in_training(caplog):
    frame = pl.DataFrame(
        {"gene": ROWS**2, "patient": ROWS // 2, "batch": ROWS // 20, "label": LABELS}
    )
    starsieve.train(starsieve.read_table(frame), recipe=starsieve.Recipe(classifier="bayes"))
    assert "patient looks like a patient" in caplog.text
    assert "batch nearly decides" in caplog.text
