"""The .sieve file: a zip of manifest.json and .npy arrays. docs/model-format.md describes it."""

import inspect
import io
import json
import math
import os
import zipfile
import zlib
from dataclasses import fields
from functools import cache
from importlib import import_module, resources
from typing import IO, Any

import numpy as np

from starsieve import __version__
from starsieve.arrays import Array
from starsieve.errors import StarsieveError
from starsieve.features.sets import SETS
from starsieve.files.atomic import atomic_path
from starsieve.model.model import Model
from starsieve.predictors.base import PlainData, Predictor
from starsieve.predictors.familiarity import Familiarity

FORMAT_VERSION = 1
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
_PACKED_FIELDS = ("predictor", "costs", "familiarity")
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    RuntimeError,
    OverflowError,
)


class _Unsupported(StarsieveError):
    """A file that may be whole, but that this version cannot use."""


def load_model(path: str | os.PathLike[str] | None = None) -> Model:
    """Open a .sieve file, or the bundled model. Nothing in the file is ever run."""
    if path is None:
        return _bundled()
    try:
        with open(path, "rb") as file:  # noqa: PTH123
            return _read(file)
    except _Unsupported as error:
        raise StarsieveError(f"{path}: {error}") from None
    except OSError as error:
        raise StarsieveError(
            f"{path}: cannot be read ({error.strerror}). `starsieve train` writes a model."
        ) from None
    except _DAMAGE as error:
        raise StarsieveError(
            f"{path}: damaged, or not a .sieve model ({error}). Copy or train it again."
        ) from None


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    _check(model)
    arrays: list[Array] = []
    manifest = {
        "format_version": FORMAT_VERSION,
        "written_by": f"starsieve {__version__}",
        **_contents(model, arrays),
    }
    if sum(array.nbytes for array in arrays) > MOST_UNPACKED_BYTES:
        raise StarsieveError(f"{path}: the model is over 2 GiB. Use fewer trees, or limit depth.")
    with atomic_path(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        # A bare ZipInfo has a fixed date, so that equal models make equal files.
        text = json.dumps(manifest, indent=1, default=_as_json)
        archive.writestr(zipfile.ZipInfo(MANIFEST), text, zipfile.ZIP_DEFLATED)
        for number, array in enumerate(arrays):
            content = io.BytesIO()
            np.save(content, array, allow_pickle=False)
            member = zipfile.ZipInfo(f"arrays/{number}.npy")
            archive.writestr(member, content.getbuffer(), zipfile.ZIP_DEFLATED)


def model_bytes(model: Model) -> bytes:
    """What the model's file would hold, less all that depends on a release or a library."""
    arrays: list[Array] = []
    text = json.dumps(_contents(model, arrays), default=_as_json)
    return b"".join([text.encode(), *(array.tobytes() for array in arrays)])


def _contents(model: Model, arrays: list[Array]) -> dict[str, Any]:
    plain = {name: getattr(model, name) for name in _PLAIN_FIELDS}
    return plain | {name: _pack(getattr(model, name), arrays) for name in _PACKED_FIELDS}


@cache
def _bundled() -> Model:
    with resources.files(__package__).joinpath("bundled.sieve").open("rb") as file:
        return _read(file)


def _read(file: IO[bytes]) -> Model:
    with zipfile.ZipFile(file) as archive:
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
        model = Model(
            **{name: manifest[name] for name in _PLAIN_FIELDS},
            **{name: _unpack(manifest[name], archive, unread) for name in _PACKED_FIELDS},
        )
    _check(model)
    return model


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
    packed = value["fields"].items()
    return _class_of(value["kind"])(**{k: _unpack(v, archive, unread) for k, v in packed})


def _read_array(archive: zipfile.ZipFile, name: str) -> Array:
    with archive.open(name) as member:
        np.lib.format.read_magic(member)
        shape, _, dtype = np.lib.format.read_array_header_1_0(member)
        _require(math.prod(shape) * dtype.itemsize <= archive.getinfo(name).file_size, name)
        member.seek(0)
        array = np.load(member, allow_pickle=False)
    return np.require(array, dtype.newbyteorder("="), ["C", "W"])


def _class_of(kind: str) -> type:
    _require(kind.isidentifier(), "predictor kind")
    try:
        members = vars(import_module(f"starsieve.predictors.{kind}")).values()
    except ModuleNotFoundError:
        raise _Unsupported(f"it holds a {kind} predictor, which needs a newer starsieve.") from None
    found = [m for m in members if inspect.isclass(m) and vars(m).get("kind") == kind]
    _require(found, "predictor kind")
    return found[0]


def _check(model: Model) -> None:
    n_classes, names = len(model.classes), model.feature_names
    for texts in (model.classes, names, model.credits, *model.levels.values()):
        _require(isinstance(texts, list) and all(isinstance(text, str) for text in texts), "names")
    _require(len(set(model.classes)) == n_classes > 1, "classes")
    _require(model.kind in ("curves", "table") and names, "kind")
    _require(model.costs is None or model.costs.shape == (n_classes, n_classes), "costs")
    _require(isinstance(model.predictor, Predictor), "predictor")
    model.predictor.check(len(names), n_classes)
    if model.kind == "curves":
        if unknown := set(names) - {*SETS["full"], *model.metadata_features}:
            raise _Unsupported(
                f"it uses the feature {min(unknown)}, which needs a newer starsieve."
            )
        widths = (len(model.period_free_columns), len(names))[: len(model.stages)]
        _require(widths[-1] == len(names), "stages")
        for familiarity, width in zip(model.familiarity, widths, strict=True):
            _require(isinstance(familiarity, Familiarity), "familiarity")
            familiarity.check(width, n_classes)


def _require(condition: object, what: str) -> None:
    if not condition:
        raise StarsieveError(f"wrong {what}")


def _as_json(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)
