"""Small light-curve files for the tests of reading."""

import io
import tarfile

import numpy as np
import polars as pl


def curve(seed=0, n=40):
    random = np.random.default_rng(seed)
    time = np.sort(random.uniform(2000, 3000, n)).round(5)
    mag = (15 + 0.3 * np.sin(time * (1 + seed % 7)) + random.normal(0, 0.01, n)).round(3)
    return time, mag, random.uniform(0.01, 0.02, n).round(3)


def rows(arrays, separator=" ", end="\n"):
    lines = zip(*(np.asarray(array).tolist() for array in arrays), strict=True)
    return "".join(separator.join(map(str, line)) + end for line in lines)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def write_tar(path, members, **options):
    with tarfile.open(path, "w:gz" if path.suffix == ".gz" else "w", **options) as archive:
        for name, content in members.items():
            data = content if isinstance(content, bytes) else content.encode()
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return path


def long_table(n_stars, n=40):
    stars = [curve(star, n) for star in range(n_stars)]
    time, mag, error = map(np.concatenate, zip(*stars, strict=True))
    ids = np.repeat([f"{star:05d}" for star in range(n_stars)], n)
    return pl.DataFrame({"id": ids, "time": time, "mag": mag, "mag_err": error})


def by_id(curves):
    assert len(set(curves.ids)) == len(curves)
    return {name: np.array(curves.curve(at)).tolist() for at, name in enumerate(curves.ids)}


def assert_holds(curves, arrays, star=0):
    np.testing.assert_array_equal(curves.curve(star), arrays)
