"""Every way in which a video is cut up: into runs of frames, and into tiles."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from dtlib.core.checks import as_clip, sides
from dtlib.video.geometry import MAX_SIDE

RUN = 32  # frames in a run, as in paper B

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


def cut_tiles(
    clip: ArrayLike, shape: Sequence[int]
) -> Iterator[tuple[tuple[int, ...], np.ndarray]]:
    """Yield the corner (t, y, x) and a view of each whole tile of `shape`, in that order.

    Parameters
    ----------
    clip : array of shape (frames, height, width)
    shape : (frames, height, width)
        Of one tile. Tiles do not overlap, and partial ones at the far borders are dropped.

    Examples
    --------
    >>> [corner for corner, tile in cut_tiles(np.zeros((4, 5, 8)), (4, 4, 4))]
    [(0, 0, 0), (0, 0, 4)]
    """
    pixels = as_clip(clip)
    frames, height, width = tile = sides("a tile's shape", shape, 3, MAX_SIDE)
    starts = [range(0, n - step + 1, step) for n, step in zip(pixels.shape, tile, strict=True)]
    if not all(starts):
        raise ValueError(f"a clip of shape {pixels.shape} is too small for a tile of {tile}")
    return (
        ((t, y, x), pixels[t : t + frames, y : y + height, x : x + width])
        for t, y, x in product(*starts)
    )
