"""starsieve demo"""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

from starsieve.cli import options

STARS_A_CLASS = 20
SHOWN_A_CLASS = 2


def command(
    folder: Annotated[
        Path, Option("-o", "--output", metavar="DIR", help="Write the files here.")
    ] = Path("starsieve-demo"),
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
) -> None:
    """Simulate stars of each class, write them to files and classify them."""
    from starsieve.cli import console

    console.start(jobs)

    import polars as pl

    from starsieve.cli.output import show
    from starsieve.curves import read_curves
    from starsieve.model import classify

    truth = _write_stars(folder, seed)
    curves, labels = (shlex.quote(str(folder / name)) for name in ("curves", "labels.csv"))
    console.log.info(
        "Wrote %d simulated stars to %s. They are not observations.", len(truth), curves
    )
    with console.progress("Classifying"):
        results = classify(read_curves([str(folder / "curves" / f"{star}.dat") for star in truth]))
    results = results.with_columns(simulated_as=pl.col("id").replace_strict(truth))
    shown = results.group_by("simulated_as", maintain_order=True).head(SHOWN_A_CLASS)
    show(shown.select("id", "simulated_as", "class", "probability", "period", "status"), None)

    right = (results["class"] == results["simulated_as"]).sum()
    console.stderr.print(
        f"\n{right} of {len(results)} got the class that they were simulated as, and "
        f"{results['period'].count()} needed a period. Real stars are harder.\n\nNext:\n"
        f"  starsieve classify {curves} -o classes.csv --report classes.html\n"
        f"  starsieve plot {curves} --id SIM-RRLYR-01 -o star.png\n"
        f"  starsieve evaluate {curves} --labels {labels} --classifier forest\n"
        "  starsieve classify YOUR_FOLDER",
        soft_wrap=True,
    )


def _write_stars(folder: Path, seed: int) -> dict[str, str]:
    """Write the curves and labels.csv, and return each star's class."""
    import numpy as np
    import polars as pl

    from starsieve.curves.simulation import STARS, simulate
    from starsieve.files.atomic import atomic_path
    from starsieve.files.frames import write_frame

    random = np.random.default_rng(seed)
    truth = {f"SIM-{label}-{n:02}": label for label in STARS for n in range(1, STARS_A_CLASS + 1)}
    for star, label in truth.items():
        with atomic_path(folder / "curves" / f"{star}.dat") as file:
            np.savetxt(file, np.column_stack(simulate(label, random)), "%.5f %.3f %.3f")
    write_frame(
        pl.DataFrame({"id": list(truth), "label": list(truth.values())}), folder / "labels.csv"
    )
    return truth
