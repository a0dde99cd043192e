"""Time and memory of `train` and `evaluate` on 430,000 stars in classes as uneven as OGLE-III's.

The stars are those of catalina, repeated with fresh noise. Repeats meet across folds, so the
accuracy means nothing and is not shown.
"""

import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from harness import SHARED, print_table, time_and_memory

SIZES = {"LPV": 340_000, "RRLYR": 44_000, "ECL": 34_000, "ROT": 8_700, "DSCT": 2_800, "T2CEP": 500}
STARS_A_FILE = 20_000


def write_catalogue(work):
    import numpy as np
    import polars as pl

    random = np.random.default_rng(0)
    points = pl.read_parquet(SHARED / "data/curves/catalina.parquet")
    known = pl.read_csv(SHARED / "data/curves/catalina.labels.csv", infer_schema=False)
    drawn = pl.concat(
        known.filter(label=label).sample(size, with_replacement=True, seed=0)
        for label, size in SIZES.items()
    )
    stars = drawn.sample(fraction=1, shuffle=True, seed=0).select("label", original="id")
    stars = stars.with_row_index("id").cast({"id": pl.String})
    stars.select("id", "label").write_csv(work / "labels.csv")
    (work / "stars").mkdir()
    for number, some in enumerate(stars.iter_slices(STARS_A_FILE)):
        rows = some.join(points, left_on="original", right_on="id", maintain_order="left_right")
        noisy = rows["mag"] + rows["mag_err"] * random.normal(0, 0.5, len(rows))
        rows.select("id", "time", noisy, "mag_err").write_parquet(work / f"stars/{number}.parquet")


def main():
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        with ProcessPoolExecutor(1) as pool:  # a child's peak memory starts from its parent's
            pool.submit(write_catalogue, work).result()

        def row(command, *options):
            labelled = [work / "stars", "--labels", work / "labels.csv"]
            seconds, megabytes = time_and_memory(command, *labelled, *options)
            return [command, f"{seconds:.0f}", f"{megabytes:,.0f}"]

        rows = [row("train", "-o", work / "model.sieve"), row("evaluate")]
        print_table([f"{sum(SIZES.values()):,} stars", "s", "MB"], rows)


if __name__ == "__main__":
    main()
