"""Exact copies of a video: as files, or as the arrays that are read or computed from them.

A listing refuses files that contradict each other, before any is decoded. A model counts copies
once, and minds only their labels, since two cameras may well give the same black clip.
"""

import hashlib
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from dtlib.core.digest import file_digest
from dtlib.core.parallel import name_of
from dtlib.video.formats import entries


def originals(keys: Iterable[Hashable]) -> list[int]:
    """For each key, the index of the first that equals it."""
    firsts: dict[Hashable, int] = {}
    return [firsts.setdefault(key, index) for index, key in enumerate(keys)]


def original_arrays(arrays: Iterable[np.ndarray]) -> list[int]:
    """For each array, the index of the first with its values."""
    return originals(hashlib.sha256(array.tobytes()).digest() for array in arrays)


def original_files(paths: Sequence[Path]) -> list[int]:
    """For each video, the index of the first with its bytes. Only likely copies are read whole."""
    glances = {path: _content(path, whole=False) for path in paths}
    counts = Counter(glances.values())
    keys = {p: _content(p, whole=True) if counts[g] > 1 else g for p, g in glances.items()}
    return originals(keys[path] for path in paths)


def distinct(videos: list, positions: Any, firsts: list[int], told: dict[str, list]) -> list[int]:
    """The originals among `firsts`, which is about the videos at `positions`.

    A copy that differs from its original in what is `told` of it, such as its label, is refused.
    """
    for (what, values), (index, first) in product(told.items(), enumerate(firsts)):
        pair = positions[first], positions[index]
        if values[pair[0]] != values[pair[1]]:
            one, other = (f"{name_of(videos[v], v)} ({values[v]!r})" for v in pair)
            raise ValueError(f"one video has two {what}: {one} and {other}")
    return sorted(set(firsts))


def _content(path: Path, whole: bool) -> Hashable:
    """The digests of a file or of a folder's frames, or else just the first's size and opening."""
    with suppress(OSError, IndexError):  # a locked or empty video is reported when it is decoded
        parts = [*filter(Path.is_file, entries(path))] if path.is_dir() else [path]
        with parts[0].open("rb") as file:
            if size := parts[0].stat().st_size:
                return (*map(file_digest, parts),) if whole else (size, hash(file.read(1 << 16)))
    return path.resolve()
