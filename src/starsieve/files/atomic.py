"""Write a file so that its final name never holds half of it."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from starsieve.errors import StarsieveError


@contextmanager
def atomic_path(target: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path beside `target`, which takes its place if the block succeeds."""
    target = Path(target)
    # Astropy 7 makes a URI of a VOTable's path, which must be absolute for that.
    scratch = target.absolute().with_name(f".{uuid.uuid4().hex[:12]}.{target.name}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(target)
    except OSError as error:
        raise StarsieveError(
            f"{target}: cannot be written ({error.strerror or error}). "
            "Check the folder's permissions and free space, or choose another name."
        ) from error
    finally:
        if scratch.exists():
            scratch.unlink()
