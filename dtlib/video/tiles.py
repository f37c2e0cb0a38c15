"""Cutting a stream into runs of frames, and a clip into tiles."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import product
from typing import TypeVar

import numpy as np

RUN = 32  # frames in a data set's tile, as in paper B

Item = TypeVar("Item")


def runs(frames: Iterable[Item], length: int) -> Iterator[tuple[int, int, list[Item]]]:
    """Yield (start, stop, frames) for each `length` frames. The last run reaches back to be full.

    >>> list(runs(range(5), 3))
    [(0, 3, [0, 1, 2]), (3, 5, [2, 3, 4])]
    """
    window: deque[Item] = deque(maxlen=length)
    start = stop = 0
    for stop, frame in enumerate(frames, 1):
        window.append(frame)
        if stop - start == length:
            yield start, stop, list(window)
            start = stop
    if stop > start:
        yield start, stop, list(window)


def sample_evenly(stream: Iterable[Item], most: int) -> list[Item]:
    """All of a short stream, or else `most` // 2 to `most` items that include both its ends.

    The length need not be known, since headers misstate it.

    >>> sample_evenly(range(100), 6)
    [0, 32, 64, 96, 99]
    """
    kept: list[Item] = []
    last: list[Item] = []
    step = 1
    for index, item in enumerate(stream):
        if len(kept) == most:
            kept, step = kept[::2], 2 * step
        last = [item]
        if index % step == 0:
            kept, last = kept + last, []
    return kept + last


def cut_tiles(clip: np.ndarray, frames: int, side: int) -> Iterator[tuple[int, np.ndarray]]:
    """Yield each whole tile's place in the frame and a view of it. Partial tiles are dropped.

    >>> [place for place, tile in cut_tiles(np.zeros((8, 5, 8)), 4, 4)]
    [0, 1, 0, 1]
    """
    corners = list(product(*(range(0, n - side + 1, side) for n in clip.shape[1:3])))
    for t in range(0, len(clip) - frames + 1, frames):
        for place, (y, x) in enumerate(corners):
            yield place, clip[t : t + frames, y : y + side, x : x + side]
