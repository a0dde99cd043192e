"""From a folder of .dat files to classes: the whole command against the usual glue.

The glue is np.loadtxt, light-curve's features and a scikit-learn forest of 100 trees. Each side
runs in a process of its own on one thread, with its model trained beforehand.
"""

import argparse
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from harness import SHARED, best_time, print_table, time_and_memory, time_once
from peers import light_curve_features
from reading import LAYOUTS, write_files

os.environ["POLARS_MAX_THREADS"] = "1"

ARCHIVE = SHARED / "data/curves/ogle3.tar.gz"


def glue(folder, model, output):
    import numpy as np

    forest = pickle.loads(Path(model).read_bytes())
    paths = sorted(Path(folder).iterdir())
    with Path(output).open("w") as file:
        for start in range(0, len(paths), 5000):
            batch = paths[start : start + 5000]
            curves = [tuple(np.ascontiguousarray(np.loadtxt(path).T)) for path in batch]
            for path, label in zip(
                batch, forest.predict(light_curve_features(curves)), strict=True
            ):
                file.write(f"{path.stem},{label}\n")


def prepare(work, n_files):
    import polars as pl
    from sklearn.ensemble import RandomForestClassifier

    from starsieve import read_curves

    write_files(work / "stars", "bare numbers", n_files)
    curves = read_curves(ARCHIVE)
    labels = dict(pl.read_csv(ARCHIVE.with_name("ogle3.labels.csv"))["id", "label"].rows())
    X = light_curve_features([curves.curve(star) for star in range(len(curves))])
    forest = RandomForestClassifier(100, random_state=0).fit(X, [labels[id] for id in curves.ids])
    (work / "forest.pickle").write_bytes(pickle.dumps(forest))


def time_glue(work, output):
    command = [sys.executable, __file__, "--glue", work / "stars", work / "forest.pickle", output]
    return time_once(lambda: subprocess.run(command, check=True))


def classify(inputs, period, output):
    return time_and_memory("classify", inputs, "--period", period, "-j1", "-o", output)[0]


def read_bytes(paths):
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        os.read(descriptor, 1 << 16)
        os.close(descriptor)


def stages(folder):
    """Seconds by stage of `classify --period never`, each timed where it runs."""
    from starsieve import features, load_model
    from starsieve.files.frames import csv_text
    from starsieve.survey import partitions

    spent = Counter()

    @contextmanager
    def stage(name):
        start = time.perf_counter()
        yield
        spent[name] += time.perf_counter() - start

    model, pieces = load_model(), partitions(folder, points=400_000)
    while True:
        with stage("list, open, read and recognise"):
            piece = next(pieces, None)
        if piece is None:
            return spent
        with stage("parse and clean"):
            curves = piece.read()
        with stage("features, model and novelty"):
            frame = model.classify(curves, "never", n_jobs=1)
        with stage("(of that, features)"):
            features.extract(curves, "sky-fast", n_jobs=1)
        with stage("write CSV"):
            csv_text(frame)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=100_000)
    parser.add_argument("--auto", action="store_true", help="also time --period auto")
    parser.add_argument("--glue", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.glue:
        return glue(*options.glue)
    with tempfile.TemporaryDirectory() as folder:
        work, n = Path(folder), options.files
        stars, output = work / "stars", work / "out.csv"
        prepare(work, n)
        classify(ARCHIVE, "auto", output)  # compiles
        peer = time_glue(work, output)
        times = {"np.loadtxt + light-curve + forest": peer}
        for period in ("never", "auto") if options.auto else ("never",):
            times[f"starsieve, --period {period}"] = classify(stars, period, output)
        for layout in list(LAYOUTS)[1:4]:
            write_files(work / "other", layout, n)
            times[f"--period never, {layout}"] = classify(work / "other", "never", output)
            shutil.rmtree(work / "other")
        print_table(
            [f"{n:,} files", "seconds", "speed", "core-hours for a billion"],
            [
                [name, f"{t:.1f}", f"{peer / t:.1f} times", f"{t / n * 1e9 / 3600:,.0f}"]
                for name, t in times.items()
            ],
        )
        paths = list(map(str, stars.iterdir()))
        spent = {"(reading the bytes alone)": best_time(lambda: read_bytes(paths), 1)}
        stages(paths[0])
        spent |= stages(stars)
        rows = [[name, f"{t / n * 1e6:.1f}"] for name, t in spent.items()]
        print_table(["stage", "µs a file"], rows)
        print(f"One star, whole command: {classify(paths[0], 'auto', output):.2f} s")
    return None


if __name__ == "__main__":
    main()
