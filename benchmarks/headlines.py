"""Every headline ratio, for this tree and for the last release, against the peers in one run.

Each side is timed in a process of its own, on one thread but for the single star. It names each
ratio that fell by over a tenth, and then fails. The release is kept in build/, with its kernels.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import zlib
from pathlib import Path
from statistics import geometric_mean

from harness import ROOT, SHARED, best_time, print_table

# isort: split
import files_to_classes
import first_run
import numpy as np
import reading
import selection
from peers import as_arrays, light_curve_features, nifty_search

import starsieve

RELEASED = "a9eebd1"
TOLERANCE = 0.1
OGLE = SHARED / "data/curves/ogle3.tar.gz"
LAYOUTS = list(reading.LAYOUTS)[:4]

# Each part gives seconds by row, for the peer or else for the starsieve that is imported.


def first(is_peer, _):
    seconds = first_run.bare_imports() if is_peer else first_run.first_run()
    return {"the first `classify` of one star, over the bare imports": seconds}


def later(is_peer, _):
    seconds = first_run.bare_imports() if is_peer else first_run.later_run()
    return {"each later one, over the bare imports": seconds}


def field(is_peer, options):
    curves = starsieve.read_curves(SHARED / "data/sky/catalina-field.parquet")
    curves = curves.take(np.array([zlib.crc32(star.encode()) % 4 == 0 for star in curves.ids]))
    if is_peer:
        few = as_arrays(curves.take(slice(None, None, options.every)))
        seconds = best_time(lambda: (light_curve_features(few), [nifty_search(*c) for c in few]), 1)
        seconds /= len(few)
    else:
        seconds = best_time(lambda: starsieve.classify(curves, n_jobs=1), 3) / len(curves)
    return {"a star of a Catalina field to its class, against light-curve and nifty-ls": seconds}


def features(is_peer, _):
    curves = starsieve.read_curves(OGLE)
    if is_peer:
        arrays = as_arrays(curves)
        seconds = best_time(lambda: light_curve_features(arrays), 10)
    else:
        seconds = best_time(lambda: starsieve.features.extract(curves, "fast", n_jobs=1), 10)
    return {"a star's `fast` features, against light-curve": seconds / len(curves)}


def files(is_peer, options):
    stars, output = options.work / "stars", options.work / "out.csv"
    if is_peer:
        files_to_classes.prepare(options.work, options.files)
        seconds = files_to_classes.time_glue(options.work, output)
    else:
        files_to_classes.classify(OGLE, "never", output)  # compiles
        seconds = files_to_classes.classify(stars, "never", output)
    return {f"{options.files:,} files to classes, `--period never`, against the peers": seconds}


def read(is_peer, options):
    n_files = min(options.files, 3000)
    folders = [options.work / str(at) for at in range(len(LAYOUTS))]
    if is_peer:
        for folder, layout in zip(folders, LAYOUTS, strict=True):
            reading.write_files(folder, layout, n_files)
        times = [reading.time_loadtxt(folders[0])] * len(folders)
    else:
        times = map(reading.time_read_curves, folders)
    rows = zip(LAYOUTS, times, strict=True)
    return {f"reading a file, against `np.loadtxt`: {name}": t / n_files for name, t in rows}


def search(is_peer, options):
    curves = starsieve.read_curves(OGLE).take(slice(None, None, options.every))
    if is_peer:
        seconds = best_time(lambda: [nifty_search(*curve) for curve in as_arrays(curves)], 1)
    else:
        seconds = best_time(lambda: starsieve.period.find_periods(curves, n_jobs=1), 3)
    return {"a star's period, against nifty-ls": seconds / len(curves)}


def selectors(is_peer, _):
    if is_peer and not selection.has_praznik():
        return {}
    times = []
    for shape in selection.SHAPES:
        X, y = selection.three_valued(*shape)
        if is_peer:
            times += [seconds for seconds, _ in selection.run_praznik(X, y).values()]
        else:
            times += [selection.fit_time(selection.selector(m), X, y) for m in selection.METHODS]
    return {"CMIM, mRMR and JMI, against praznik if it is there": geometric_mean(times)}


PARTS = {it.__name__: it for it in (first, later, field, features, files, read, search, selectors)}


def tree_of(release):
    """A folder with the source of a commit, unless `release` is such a folder already."""
    if Path(release, "src").is_dir():
        return Path(release).resolve()
    if not (tree := ROOT / "build" / release).exists():
        source = subprocess.check_output(["git", "archive", release, "src"], cwd=ROOT)
        tree.mkdir(parents=True)
        subprocess.run(["tar", "-xf", "-"], input=source, cwd=tree, check=True)
    return tree


def timed(part, side, tree, work):
    """What a part gives in another process, which imports starsieve from `tree`."""
    paths = os.pathsep.join([str(tree / "src"), *filter(None, [os.environ.get("PYTHONPATH")])])
    command = [sys.executable, *sys.argv, "--child", part, side, "--work", work]
    return json.loads(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": paths}))


def fell(then, now):
    return then / now < 1 - TOLERANCE


def compare(part, released):
    """By row, the seconds of the peer, the release and this tree. A fall is timed twice."""
    with tempfile.TemporaryDirectory() as work:
        peer = timed(part, "peer", ROOT, work)
        then, now = (timed(part, "own", tree, work) for tree in (released, ROOT))
        if part != "first" and any(fell(then[row], now[row]) for row in now):
            for times, tree in ((then, released), (now, ROOT)):
                again = timed(part, "own", tree, work)
                times.update({row: min(times[row], again[row]) for row in again})
    return {row: (peer.get(row), then[row], now[row]) for row in now}


def cell(row, peer, own):
    size, unit = next((it for it in ((1, "s"), (1e-3, "ms")) if own >= it[0]), (1e-6, "µs"))
    if peer is None:
        return f"{own / size:.3g} {unit}"
    return f"{own / peer if 'imports' in row else peer / own:.2f} times ({own / size:.3g} {unit})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; by default all but first")
    parser.add_argument("--first-run", action="store_true", help="also time both compilations")
    parser.add_argument("--released", default=RELEASED, help="a commit, or a checkout of one")
    parser.add_argument("--files", type=int, default=100_000)
    parser.add_argument("--every", type=int, default=10, help="nifty-ls gets one star in so many")
    parser.add_argument("--child", nargs=2, help=argparse.SUPPRESS)
    parser.add_argument("--work", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    if options.child:
        part, side = options.child
        print(json.dumps(PARTS[part](side == "peer", options)))
        return
    released, fallen = tree_of(options.released), []

    def rows():
        for part in ["first"] * options.first_run + (options.parts or list(PARTS)[1:]):
            for row, (peer, then, now) in compare(part, released).items():
                if fell(then, now):
                    fallen.append(f"Fell by {1 - then / now:.0%}: {row}")
                yield row, cell(row, peer, then), cell(row, peer, now), f"{then / now - 1:+.0%}"

    print_table(["", options.released, "this tree", "speed"], rows())
    if fallen:
        sys.exit("\n".join(fallen))
    print(f"None fell by over {TOLERANCE:.0%}.")


if __name__ == "__main__":
    main()
