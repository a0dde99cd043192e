"""Cross-matching against Astropy, and `catalogue` against `classify`.

    python benchmarks/catalogues.py [--full]

`--full` matches 1,000,000 stars to 10,000,000 rows, and the default a tenth of each. Both sides
read the same Parquet file, on one thread, in a process of their own.
"""

import argparse
import multiprocessing
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from harness import SHARED, print_table, time_and_memory

RADIUS = 2
SKIES = {"whole sky": (360, 1), "a field of 400 square degrees": (20, 0.175)}  # RA, and sin(Dec)
FIELDS = ("ztf-field", "catalina-field", "ogle4-cepheids")


def write_sky(folder, n_stars, width, height):
    """Ten rows a star. Half the stars have one of them nearby."""
    import numpy as np
    import polars as pl

    random, n_rows = np.random.default_rng(0), 10 * n_stars
    ra, sines = random.uniform(0, width, n_rows), random.uniform(-height, height, n_rows)
    rows = pl.DataFrame({"ra": ra, "dec": np.degrees(np.arcsin(sines))})
    rows = rows.with_columns(g_mag=random.uniform(10, 20, n_rows))
    rows.write_parquet(folder / "rows.parquet", row_group_size=250_000)
    nudge = random.choice([1, 30], n_stars) / 3600
    stars = rows.sample(n_stars, seed=0).select(
        "ra", dec=pl.col("dec") - pl.col("dec").sign() * nudge
    )
    stars.write_parquet(folder / "stars.parquet")


def ours(stars, path):
    import polars as pl

    from starsieve.catalogues.matching import Catalogue
    from starsieve.catalogues.reading import parts_of

    stars = stars.with_columns(year=pl.lit(None, pl.Float64))
    return Catalogue.near(stars, parts_of(path), RADIUS).match(stars)["g_mag"].to_numpy()


def astropy(stars, path):
    import numpy as np
    import polars as pl
    from astropy.coordinates import SkyCoord

    rows = pl.read_parquet(path)
    ours, theirs = (
        SkyCoord(it["ra"].to_numpy(), it["dec"].to_numpy(), unit="deg") for it in (stars, rows)
    )
    nearest, apart, _ = ours.match_to_catalog_sky(theirs)
    return np.where(apart.arcsec <= RADIUS, rows["g_mag"].to_numpy()[nearest], np.nan)


def timed(match, folder):
    """Seconds without the imports, peak megabytes, and each star's magnitude."""
    import os

    os.environ["POLARS_MAX_THREADS"] = "1"
    import astropy.coordinates  # noqa: F401
    import polars as pl
    import scipy.spatial  # noqa: F401

    import starsieve.catalogues  # noqa: F401
    from starsieve.parallel import set_default_jobs

    set_default_jobs(1)
    stars, start = pl.read_parquet(folder / "stars.parquet"), time.perf_counter()
    found = match(stars, folder / "rows.parquet")
    seconds = time.perf_counter() - start
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, found


def apart(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def matching(folder, n_stars):
    import numpy as np

    for name, sky in SKIES.items():
        apart(write_sky, folder, n_stars, *sky)
        results = [apart(timed, match, folder) for match in (ours, astropy)]
        same = np.isclose(results[0][2], results[1][2], equal_nan=True).mean()
        yield (
            name,
            *(f"{seconds:.1f} s, {peak:,.0f} MB" for seconds, peak, _ in results),
            f"{same:.4%}",
        )


def cataloguing(folder, fields, repeats):
    for name in fields:
        path = SHARED / "data" / "sky" / f"{name}.parquet"
        times = [
            min(time_and_memory(command, path, "-o", folder / "out.csv")[0] for _ in range(repeats))
            for command in ("classify", "catalogue")
        ]
        yield name, *(f"{seconds:.1f} s" for seconds in times), f"{times[1] / times[0]:.2f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true")
    full = parser.parse_args().full
    n_stars = 1_000_000 if full else 100_000
    with tempfile.TemporaryDirectory() as name:
        header = [f"{n_stars:,} stars, {10 * n_stars:,} rows", "starsieve", "Astropy", "same match"]
        print_table(header, matching(Path(name), n_stars))
        rows = cataloguing(Path(name), FIELDS if full else FIELDS[:1], 3 if full else 1)
        print_table(["stars", "classify", "catalogue", "ratio"], rows)


if __name__ == "__main__":
    main()
