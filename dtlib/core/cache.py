"""A disk cache of arrays, keyed by the pixels, the parameters and the code that ran.

dtlib knows its own source. It cannot know all that other code reads, such as a constant, a helper
or a file, so that is cached only as `Versioned`, on its author's word.
"""

import hashlib
import inspect
import os
import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from pickle import PicklingError
from threading import local
from typing import Any
from zipfile import BadZipFile

import numpy as np
from platformdirs import user_cache_path

from dtlib.core.digest import PACKAGE, file_digest, source_digest
from dtlib.core.files import READING_NPY, replacing

LIBRARIES = ("av", "dtcwt", "numba", "numpy", "pillow", "PyWavelets", "scikit-learn", "scipy")
_THREAD = local()


@dataclass(frozen=True)
class Versioned:
    """Someone else's function, whose author gives a new `version` whenever its results change."""

    function: Callable[..., Any]
    version: str | int

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return self.function(*args, **keywords)


class Unknowable(Exception):
    """A value has no fingerprint that is sure to change when it does."""


def cached(function: Callable[..., np.ndarray], *args: Any) -> np.ndarray:
    """Return `function(*args)`, from disk if it was computed before.

    A `Path` among the arguments stands for the bytes of its file or folder.
    """
    return remember((function, args), lambda: [function(*args)])[0]


def remember(key: Any, compute: Callable[[], Sequence[np.ndarray]]) -> Sequence[np.ndarray]:
    """Return the arrays stored under `key`, after computing and storing them if need be."""
    try:
        digest = hashlib.sha256(repr((_source(), fingerprint(key))).encode()).hexdigest()
    except Unknowable:
        return compute()
    folder = os.environ.get("DTLIB_CACHE") or user_folder()
    entry = Path(folder, "arrays", f"{digest}.npz").expanduser()
    unreadable = suppress(OSError, ValueError, EOFError, BadZipFile)
    with unreadable, entry.open("rb") as file, READING_NPY, np.load(file) as stored:
        return list(stored.values())
    before = getattr(_THREAD, "warnings", 0)
    arrays = compute()
    if getattr(_THREAD, "warnings", 0) == before:
        with suppress(OSError), replacing(entry) as draft:  # a read-only home only costs time
            np.savez(draft, *arrays, allow_pickle=False)
    return arrays


def user_folder() -> Path:
    """dtlib's folder in the user's cache."""
    return user_cache_path("dtlib", appauthor=False)


def record(**arrays: Any) -> np.ndarray:
    """Several named arrays as one, which can be cached."""
    parts = {name: np.asarray(array) for name, array in arrays.items()}
    return np.array(tuple(parts.values()), [(name, x.dtype, x.shape) for name, x in parts.items()])


def warn(message: str) -> None:
    """Warn about an input, and keep its result out of the cache, so that the next run warns too."""
    _THREAD.warnings = getattr(_THREAD, "warnings", 0) + 1
    warnings.warn(message, stacklevel=2)


def fingerprint(value: Any) -> Any:
    """`value` with each array, file and function replaced by a digest of its content."""
    match value:
        case np.ndarray() if not value.dtype.hasobject:
            pixels = np.ascontiguousarray(value).data
            return value.shape, value.dtype.str, hashlib.sha256(pixels).hexdigest()
        case Path() if value.is_dir():
            return [(path.name, fingerprint(path)) for path in sorted(value.iterdir())]
        case Path():
            return value.suffix.lower(), file_digest(value)  # the suffix chooses the reader
        case partial():
            # How many threads share the work changes no result.
            return fingerprint((value.func, value.args, value.keywords | {"n_jobs": None}))
        case dict():
            return fingerprint(sorted(value.items()))
        case list() | tuple() | np.ndarray():
            return [fingerprint(item) for item in value]
        case Versioned():
            return _identity(value.function), value.version
        case _ if inspect.isfunction(value) and PACKAGE in Path(value.__code__.co_filename).parents:
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            bound = fingerprint([value.__defaults__, cells])
            return value.__module__, _code(value.__code__), bound
        case _ if inspect.ismethod(value):
            return fingerprint((value.__func__, value.__self__))
        case _ if of_our_class(value):
            return type(value).__qualname__, fingerprint(vars(value))
        case str() if value and Path(value, "config.json").is_file():  # a network's local weights
            return [(path.name, path.stat().st_mtime_ns) for path in sorted(Path(value).iterdir())]
        case None | str() | int() | float() | range() | np.generic():
            return value
    raise Unknowable


def of_our_class(value: Any) -> bool:
    """Whether a value's class is dtlib's own, and not a user's subclass of one."""
    return type(value).__module__.startswith("dtlib.")


def is_ours(task: Callable) -> bool:
    """Whether all of a task's code is dtlib's, which changes no clip and may run on threads."""
    try:
        fingerprint(task)
    except Unknowable:
        return False
    return not isinstance(task, Versioned)


def _identity(function: Any) -> Any:
    """What tells two functions apart, so that they may share a version such as 1."""
    if isinstance(function, partial):
        return _identity(function.func), fingerprint((function.args, function.keywords))
    if not inspect.isfunction(function):  # a compiled function, or an object with settings
        return _pickled(function)
    cells = [cell.cell_contents for cell in function.__closure__ or ()]
    bound = function.__defaults__, function.__kwdefaults__, cells
    return function.__module__, function.__qualname__, _code(function.__code__), _pickled(bound)


def _code(code: Any) -> Any:
    if not inspect.iscode(code):
        return sorted(map(repr, code)) if isinstance(code, frozenset) else code
    return code.co_code, code.co_names, [_code(constant) for constant in code.co_consts]


def _pickled(value: Any) -> str:
    from joblib import hash

    try:
        return hash(value)
    except (PicklingError, TypeError, AttributeError) as error:
        raise Unknowable from error


@cache
def _source() -> list[str]:
    return [source_digest(PACKAGE), *map(version, LIBRARIES)]
