import astropy.units as u
import numpy as np
import pandas as pd
import polars as pl
import pytest
from astropy.table import MaskedColumn, Table
from astropy.time import Time
from astropy.timeseries import TimeSeries
from astropy.utils.masked import Masked
from curve_files import assert_holds, by_id, curve, long_table

from starsieve import LightCurves, StarsieveError, read_curves

LONG = long_table(3)
COLUMNS = {name: LONG[name].to_numpy() for name in LONG.columns}
HELD = {
    "Polars": lambda: LONG,
    "lazy Polars": LONG.lazy,
    "nested Polars": lambda: LONG.group_by("id").agg(lc=pl.struct("time", "mag", "mag_err")),
    "pandas": lambda: pd.DataFrame(COLUMNS),
    "indexed pandas": lambda: pd.DataFrame(COLUMNS).convert_dtypes().set_index(["id", "time"]),
    "pandas of arrays": lambda: pd.DataFrame(LONG.group_by("id").all().to_dict(as_series=False)),
    "Astropy": lambda: Table(COLUMNS),
    "records": lambda: Table(COLUMNS).as_array(),
    "dict": lambda: COLUMNS,
    "list": lambda: LONG.partition_by("id"),
}


@pytest.mark.parametrize("kind", HELD)
def test_tables_in_memory(kind):
    expected = {f"{star:05d}": np.array(curve(star)).tolist() for star in range(3)}
    assert by_id(read_curves(HELD[kind]())) == expected


def test_masks_units_and_byte_order():
    time, mag, error = curve()
    masked = MaskedColumn(mag.astype(">f8"), mask=np.arange(40) == 0, unit="mag")
    table = Table({"time": time * 24 * u.hour, "V": masked, "mag_err": error})
    curves = LightCurves.from_object(table, columns="mag=V", id="mine")
    assert curves.ids == ["mine"]
    np.testing.assert_allclose(curves.curve(0), np.array(curve())[:, 1:])


def test_a_time_series_in_the_form_of_lightkurve():
    time, mag, _ = curve(n=43)
    flux = Masked(10 ** (-0.4 * mag) * u.electron / u.s, mask=np.arange(43) == 0)
    data = {"flux": flux, "flux_err": flux / 100, "quality": (np.arange(43) == 1) * 8}
    meta = {"MISSION": "TESS", "LABEL": "TIC 1"}
    series = TimeSeries(time=Time(time + 2457000, format="jd"), data=data, meta=meta)
    curves = LightCurves.from_object(series)
    assert (curves.ids, curves.bands) == (["TIC 1"], ["TESS"])
    np.testing.assert_allclose(curves.time, time[2:] + 2457000, rtol=0, atol=1e-8)
    np.testing.assert_allclose(curves.value, mag[2:] - np.median(mag[2:]), atol=1e-12)


def test_arrays_of_other_libraries():
    time, mag, error = curve()
    curves = LightCurves.from_arrays([(pd.Series(time), mag * u.mag, pl.Series(error))], ids=[7])
    assert curves.ids == ["7"]
    assert_holds(curves, curve())


def test_a_table_without_a_curve():
    with pytest.raises(StarsieveError, match="no time column among a, b"):
        read_curves(pd.DataFrame({"a": [1], "b": [2]}))


def test_nested_pandas():
    import nested_pandas

    frame = nested_pandas.NestedFrame.from_flat(
        pd.DataFrame(COLUMNS).set_index("id"), [], name="lc"
    )
    for held in (frame, frame.reset_index(), frame.rename_axis("_healpix_29")):
        assert by_id(read_curves(held)) == by_id(read_curves(LONG))


@pytest.mark.filterwarnings("ignore")
def test_lightkurve_collections_and_bins():
    import lightkurve

    time = 1400 + np.arange(200) / 50
    flux, meta = 1000 + 100 * np.sin(time), {"MISSION": "TESS", "LABEL": "TIC 1"}
    first, second = (
        lightkurve.TessLightCurve(
            time=time + shift, flux=flux, flux_err=flux / 1e3, quality=np.zeros(200, int), meta=meta
        )
        for shift in (0, 27)
    )
    curves = read_curves(lightkurve.LightCurveCollection([first, second]))
    assert (curves.ids, curves.n_points.tolist()) == (["TIC 1"], [400])
    binned = first.bin(0.1)
    expected = -2.5 * np.log10(binned.flux.value / np.median(binned.flux.value))
    curves = LightCurves.from_object(binned)
    np.testing.assert_allclose(curves.time, binned.time.jd, rtol=0, atol=1e-8)
    np.testing.assert_allclose(curves.value, expected, atol=1e-5)


def test_a_star_in_a_notebook():
    from matplotlib.figure import Figure

    bands = pl.Series(["g", "r", "r", "r"] * 30)
    curves = read_curves(LONG.with_columns(id="<b>$" + pl.col("id"), band=bands))
    star = curves["<b>$00001"]
    assert star.to_frame().equals(curves[-2].to_frame())
    assert star.to_frame()["band"].to_list() == ["r"] * 30 + ["g"] * 10
    np.testing.assert_allclose(star.fold(0.7, 1)["phase"], np.sort((curve(1)[0] - 1) / 0.7 % 1))
    axes = star.plot(0.7, ax=Figure().subplots())
    assert (axes.get_legend_handles_labels()[1], axes.yaxis_inverted()) == (["r", "g"], True)
    assert "&lt;b&gt;$00001: ok; points: 30 in r, 10 in g" in star._repr_html_()
    assert [each.id for each in curves] == curves.ids
    with pytest.raises(KeyError, match=r"^No star has the id x"):
        curves["x"]
