"""The .sieve file: a zip of manifest.json and .npy arrays. docs/model-format.md describes it."""

import io
import json
import lzma
import math
import os
import struct
import tokenize
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from typing import Any

import numpy as np

from starsieve.arrays import Array
from starsieve.errors import StarsieveError
from starsieve.features.registry import FEATURES
from starsieve.files.atomic import atomic_path
from starsieve.model.kinds import KINDS
from starsieve.model.sieve import Stage
from starsieve.model.stages import ClassStage
from starsieve.model.table_preparation import TableStep
from starsieve.predictors.base import PlainData
from starsieve.predictors.table_profile import TableProfile
from starsieve.version import __version__

FORMAT_VERSION = 3
MOST_UNPACKED_BYTES = 2 << 30
MOST_MANIFEST_BYTES = 64 << 20
MANIFEST = "manifest.json"
_PLAIN_FIELDS = {
    "kind": str,
    "classes": list,
    "feature_names": list,
    "levels": dict,
    "finds_noise": bool,
    "importances": dict | None,
    "recipe": dict,
    "summary": dict,
    "credits": list,
}
FORMAT_1_KEYS = (*_PLAIN_FIELDS, "predictor", "costs", "familiarity")
_PACKED_FIELDS = ("predictor", "costs", "familiarity", "sieve", "table_steps", "period_choice")
_KEYS = (
    *FORMAT_1_KEYS,
    "sieve",
    "subtypes",
    "search",
    "period_choice",
    "table_steps",
    "uses_field",
)
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error, EOFError),
    *(SyntaxError, tokenize.TokenError),  # from an array's header
    *(ValueError, LookupError, TypeError, AttributeError, RuntimeError, OverflowError),
)


class _Unsupported(StarsieveError):
    """A file that may be whole, but that this version cannot use."""


@contextmanager
def explaining_faults(path: str | os.PathLike[str]) -> Iterator[None]:
    """Turn whatever goes wrong in opening a model into one message."""
    try:
        yield
    except _Unsupported as error:
        raise StarsieveError(f"{path}: {error}") from None
    except OSError as error:
        raise StarsieveError(
            f"{path}: cannot be read ({error.strerror or error}). `starsieve train` writes a model."
        ) from None
    except _DAMAGE as error:
        raise StarsieveError(
            f"{path}: damaged, or not a .sieve model ({error}). Copy or train it again."
        ) from None


