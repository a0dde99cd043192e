"""`read_curves` on small files of several layouts, against np.loadtxt on the bare numbers.

Every layout holds the same points, those of OGLE's stars. Times are processor time on one thread.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

from harness import SHARED, print_table

os.environ["POLARS_MAX_THREADS"] = "1"

ZTF = "oid,expid,hjd,mjd,mag,magerr,catflags,filtercode,ra,dec"
IRSA = (
    ",chi,sharp,filefracday,field,ccdid,qid,limitmag,magzp,magzprms,clrcoeff,clrcounc,exptime,"
    "airmass,programid",
    ",0.738,-0.003,20180326423877,587,4,2,20.15,25.31019,0.0291457,-0.0377334,1.509e-05,30,1.407,2",
)


def ztf(number, rows, more=("", "")):
    place = f"{number % 360}.4708777,{number / 1e4:.7f}"
    lines = (
        f"{587104200000000 + number},{44942387 + row},{float(time) + 2_450_000:.5f},"
        f"{float(time) + 49_999.5:.5f},{mag},{error},0,zg,{place}{more[1]}\n"
        for row, (time, mag, error) in enumerate(rows)
    )
    return f"{ZTF}{more[0]}\n" + "".join(lines)


def bare(number, rows):
    return "".join(" ".join(row) + "\n" for row in rows)


def with_bands(number, rows):
    lines = (",".join([*row, "rgr"[at % 3]]) + "\n" for at, row in enumerate(rows))
    return "time,mag,mag_err,band\n" + "".join(lines)


LAYOUTS = {
    "bare numbers": bare,
    "a comment line": lambda number, rows: f"# star {number} in the I band\n" + bare(number, rows),
    "a band column": with_bands,
    "ZTF's first 10 columns": ztf,
    "all 24 of ZTF's columns": lambda number, rows: ztf(number, rows, IRSA),
}


def write_files(folder, layout, n_files):
    """Copies of OGLE's I-band curves in one of `LAYOUTS`."""
    from starsieve.files.sources import walk

    sources = walk(SHARED / "data/curves/ogle3.tar.gz")
    texts = [source.read().decode() for source in sources if "/I/" in source.name]
    stars = [[line.split() for line in text.splitlines()] for text in texts]
    folder.mkdir()
    for number in range(n_files):
        text = LAYOUTS[layout](number, stars[number % len(stars)])
        (folder / f"{number:07d}.dat").write_text(text)
    os.sync()  # or the first run would share the machine with the writing


def least_time(function, repeats=4):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        function()
        times.append(time.process_time() - start)
    return min(times)


def time_loadtxt(folder):
    import numpy as np

    paths = sorted(folder.iterdir())
    return least_time(lambda: [np.loadtxt(path) for path in paths])


def time_read_curves(folder):
    from starsieve import read_curves
    from starsieve.parallel import set_default_jobs

    set_default_jobs(1)
    return least_time(lambda: read_curves(folder))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=3000)
    n_files = parser.parse_args().files
    with tempfile.TemporaryDirectory() as work:
        folders = {layout: Path(work, str(at)) for at, layout in enumerate(LAYOUTS)}
        for layout, folder in folders.items():
            write_files(folder, layout, n_files)
        peer = time_loadtxt(folders["bare numbers"])
        times = {"np.loadtxt, bare numbers": peer}
        times |= {name: time_read_curves(folder) for name, folder in folders.items()}
    rows = [
        [name, f"{t / n_files * 1e6:.0f}", f"{peer / t:.2f} times"] for name, t in times.items()
    ]
    print_table([f"{n_files:,} files", "µs a file", "speed"], rows)


if __name__ == "__main__":
    main()
