"""How a transform is cut into pieces of time, levels and tiles. That depends on shapes alone.

Layouts are remembered: making one would take a tenth of a small clip's time, and hold the GIL.
"""

from functools import lru_cache
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from dtlib.wavelets.filters import HALO, SIDES, extended_axis
from dtlib.wavelets.lanes import LANES
from dtlib.wavelets.tile import TILE

Shape = tuple[int, ...]


class Stage(NamedTuple):
    """One level of one piece: the (t, y, x) of its two outputs, and what the kernel is told."""

    subbands: Shape
    lowpass: Shape
    tiles: tuple[tuple, ...]  # each has the `samples` and the `corner` of `transform_tile`


def level_shape(clip: Shape, level: int) -> Shape:
    """The (t, y, x) of a level's subbands. Level 1 is the finest."""
    return tuple(-(-size >> level) for size in clip)


@lru_cache(64)
def layout(clip: Shape, levels: int, piece: int, pieces: int, unit: int) -> tuple[slice, tuple]:
    """The frames that one piece of time reads, and its stages, finest first.

    Pieces start on multiples of `unit` slabs, and do not depend on each other: each computes the
    lowpass that it needs beyond its ends. So the plan runs from the last level back to the clip.
    """
    shapes = [level_shape(clip, level + 1) for level in range(levels)]
    owned = [_cut((t + 1) // 2, pieces, unit)[piece] for t, _, _ in shapes]
    slabs, stages = owned[-1], []
    for level in reversed(range(levels)):
        (t, y, x), own, side = shapes[level], owned[level], SIDES[level > 0]
        source = [2 * size for size in shapes[level - 1]] if level else clip
        ts, ys, xs = (extended_axis(size, side) for size in source)
        ts = _under(ts, slabs, side)
        first, last = int(ts.min()) // 4, int(ts.max()) // 4 + 1  # a slab's lowpass has 4 frames
        if level:
            first, last = min(first, owned[level - 1].start), max(last, owned[level - 1].stop)
        ts, ys = ts - 4 * first, ys * source[2]
        down = {cells.start: _rows(_under(ys, cells, side), side) for cells in _strips(y)}
        across = {cells.start: _columns(_under(xs, cells, side)) for cells in _strips(x)}
        tiles = [
            ((ts, down[top], *across[left]), (slabs.start - own.start, top, left))
            for top, left in product(down, across)
        ]
        subbands = min(t, 2 * own.stop) - 2 * own.start, y, x
        lowpass = 4 * len(slabs) if level + 1 < levels else 0, 2 * y, 2 * x
        stages.append(Stage(subbands, lowpass, tuple(tiles)))
        slabs = range(first, last)
    return slice(4 * slabs.start, 4 * slabs.stop), tuple(stages[::-1])


def _strips(coefficients: int) -> list[range]:
    """An axis's cells, in as few equal strips of up to `TILE` as can be."""
    cells = (coefficients + 1) // 2
    return _cut(cells, -(-cells // TILE))


def _cut(count: int, parts: int, unit: int = 1) -> list[range]:
    """Cut range(count) into nearly equal parts that start on multiples of `unit`."""
    edges = [count * part // parts // unit * unit for part in range(parts)]
    return [range(*pair) for pair in pairwise([*edges, count])]


def _under(axis: np.ndarray, cells: range, side: int) -> np.ndarray:
    """The samples that the filters of these cells read."""
    return axis[cells.start * side : (cells.stop + HALO) * side]


def _rows(ys: np.ndarray, side: int) -> np.ndarray:
    """Where a tile's rows start in a frame, as (place within a cell, cell)."""
    return ys.reshape(-1, side).T.copy()


def _columns(xs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A tile's columns, and from each on, where one load finds a vector's worth of them.

    Neighbours are at most one column apart, so such a load exists unless the frame is too narrow.
    """
    xs, last = xs.astype(np.int32), int(xs.max()) + 1 - LANES
    return xs, xs[:0] if last < 0 else sliding_window_view(xs, LANES).min(axis=1).clip(max=last)
