"""A disk cache of arrays, keyed by the pixels, the parameters and dtlib's own source code."""

import hashlib
import inspect
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from platformdirs import user_cache_path

from dtlib.core.files import READING_NPY, replacing
from dtlib.core.source import PACKAGE, source_digest


def cache_folder() -> Path:
    """The folder that DTLIB_CACHE names, or else the user's cache. It is safe to delete."""
    return Path(os.environ.get("DTLIB_CACHE") or user_cache_path("dtlib", appauthor=False))


def cached(function: Callable[..., np.ndarray], *args: Any) -> np.ndarray:
    """Return `function(*args)`, from disk if it was computed before.

    A `Path` among the arguments stands for the bytes of its file or folder.
    """
    return remember((function, args), lambda: [function(*args)])[0]


def remember(key: Any, compute: Callable[[], Sequence[np.ndarray]]) -> Sequence[np.ndarray]:
    """Return the arrays stored under `key`, after computing and storing them if need be."""
    digest = hashlib.sha256(repr((_source(), fingerprint(key))).encode()).hexdigest()
    entry = cache_folder() / "arrays" / f"{digest}.npz"
    unreadable = suppress(OSError, ValueError, EOFError, BadZipFile)
    with unreadable, entry.open("rb") as file, READING_NPY, np.load(file) as stored:
        return list(stored.values())
    arrays = compute()
    with suppress(OSError), replacing(entry) as draft:  # a read-only home only costs time
        np.savez(draft, *arrays, allow_pickle=False)
    return arrays


def fingerprint(value: Any) -> Any:
    """`value` with each array, file and function replaced by a digest of its content."""
    match value:
        case np.ndarray():
            pixels = np.ascontiguousarray(value).data
            return value.shape, value.dtype.str, hashlib.sha256(pixels).hexdigest()
        case Path() if value.is_dir():
            return [(path.name, fingerprint(path)) for path in sorted(value.iterdir())]
        case Path():
            with value.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        case partial():
            return fingerprint((value.func, value.args, value.keywords))
        case dict():
            return fingerprint(sorted(value.items()))
        case list() | tuple():
            return [fingerprint(item) for item in value]
        case _ if inspect.isfunction(value):
            bound = [value.__defaults__, [cell.cell_contents for cell in value.__closure__ or ()]]
            return value.__module__, _code(value), fingerprint(bound)
        case str() if value and Path(value, "config.json").is_file():  # a network's local weights
            return [(path.name, path.stat().st_mtime_ns) for path in sorted(Path(value).iterdir())]
        case None | str() | int() | float() | range() | np.generic():
            return value
    raise ValueError(f"cannot cache a result that depends on a {type(value).__name__}")


_code = cache(inspect.getsource)


@cache
def _source() -> list[str]:
    return [source_digest(PACKAGE), *map(version, ["av", "dtcwt", "pillow", "PyWavelets"])]
