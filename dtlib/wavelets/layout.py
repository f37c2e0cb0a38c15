"""How a transform is cut into pieces of time, levels and tiles. That depends on shapes alone.

Level 1's lowpass is four times the size of an 8-bit clip, so it is never stored: each tile of
level 2 makes what it needs from the clip. The first two levels' tiles thus all stand alone.

Layouts are remembered: making one would take longer than a small clip's transform.
"""

from functools import lru_cache
from itertools import pairwise, product
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from dtlib.wavelets.filters import HALO, SIDES, SMOOTH, extended_axis
from dtlib.wavelets.lanes import LANES
from dtlib.wavelets.tile import TILE

Shape = tuple[int, ...]
T, Y, X = range(3)
FROM_CLIP = 2  # so many levels read the clip. Each later one reads the lowpass before it
REACH = 12  # the most frames that those levels read beyond their own
SLABS = 32  # the most in a tile, so that threads can share a long and narrow clip


class Stage(NamedTuple):
    """One level of one piece."""

    first_slab: int
    subbands: Shape  # the (t, y, x) of this piece's part
    lowpass: Shape  # of the whole level; empty unless a later level reads it
    tiles: tuple[tuple, ...]  # each has the `box`, `beneath` and `corner` of `transform_tile`


def level_shape(clip: Shape, level: int) -> Shape:
    """The (t, y, x) of a level's subbands. Level 1 is the finest."""
    return tuple(-(-size >> level) for size in clip)


@lru_cache(64)
def layout(clip: Shape, levels: int, piece: int, pieces: int, unit: int) -> tuple[slice, tuple]:
    """The frames that one piece of time reads, and its stages, finest first.

    Pieces start on multiples of `unit` slabs. Later levels are small: the last piece has them all.
    """
    slabs = [range(level_shape(clip, level + 1)[T]) for level in range(1, levels + 1)]
    owned = [_cut(whole, pieces, unit)[piece] for whole in slabs[:FROM_CLIP]]
    first = max(0, min(own.start * side for own, side in zip(owned, SIDES, strict=False)) - REACH)
    last = max(own.stop * side for own, side in zip(owned, SIDES, strict=False)) + REACH
    owned += [whole if piece == pieces - 1 else range(0) for whole in slabs[FROM_CLIP:]]
    stages = []
    for level, own in enumerate(owned, 1):
        t, y, x = level_shape(clip, level)
        subbands = min(t, 2 * own.stop) - 2 * own.start, y, x
        lowpass = 1, 2 * t if FROM_CLIP <= level < levels else 0, 2 * y, 2 * x
        rows, columns = (range((size + 1) // 2) for size in (y, x))
        # Time runs fastest, so that threads seldom write to the same cache lines at once.
        strips = product(
            _strips(Y, clip[Y], level, rows),
            _strips(X, clip[X], level, columns),
            _strips(T, clip[T], level, own, first),
        )
        tiles = tuple(tuple(zip(ts, ys, xs, strict=True)) for ys, xs, ts in strips)
        stages.append(Stage(own.start, subbands, lowpass, tiles))
    return slice(first, last), tuple(stages)


def _strips(axis: int, size: int, level: int, cells: range, first: int = 0) -> list[tuple]:
    """One axis of each tile, where the clip has `size` samples and is given from `first` on."""
    side, in_clip = SIDES[level > 1], extended_axis(size, SIDES[0]) - first
    extended = extended_axis(2 * level_shape((size,), level - 1)[0], side) if level > 1 else in_clip
    strips = []
    for strip in _cut(cells, -(-len(cells) // (SLABS if axis == T else TILE))):
        box, beneath = extended[strip.start * side : (strip.stop + HALO) * side], in_clip[:0]
        if level == 2:
            low, high = box.min(), box.max()  # the lowpass's sample i reads `in_clip` from i + 1 on
            box, beneath = box - low, in_clip[low + 1 : high + 1 + len(SMOOTH)]
            if axis == X:  # rows of whole vectors are quicker to filter
                beneath = np.pad(beneath, (0, -len(beneath) % LANES), "edge")
        strips.append((_form(axis, box, side), _form(axis, beneath, 1), strip.start - cells.start))
    return strips


def _cut(cells: range, parts: int, unit: int = 1) -> list[range]:
    """Cut a range into nearly equal parts, at multiples of `unit`."""
    edges = [len(cells) * part // parts // unit * unit for part in range(parts)]
    return [cells[start:stop] for start, stop in pairwise([*edges, len(cells)])]


def _form(axis: int, samples: np.ndarray, side: int) -> Any:
    """One axis of a box, as `boxes` describes it."""
    if axis != X:  # a copy, or each remembered piece would keep a long clip's whole axis alive
        return (samples if axis == T else samples.reshape(-1, side).T).copy()
    xs, last = samples.astype(np.int32), int(samples.max(initial=0)) + 1 - LANES
    return xs, xs[:0] if last < 0 else sliding_window_view(xs, LANES).min(axis=1).clip(max=last)
