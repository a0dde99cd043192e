"""What astronomers use today."""

import numpy as np


def light_curve_features(curves):
    """The 24 extractors of the light-curve package, on a list of (time, magnitude, error)."""
    import light_curve as lc

    extractor = lc.Extractor(
        *(lc.Amplitude(), lc.AndersonDarlingNormal(), lc.BeyondNStd(1), lc.BeyondNStd(2)),
        *(lc.Cusum(), lc.Eta(), lc.EtaE(), lc.Kurtosis(), lc.LinearTrend(), lc.Median()),
        *(lc.InterPercentileRange(share) for share in (0.02, 0.1, 0.25)),
        *(lc.MagnitudePercentageRatio(share, 0.05) for share in (0.4, 0.2)),
        *(lc.MedianAbsoluteDeviation(), lc.MedianBufferRangePercentage(0.1), lc.OtsuSplit()),
        *(lc.PercentAmplitude(), lc.ReducedChi2(), lc.Skew(), lc.StandardDeviation()),
        *(lc.StetsonK(), lc.ExcessVariance()),
    )
    X = extractor.many(curves, n_jobs=1, sorted=True, check=False, fill_value=0.0)
    return np.nan_to_num(X).clip(-1e30, 1e30)


def as_arrays(curves):
    return [curves.curve(star) for star in range(len(curves))]


def nifty_search(time, magnitude, error):
    """The highest peak by nifty-ls, on the grid of our own search."""
    import nifty_ls

    span = np.ptp(time)
    grid = {"fmin": 1 / span, "fmax": 24, "Nf": int(72 * span)}
    return nifty_ls.lombscargle(time, magnitude, error, **grid, nthreads=1).power.argmax()
