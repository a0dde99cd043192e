"""Rebuild the bundled model and the simulator's templates from the labelled sets.

python scripts/build_bundled_model.py ../shared/data
"""

import argparse
from pathlib import Path

from sets import training_rows

from starsieve.model.training.sieve import fit_sieve
from starsieve.simulation.templates import SHIPPED

BUNDLED = Path(__file__).resolve().parents[1] / "src/starsieve/model/bundled.sieve"

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", help="the folder that holds curves/ and sky/")
parser.add_argument("--cache", help="a folder that keeps the rows; empty it when the code changes")
parser.add_argument("-o", "--output", type=Path, default=BUNDLED)
arguments = parser.parse_args()

rows = training_rows(arguments.data, arguments.cache, lambda maker: maker.templates.save(SHIPPED))
model = fit_sieve(rows)
model.save(arguments.output)
print(f"Wrote {arguments.output} ({arguments.output.stat().st_size / 1e6:.1f} MB): {model.summary}")
