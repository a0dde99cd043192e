"""Damaged matrices and workbooks are read or refused by name, in little memory and time."""

import io
import json
import subprocess
import sys
import zipfile

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from scipy import io as scipy_io
from scipy import sparse

from starsieve import StarsieveError, read_table
from starsieve.selection import FTest

COUNTS = np.random.default_rng(0).poisson(1, (6, 5)) * 12.0  # cells by genes
CAPPED_READER = """
import json, logging, resource, sys
from starsieve import StarsieveError, read_table
logging.disable()
def outcome(path):
    try:
        read_table(path).X.sum()
    except StarsieveError as error:
        return str(error)
    return "read"
outcomes = {sys.argv[1]: outcome(sys.argv[1])}
if sys.platform == "linux":
    size = int(open("/proc/self/statm").read().split()[5]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_DATA, (size + 2**31,) * 2)
outcomes |= {path: outcome(path) for path in sys.argv[2:]}
print(json.dumps(outcomes))
"""


def tenx(folder, data):
    folder.mkdir()
    (folder / "features.tsv").write_text("".join(f"E{at}\tg{at}\n" for at in range(5)))
    (folder / "barcodes.tsv").write_text("".join(f"c{at}\n" for at in range(6)))
    (folder / "matrix.mtx").write_bytes(data)
    return folder / "matrix.mtx"


def mtx():
    scipy_io.mmwrite(data := io.BytesIO(), sparse.coo_array(COUNTS.T), precision=4)
    return data.getvalue()


def h5ad(path):
    cells = pd.DataFrame({"state": pd.Categorical(list("aabbcc"))}, list("uvwxyz"))
    anndata.AnnData(sparse.csr_matrix(COUNTS), cells).write_h5ad(path)
    return path


def xlsx(far_cell=None):
    with xlsxwriter.Workbook(data := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.merge_range("A1:B1", "title")
        for at, row in enumerate([list("abcde"), *COUNTS], 1):
            sheet.write_row(at, 0, row)
        if far_cell:
            sheet.write(far_cell, 1)
    return data.getvalue()


def mutated(data, random):
    at = int(random.integers(len(data)))
    byte = bytes([random.choice([0, 32, 57, 255, random.integers(256)])])
    changed = [data[:at] + byte + data[at + 1 :], data[:at] + b"999999999" + data[at:], data[:at]]
    return changed[random.choice(3, p=[0.6, 0.2, 0.2])]


def mutated_inside(data, random):
    """With sound checksums, so that the damage reaches the parser."""
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(out := io.BytesIO(), "w") as new:
        victim = random.choice(["sheet1.xml", "sheet1.xml", "sharedStrings.xml", "workbook.xml"])
        for name in old.namelist():
            part = old.read(name)
            new.writestr(name, mutated(part, random) if name.endswith(victim) else part)
    return out.getvalue()


@pytest.mark.skipif(sys.platform == "win32", reason="needs resource limits")
def test_mutated_files_are_read_or_refused_by_name(tmp_path, n_each=8):
    random, files = np.random.default_rng(0), {"whole.xlsx": xlsx(), "far.xlsx": xlsx("XFD1048576")}
    whole = h5ad(tmp_path / "whole.h5ad").read_bytes()
    heaps = [at for at in range(len(whole)) if whole[at : at + 4] in (b"GCOL", b"TREE")]
    for number in range(n_each):  # in the library's own records, where a change does most harm
        at = random.choice(heaps) + random.integers(4, 64)
        files[f"{number}.h5ad"] = whole[:at] + random.bytes(1) + whole[at + 1 :]
    for number in range(10 * n_each):
        files[f"{number}.xlsx"] = (mutated_inside if number % 4 else mutated)(
            files["whole.xlsx"], random
        )
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    paths = [tmp_path / name for name in files]
    paths += [tenx(tmp_path / f"m{n}", mutated(mtx(), random)) for n in range(20 * n_each)]
    command = [sys.executable, "-c", CAPPED_READER, *map(str, paths)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=20 * n_each)
    assert done.returncode == 0, done.stderr
    outcomes = json.loads(done.stdout)
    assert [text for path, text in outcomes.items() if text != "read" and path not in text] == []
    assert outcomes[str(paths[0])] == "read"
    assert "1,048,576 rows" in outcomes[str(paths[1])]


@pytest.mark.parametrize(
    "end", [b"2.0e+", b"2.0e\n", b"", b"2 ", b"2\0\n", b"2x5\n", b"1.2.3\n", b"2-\n"]
)
def test_a_broken_last_number_is_refused(end, tmp_path):
    data = b"%%MatrixMarket matrix coordinate real general\n5 6 2\n1 1 4\n3 3 " + end
    with pytest.raises(StarsieveError, match=r"matrix\.mtx: cannot be read"):
        read_table(tenx(tmp_path / "cells", data))


def test_a_matrix_from_windows_with_fractions_among_its_integers(tmp_path, caplog):
    data = (
        b"%%MatrixMarket matrix coordinate integer general\r\n% x\r\n5 6 2\r\n1 1 4.5\r\n3 2 1e+02"
    )
    X = read_table(tenx(tmp_path / "cells", data)).X
    assert (X[0, 0], X[1, 2], X.nnz) == (4.5, 100, 2)
    assert "may be cut short" in caplog.text


@pytest.mark.parametrize(
    ("part", "value"), [("indices", 2**31 - 2), ("indptr", 2**30), ("shape", 2**31)]
)
def test_sparse_indices_are_checked(part, value, tmp_path):
    with h5py.File(h5ad(tmp_path / "cells.h5ad"), "r+") as file:
        if part == "shape":
            file["X"].attrs["shape"] = value, 5
        else:
            file["X"][part][2] = value
    with pytest.raises(StarsieveError, match=r"cells\.h5ad: .*damaged"):
        read_table(tmp_path / "cells.h5ad")


def test_so_are_those_of_a_matrix_in_memory():
    data = anndata.AnnData(sparse.csr_matrix(COUNTS))
    data.X.indices[0] = -5
    with pytest.raises(StarsieveError, match="damaged"):
        read_table(data)
    with pytest.raises(ValueError, match="point outside"):
        FTest().fit(data.X, list("aabbcc"))
