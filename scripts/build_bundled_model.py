"""Rebuild the bundled model from the labelled sets.

python scripts/build_bundled_model.py ../shared/data
"""

import argparse
from pathlib import Path

from bundled.fitting import fit_bundled
from bundled.rows import Rows
from bundled.sets import read_sets

BUNDLED = Path(__file__).resolve().parents[1] / "src/starsieve/model/bundled.sieve"

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", help="the folder that holds curves/ and sky/")
parser.add_argument("--cache", help="a folder that keeps the features until the code changes")
parser.add_argument("-o", "--output", type=Path, default=BUNDLED)
arguments = parser.parse_args()

model = fit_bundled(Rows(read_sets(arguments.data), arguments.cache).table())
model.save(arguments.output)
print(f"Wrote {arguments.output} ({arguments.output.stat().st_size / 1e6:.1f} MB): {model.summary}")