def write(contents: dict[str, Any], path: str | os.PathLike[str]) -> None:
    arrays: list[Array] = []
    about = {"format_version": FORMAT_VERSION, "written_by": f"starsieve {__version__}"}
    manifest = json.dumps(about | _packed(contents, arrays), default=_as_json).encode()
    if len(manifest) > MOST_MANIFEST_BYTES:
        raise StarsieveError(
            f"{path}: the names of the model's columns and levels take over 64 MiB, so it could "
            "not be opened. Keep fewer columns with `select=`, or shorten the names."
        )
    # An array's header takes at most 256 bytes.
    if len(manifest) + sum(array.nbytes + 256 for array in arrays) > MOST_UNPACKED_BYTES:
        raise StarsieveError(f"{path}: the model is over 2 GiB. Use fewer trees, or limit depth.")
    with atomic_path(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        # A bare ZipInfo has a fixed date, so that equal models make equal files.
        archive.writestr(zipfile.ZipInfo(MANIFEST), manifest, zipfile.ZIP_DEFLATED)
        for number, array in enumerate(arrays):
            content = io.BytesIO()
            np.save(content, array, allow_pickle=False)
            member = zipfile.ZipInfo(f"arrays/{number}.npy")
            archive.writestr(member, content.getbuffer(), _compression(content.getbuffer()))


def _compression(content: memoryview) -> int:
    """Weights and measurements hardly shrink, and unpacking them would slow every start."""
    sample = content[:65_536]
    shrinks = len(zlib.compress(sample)) < 0.7 * len(sample)
    return zipfile.ZIP_DEFLATED if shrinks else zipfile.ZIP_STORED


def as_bytes(contents: dict[str, Any]) -> bytes:
    """What a file would hold, less all that depends on a release or a library."""
    arrays: list[Array] = []
    text = json.dumps(_packed(contents, arrays), default=_as_json)
    return b"".join([text.encode(), *(array.tobytes() for array in arrays)])


def read(path: str | os.PathLike[str]) -> dict[str, Any]:
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        if (
            unpacked > MOST_UNPACKED_BYTES
            or archive.getinfo(MANIFEST).file_size > MOST_MANIFEST_BYTES
        ):
            raise _Unsupported(
                f"it unpacks to {unpacked:,} bytes. The limit is 2 GiB, and 64 MiB for {MANIFEST}."
            )
        manifest = json.loads(archive.read(MANIFEST))
        if manifest["format_version"] > FORMAT_VERSION:
            raise _Unsupported(
                f"it has format version {manifest['format_version']}, which is newer than this "
                f"starsieve reads ({FORMAT_VERSION}). Upgrade starsieve."
            )
        for name, expected in _PLAIN_FIELDS.items():
            _require(isinstance(manifest[name], expected), name)
        unread = set(archive.namelist())
        return {
            key: _unpack(value, archive, unread) if key in _PACKED_FIELDS else value
            for key, value in manifest.items()
            if key in _KEYS
        }


def check_model(contents: dict[str, Any], sieve: Sequence[Stage]) -> None:
    """Compiled kernels trust their arrays, so every type, shape and index is checked first."""
    classes, subtypes = contents["classes"], contents.get("subtypes", [])
    _require(all(isinstance(stage, Stage) for stage in sieve), "stages")
    features = [list(stage.features) for stage in sieve]
    for texts in (classes, contents["credits"], *features, *subtypes, *contents["levels"].values()):
        _require(isinstance(texts, list) and all(isinstance(text, str) for text in texts), "names")
    _require(len(set(classes)) == len(classes) > 1, "classes")
    _require(all(owner in classes for owner, _ in subtypes), "subtypes")
    _require(contents["kind"] in ("curves", "table") and any(features), "kind")
    costs = contents["costs"]
    _require(costs is None or costs.shape == (len(classes),) * 2, "costs")
    if contents["kind"] == "curves":
        known = FEATURES.union(contents["recipe"].get("metadata_features", ()))
        if unknown := set().union(*features) - known:
            raise _Unsupported(
                f"it uses the feature {min(unknown)}, which needs a newer starsieve."
            )
    classing = [stage for stage in sieve if isinstance(stage, ClassStage)]
    for stage in sieve:
        stage.check(len(stage.features), len(classes))
    for stage in classing:
        _require(stage.novelty or contents["kind"] == "table", "familiarity")
        if stage.subtypes:
            stage.subtypes.check(len(stage.features), len(subtypes))
    for profile in contents["familiarity"] if contents["kind"] == "table" else ():
        _require(isinstance(profile, TableProfile), "familiarity")
        profile.check(len(classing[0].features), len(classes))
    for step in contents.get("table_steps", ()):
        _require(isinstance(step, TableStep), "table_steps")
        step.check(0, len(classes))


def _packed(contents: dict[str, Any], arrays: list[Array]) -> dict[str, Any]:
    items = contents.items()
    return {key: _pack(value, arrays) if key in _PACKED_FIELDS else value for key, value in items}


def _pack(value: Any, arrays: list[Array]) -> Any:
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return {"array": f"arrays/{len(arrays) - 1}.npy"}
    if isinstance(value, list | tuple):
        return [_pack(item, arrays) for item in value]
    if isinstance(value, PlainData):
        names = [field.name for field in fields(value)]  # type: ignore[arg-type]
        return {"kind": value.kind, "fields": {n: _pack(getattr(value, n), arrays) for n in names}}
    return value


def _unpack(value: Any, archive: zipfile.ZipFile, unread: set[str]) -> Any:
    if isinstance(value, list):
        return [_unpack(item, archive, unread) for item in value]
    if not isinstance(value, dict):
        return value
    if "array" in value:
        unread.remove(value["array"])  # each is read once, so the size limit bounds the memory
        return _read_array(archive, value["array"])
    if (kind := value["kind"]) not in KINDS:
        _require(kind.isidentifier(), "predictor kind")
        raise _Unsupported(f"it holds a {kind} predictor, which needs a newer starsieve.")
    packed = value["fields"].items()
    return KINDS[kind](**{k: _unpack(v, archive, unread) for k, v in packed})


def _read_array(archive: zipfile.ZipFile, name: str) -> Array:
    with archive.open(name) as member:
        np.lib.format.read_magic(member)
        shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(member)
        _require(math.prod(shape) * dtype.itemsize <= archive.getinfo(name).file_size, name)
        array = np.frombuffer(member.read(), dtype).reshape(shape, order="F" if is_fortran else "C")
    return np.require(array, dtype.newbyteorder("="), ["C", "W"])


def _require(condition: object, what: str) -> None:
    if not condition:
        raise StarsieveError(f"wrong {what}")


def _as_json(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)
