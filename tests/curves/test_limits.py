"""Input past a limit is refused by a process that could not hold it."""

import gzip
import subprocess
import sys
import tarfile

import pytest
from curve_files import curve, rows, write

MEBIBYTE = 1 << 20
READ = """
import resource, sys
from starsieve import read_curves
read_curves(sys.argv[1] + "/good.dat"), read_curves(sys.argv[1] + "/odd.dat")
with open("/proc/self/status") as status:
    used = next(int(line.split()[1]) << 10 for line in status if line.startswith("VmData"))
resource.setrlimit(resource.RLIMIT_DATA, (used + (500 << 20),) * 2)
curves = read_curves(sys.argv[1])
print(*map("{} {}".format, curves.ids, curves.status), sep="\\n")
"""


def packed(start, filling, mebibytes):
    block = gzip.compress(filling * (MEBIBYTE // len(filling)))
    return gzip.compress(start) + block * mebibytes


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_refusals_under_a_memory_cap(tmp_path):
    member = tarfile.TarInfo("huge.dat")
    member.size = 2000 * MEBIBYTE
    files = {
        "line.csv.gz": (packed(b"time,mag\n", b"1", 2000), "limit of 16 MiB"),
        "points.dat.gz": (packed(b"", b"1 2 0.1\n", 2000), "limit is 10,000,000"),
        "rows.csv.gz": (packed(b"time;mag\n", b"2000.12345;15.1\n", 2000), "limit is 10,000,000"),
        "member.tar.gz": (packed(member.tobuf(), b"\0", 2000), "limit of 1 GiB"),
        "image.fits.gz": (packed(b"SIMPLE  =", b" ", 2000), "limit of 1 GiB"),
        "good.dat": (rows(curve()), "ok"),
        "odd.dat": (rows(curve(), ";"), "ok"),
    }
    for name, (content, _) in files.items():
        write(tmp_path / name, content)
    done = subprocess.run([sys.executable, "-c", READ, tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for line, name in zip(done.stdout.splitlines(), sorted(files), strict=True):
        assert files[name][1] in line
