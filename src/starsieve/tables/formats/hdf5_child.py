"""Run as a program: the bytes of an .h5ad file in, and its matrix and frames out as plain arrays.

One changed byte can make the HDF5 library crash, loop or ask for gigabytes, so it gets a process of
its own, with limits. This file imports nothing of starsieve, which would slow its start.
"""

import io
import pickle
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import h5py

MOST_UNPACKED = 1100  # times the file's size; deflate cannot pack more tightly


def plain(node: Any, most_bytes: int) -> Any:
    """A dataset as an array, and a group as a dict, with its attributes under "@name"."""
    if isinstance(node, h5py.Group):
        members = {key: plain(node[key], most_bytes) for key in node}
        return members | {f"@{key}": value for key, value in node.attrs.items()}
    if node.nbytes > most_bytes or node.external or node.is_virtual:
        raise ValueError(f"{node.name} declares {node.size:,} values, which the file does not hold")
    values = node.asstr()[()] if h5py.check_string_dtype(node.dtype) else node[()]
    if "categories" in node.attrs:  # as anndata wrote them before 0.8
        return {
            "codes": values,
            "categories": plain(node.file[node.attrs["categories"]], most_bytes),
        }
    return values


def read(data: bytes, layer: str) -> dict[str, Any]:
    with h5py.File(io.BytesIO(data)) as file:
        if "observation" in file and "sample" in file:
            return {"is_biom": True}
        layers = [*file.get("layers", ()), *["raw"] * ("raw/X" in file)]
        matrix = "X" if not layer else f"layers/{layer}" if f"layers/{layer}" in file else "raw/X"
        if (layer not in layers) if layer else (layers and "X" not in file):
            return {"layers": layers}
        places = {"X": matrix, "obs": "obs", "var": "raw/var" if matrix == "raw/X" else "var"}
        most_bytes = MOST_UNPACKED * len(data)
        return {key: plain(file[at], most_bytes) for key, at in places.items()} | {"layers": layers}


def confine(size: int) -> None:
    """Limit memory, processor time and core dumps, on the systems that can."""
    with suppress(ImportError, OSError, ValueError):
        import resource

        seconds = int(sum(resource.getrusage(resource.RUSAGE_SELF)[:2])) + 3 + size // 500_000
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + 2**28 + 2 * MOST_UNPACKED * size,) * 2)


if __name__ == "__main__":
    given = sys.stdin.buffer.read()
    confine(len(given))
    try:
        answer = pickle.dumps(read(given, sys.argv[1]))
    except Exception as error:  # h5py has no class of error of its own
        sys.exit(str(error) or type(error).__name__)
    sys.stdout.buffer.write(answer)
