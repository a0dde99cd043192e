"""Rebuild the bundled model from labelled sets. NAME.labels.csv must lie beside each set NAME.*.

python scripts/build_bundled_model.py ogle3.tar.gz catalina.parquet asas.parquet
"""

import argparse
from pathlib import Path

from bundled_recipe import fit_bundled, pooled_examples, read_survey

BUNDLED = Path(__file__).resolve().parents[1] / "src/starsieve/model/bundled.sieve"

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("sets", nargs="+")
parser.add_argument("--cache", help="a folder that keeps the features between runs")
parser.add_argument("-o", "--output", type=Path, default=BUNDLED)
arguments = parser.parse_args()

surveys = [read_survey(path) for path in arguments.sets]
model = fit_bundled(pooled_examples(surveys, arguments.cache))
model.save(arguments.output)
print(f"Wrote {arguments.output} ({arguments.output.stat().st_size / 1e6:.1f} MB): {model.summary}")
