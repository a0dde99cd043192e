"""A dozen features that need no sorting, by which most ordinary stars can be set aside.

Each band counts from its own mean. D is the mean abs(deviation) from that, and z is the deviation
over D, clipped at 3.
"""

import math

import numpy as np

from starsieve.arrays import Array, Floats, Integers
from starsieve.compiled import vector_kernel
from starsieve.curves import LightCurves
from starsieve.features.feature import Feature

FEATURES = (
    Feature("glance_points", "", "the number of points in all bands"),
    Feature("glance_deviation", "mag", "D"),
    Feature("glance_chi", "", "the mean of abs(deviation) / e, each at most 10"),
    Feature("glance_tails", "", "the root mean square of the deviations, over D"),
    Feature("glance_skewness", "", "the mean of z³"),
    Feature("glance_faint", "", "the share of points over 3 D too faint"),
    Feature("glance_bright", "", "the same, too bright"),
    Feature("glance_close_share", "", "the share of successive points under an hour apart"),
    Feature("glance_close_correlation", "", "Σ 2ab / (Σ (a² + b²) + 2) over those pairs' z"),
    Feature("glance_close_significance", "", "Σ ab / sqrt(Σ a²b²) over those pairs"),
    Feature("glance_far_correlation", "", "`glance_close_correlation` of the other pairs"),
    Feature("glance_far_significance", "", "`glance_close_significance` of the other pairs"),
)
CLOSE, CLIP, MOST_CHI = 1 / 24, 3.0, 10.0


def compute(curves: LightCurves) -> Floats:
    every = curves.all_bands
    out, work = np.empty((len(curves), len(FEATURES))), np.empty(every.n_points.max(initial=0))
    _glance(every.time, every.value, every.error, every.band, every.offsets, work, out)
    return out


@vector_kernel
def _glance(
    time: Floats,
    value: Floats,
    error: Floats,
    band: Array,
    offsets: Integers,
    z: Floats,
    out: Floats,
) -> None:
    for star in range(len(out)):
        own = slice(offsets[star], offsets[star + 1])
        t, m, e, b, n = time[own], value[own], error[own], band[own], own.stop - own.start
        first = 0
        while first < n:
            last = n if b[first] == b[n - 1] else first
            while last < n and b[last] == b[first]:
                last += 1
            part, deviations, mean = m[first:last], z[first:last], 0.0
            for i in range(len(part)):
                mean += part[i] / len(part)
            for i in range(len(part)):
                deviations[i] = part[i] - mean
            first = last

        size = squares = chi = cubes = faint = bright = 0.0
        for i in range(n):
            size += abs(z[i]) / n
            squares += z[i] * z[i]
            chi += min(abs(z[i]) / e[i], MOST_CHI) if e[i] > 0 else 0.0
        for i in range(n):
            z[i] = min(max(z[i] / size, -CLIP), CLIP)
            cubes += z[i] * z[i] * z[i]
            faint += z[i] >= CLIP
            bright += z[i] <= -CLIP

        pairs = near = near_sizes = near_squares = far = far_sizes = far_squares = 0.0
        for i in range(n - 1):
            close = 1.0 if abs(t[i + 1] - t[i]) < CLOSE else 0.0
            product, sizes = z[i] * z[i + 1], z[i] * z[i] + z[i + 1] * z[i + 1]
            pairs += close
            near, far = near + close * product, far + (1 - close) * product
            near_sizes, far_sizes = near_sizes + close * sizes, far_sizes + (1 - close) * sizes
            near_squares += close * product * product
            far_squares += (1 - close) * product * product
        row = out[star]
        row[0], row[1], row[2] = n, size, chi / n if chi > 0 else np.nan
        row[3], row[4], row[5], row[6] = (
            math.sqrt(squares / n) / size,
            cubes / n,
            faint / n,
            bright / n,
        )
        row[7], row[8] = pairs / (n - 1), 2 * near / (near_sizes + 2)
        row[9], row[10] = near / math.sqrt(near_squares + 1e-9), 2 * far / (far_sizes + 2)
        row[11] = far / math.sqrt(far_squares + 1e-9)
