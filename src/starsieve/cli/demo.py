"""starsieve demo"""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from starsieve.cli import options

if TYPE_CHECKING:
    import polars as pl

    from starsieve.curves import LightCurves

CONSTANT_STARS, STARS_A_CLASS = 640, 10
PERIODIC = ("ACEP", "CEP", "DSCT", "ECL", "RRLYR", "T2CEP")


def command(
    folder: Annotated[
        Path, Option("-o", "--output", metavar="DIR", help="Write the files here.")
    ] = Path("starsieve-demo"),
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
) -> None:
    """Simulate a field that is mostly constant, write it to files and classify it."""
    from starsieve.cli import console

    console.start(jobs)

    from starsieve.cli.output import show
    from starsieve.curves import read_curves
    from starsieve.model import classify

    truth = _write_stars(folder, seed)
    names = "curves", "labels.csv", "positions.csv", "catalogue.csv"
    curves, labels, positions, catalogue = (shlex.quote(str(folder / name)) for name in names)
    console.log.info(
        "Wrote %d simulated stars to %s. They are not observations.", len(truth), curves
    )
    with console.progress("Classifying"):
        stars = read_curves([str(folder / "curves" / f"{star}.dat") for star in truth["id"]])
        results = classify(stars).with_columns(simulated_as=truth["label"])
        _write_catalogue(folder, truth, stars, seed)
    shown = results.group_by("simulated_as", maintain_order=True).head(1)
    columns = "id", "simulated_as", "class", "subtype", "probability", "period", "status"
    show(shown.select(columns), None)

    set_aside = results.filter(simulated_as="CONST", status="not variable")
    right = (results["class"] == results["simulated_as"]).sum()
    console.stderr.print(
        f"\n{len(set_aside)} of {CONSTANT_STARS} constant stars were set aside, and {right} of "
        f"{len(results) - CONSTANT_STARS} variables got the class that they were simulated as. "
        "Real stars are harder.\n\nNext:\n"
        f"  starsieve classify {curves} -o classes.csv --report classes.html\n"
        f"  starsieve catalogue {curves} --metadata {positions} --crossmatch {catalogue} "
        "-o variables.mrt\n"
        f"  starsieve plot {curves} --id SIM-RRLYR-01 -o star.png\n"
        f"  starsieve evaluate {curves} --labels {labels} --classifier forest\n"
        "  starsieve classify YOUR_FOLDER",
        soft_wrap=True,
    )


def _write_stars(folder: Path, seed: int) -> "pl.DataFrame":
    """Write the curves, and the variables' labels.csv. Return every star's labels."""
    from collections import Counter

    import numpy as np
    import polars as pl

    from starsieve.files.atomic import atomic_path
    from starsieve.files.frames import write_frame
    from starsieve.simulation.field import CONSTANT, simulate_field

    counts: Counter[str] = Counter()
    rows = []
    random = np.random.default_rng(seed)
    for label, subtype, points in simulate_field(CONSTANT_STARS, STARS_A_CLASS, random):
        counts[label] += 1
        rows.append((star := f"SIM-{label}-{counts[label]:02}", label, subtype or None))
        with atomic_path(folder / "curves" / f"{star}.dat") as file:
            np.savetxt(file, points, "%.5f")
    labels = pl.DataFrame(rows, dict.fromkeys(("id", "label", "subtype"), pl.String), orient="row")
    write_frame(labels.filter(pl.col("label") != CONSTANT), folder / "labels.csv")
    return labels


def _write_catalogue(folder: Path, truth: "pl.DataFrame", curves: "LightCurves", seed: int) -> None:
    """Write positions.csv and catalogue.csv, whose periods are measured, as a real one's are."""
    import numpy as np
    import polars as pl

    from starsieve.files.frames import write_frame
    from starsieve.period import find_periods
    from starsieve.simulation.catalogue import simulate_catalogue

    periodic, periods = truth["label"].is_in(PERIODIC).to_numpy(), np.full(len(truth), np.nan)
    periods[periodic] = find_periods(curves.take(periodic)).period
    magnitudes = [np.median(curves.curve(star)[1]) for star in range(len(curves))]
    stars = truth.with_columns(magnitude=pl.Series(magnitudes), period=periods).fill_nan(None)
    positions, catalogue = simulate_catalogue(stars, np.random.default_rng(seed))
    write_frame(positions, folder / "positions.csv")
    write_frame(catalogue, folder / "catalogue.csv")
