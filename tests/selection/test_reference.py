"""The same cuts, picks and scores as Weka 3.6.14 and praznik 11."""

import numpy as np
import polars as pl
import pytest

from starsieve import read_table
from starsieve.selection import CMIM, JMI, MRMR, GainRatio, InfoGain, SymmetricalUncertainty

WEKA = {"InfoGain": InfoGain, "GainRatio": GainRatio, "SymmetricalUncert": SymmetricalUncertainty}
PRAZNIK = {"MIM": InfoGain, "CMIM": CMIM, "MRMR": MRMR, "JMI": JMI}


@pytest.mark.parametrize("name", ["Colon", "ionosphere", "iris", "labor", "soybean", "vote"])
def test_weka(shared, name):
    folder = "tables/microarray" if name == "Colon" else "formats/tables/arff"
    table = read_table(next((shared / "data" / folder).glob(f"{name}.arff*")))
    expected = pl.read_csv(shared / f"expected/weka/{name}.csv", infer_schema=False)
    for title, method in WEKA.items():
        fitted = method(categorical_features=table.nominal).fit(table.X, table.y)
        scores = fitted.ranking_scores_[np.argsort(fitted.ranking_)]
        np.testing.assert_allclose(scores, expected[title].cast(float), rtol=0, atol=1e-12)
    for column, cuts in enumerate(expected["cut_points"].fill_null("")):
        if column not in table.nominal:
            assert fitted.bins_.cuts_of(column).tolist() == list(map(float, cuts.split()))


@pytest.mark.parametrize("name", ["dexter_train", "dorothea_train", "madelon_train"])
def test_praznik(shared, name):
    table = read_table(shared / f"data/tables/nips2003/{name}.data.gz")
    X = table.X > 0 if name == "dexter_train" else table.X
    X = np.median(X, axis=0) < X if name == "madelon_train" else X  # as praznik was given them
    results = pl.read_csv(shared / f"expected/praznik/{name}.csv")
    for title, method in PRAZNIK.items():
        expected = results.filter(method=title)
        fitted = method(k=30).fit(X, table.y)
        assert fitted.order_.tolist() == expected["column"].to_list()
        np.testing.assert_allclose(fitted.scores_ * np.log(2), expected["score"], atol=1e-12)
