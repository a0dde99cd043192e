"""The automatic field and `completeness`, on real fields.

python benchmarks/fields.py [ordinary] [planted] [completeness] [cost] [--model M] [--stars N]
"""

import argparse
import tempfile
from dataclasses import replace
from itertools import product
from pathlib import Path

from harness import SHARED, print_table, time_and_memory  # isort: skip

import numpy as np
import polars as pl

import starsieve
from starsieve import LightCurves
from starsieve.simulation import KINDS, inject

FIELDS = {
    "dr5-field": "formats/curves/ztf/dr5-field.parquet",  # in no training set
    "ztf-field": "sky/ztf-field.parquet",
    "catalina-field": "sky/catalina-field.parquet",
}


def read(name):
    curves = starsieve.read_curves(SHARED / "data" / FIELDS[name])
    return curves.take(curves.usable)


def ordinary(model, _):
    rows = []
    for name in FIELDS:
        curves = read(name)
        found = (model.classify(curves, field=asked)["class"] for asked in (False, None))
        rows.append([name, len(curves), *(f"{own.is_null().mean():.4f}" for own in found)])
    print_table(["given no class", "stars", "--no-field", "default"], rows)


def with_signals(curves, hosts, variables):
    """The whole field, in which these `variables` come first, in place of `hosts`."""
    others = np.setdiff1d(np.arange(len(curves)), hosts)
    return LightCurves.concatenate([variables, curves.take(others)])


def planted(model, _):
    """RR Lyrae in a quarter of `ztf-field`, and in half; six times over."""
    curves, random, rows = read("ztf-field"), np.random.default_rng(0), []
    for share in (0.25, 0.5):
        n, skies = int(share * len(curves)), []
        for seed in range(6):
            kinds = random.choice(["RRAB", "RRC"], n, p=[0.7, 0.3])
            hosts = random.permutation(len(curves))[:n]
            skies.append(
                with_signals(curves, hosts, inject(curves.take(hosts), kinds, seed=seed)[0])
            )
        for flag, asked in (("--no-field", False), ("default", None)):
            found = [model.classify(sky, field=asked)["class"] for sky in skies]
            own, others = pl.concat(f[:n] for f in found), pl.concat(f[n:] for f in found)
            shares = own.is_not_null(), own.eq_missing("RRLYR"), others.is_null()
            rows.append([share, flag, *(f"{hits.mean():.3f}" for hits in shares)])
    print_table(["planted in", "", "keep a class", "RRLYR", "others with no class"], rows)


def by_formula(kind, time, period, amplitude, random):
    """Shapes that owe nothing to the simulator."""
    phase = (time / period + random.random()) % 1
    if kind == "RRAB":
        shape = np.minimum((phase / 0.85) ** 0.6, (1 - phase) / 0.15)
    else:  # a contact binary
        shape = 1 - np.abs(np.sin(2 * np.pi * phase)) ** 1.3
        shape *= 0.95 + 0.05 * np.cos(2 * np.pi * phase)
    return amplitude * (shape - np.median(shape))


def found_by_formula(model, curves, kind, truths, random):
    """The classes of these periods and amplitudes, in a field that is learned anew with them."""
    hosts = random.permutation(len(curves))[: len(truths)]
    variables = LightCurves.from_arrays(
        (time, value + by_formula(kind, time, *truth, random), error)
        for (time, value, error), truth in zip(map(curves.curve, hosts), truths.rows(), strict=True)
    )
    return model.classify(with_signals(curves, hosts, variables))["class"][: len(hosts)]


def completeness(model, _):
    """Against formulas of like periods and amplitudes, in a twentieth of the stars or a third."""
    random, rows = np.random.default_rng(1), []
    for name, kind in product(("dr5-field", "ztf-field"), ("RRAB", "EW")):
        curves = read(name)
        stated = starsieve.completeness(curves, model, kinds=kind, n=1000)
        said, truths = stated.by(), stated.injections["true_period", "true_amplitude"]
        shares = [said["recovered"][0], said["detected"][0]]
        for one_in in (20, 3):
            parts = truths.iter_slices(len(curves) // one_in)
            found = pl.concat(found_by_formula(model, curves, kind, p, random) for p in parts)
            shares += found.eq_missing(KINDS[kind].label).mean(), found.is_not_null().mean()
        rows.append([name, kind, *(f"{share:.3f}" for share in shares)])
    ways = product(("stated", "in a twentieth", "in a third"), ("right class", "any class"))
    print_table(["", "", *map(": ".join, ways)], rows)


def cost(model, n_stars):
    """`ztf-field` many times over, with a little new noise, from a Parquet file to a CSV file."""
    field = pl.read_parquet(SHARED / "data" / FIELDS["ztf-field"])
    random, rows = np.random.default_rng(0), []
    copies = (
        field.with_columns(
            pl.format("{}-{}", "id", pl.lit(copy)).alias("id"),
            pl.col("mag") + pl.col("mag_err") * pl.Series(random.normal(0, 0.2, len(field))),
        )
        for copy in range(n_stars // field["id"].n_unique())
    )
    with tempfile.TemporaryDirectory() as name:
        stars, sieve, output = (Path(name, file) for file in ("in.parquet", "m.sieve", "out.csv"))
        pl.concat(copies).write_parquet(stars)
        model.save(sieve)
        for flags in (["--no-field"], []):
            command = "classify", stars, "--model", sieve, "-o", output, "-j", 1, *flags
            seconds, megabytes = min(time_and_memory(*command) for _ in range(2))
            rows.append([" ".join(flags) or "default", f"{seconds:.1f}", f"{megabytes:.0f}"])
    print_table([f"{n_stars:,} stars of 400 points", "seconds", "MB"], rows)


PARTS = {part.__name__: part for part in (ordinary, planted, completeness, cost)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; by default all but cost")
    parser.add_argument("--model")
    parser.add_argument("--stars", type=int, default=60_000, help="for cost")
    given = parser.parse_args()
    chosen = replace(starsieve.load_model(given.model), uses_field=True)
    for part in given.parts or list(PARTS)[:-1]:
        PARTS[part](chosen, given.stars)
