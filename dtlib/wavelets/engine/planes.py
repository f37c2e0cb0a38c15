"""Deals a frame's samples into planes, and collects planes into the outputs."""

from typing import Any, NamedTuple

import numpy as np

from dtlib.simd.floats import LANES, deinterleave, interleave, load, load_four, prefetch, store
from dtlib.simd.jit import inline_kernel, lean_kernel
from dtlib.wavelets.engine.axis import HALO
from dtlib.wavelets.engine.samples import Samples, Source, read_rows


class Slab(NamedTuple):
    """Where a slab starts within an output, and its size without the halo, all in cells."""

    t: int
    y: int
    x: int
    rows: int
    columns: int


class Steps(NamedTuple):
    """How far apart in a buffer the planes lie, by subband and by place within a cell."""

    band: int
    t: int
    y: int
    x: int


@lean_kernel
def deal(
    source: Source, t: int, samples: Samples, rows: np.ndarray, planes: np.ndarray, plane: int
) -> None:
    """Copy the samples of frame `t`, by way of `rows`, to `planes` in the order x → y."""
    side = len(samples.ys)
    x_step = side * plane
    for y in range(side):
        read_rows(source, (t,), (np.float32(1),), samples, y, rows)
        for cell in range(0, plane, LANES):
            to = y * plane + cell
            a, b, c, d = load_four(rows, side * cell, LANES)
            if side == 4:
                _unzip(a, b, c, d, planes, to, x_step)
            else:
                e, f, g, h = load_four(rows, side * cell + 4 * LANES, LANES)
                (a, b), (c, d) = deinterleave(a, b), deinterleave(c, d)
                (e, f), (g, h) = deinterleave(e, f), deinterleave(g, h)
                _unzip(a, c, e, g, planes, to, 2 * x_step)
                _unzip(b, d, f, h, planes, to + x_step, 2 * x_step)


@inline_kernel
def _unzip(a: Any, b: Any, c: Any, d: Any, planes: np.ndarray, to: int, step: int) -> None:
    """Deal the lanes of a, b, c and d in turn to four planes, `step` apart."""
    for _ in range(2):
        (a, c), (b, d) = deinterleave(a, b), deinterleave(c, d)
    for i, values in enumerate((a, b, c, d)):
        store(planes, to + i * step, values, LANES)


@lean_kernel
def collect(planes: np.ndarray, steps: Steps, cell: tuple, slab: Slab, out: np.ndarray) -> None:
    """The reverse of `deal`. In `out`, of shape (bands, t, y, x), a cell has the shape `cell`."""
    (bands, frames, height, width), (cell_t, cell_y, cell_x) = out.shape, cell
    t0, y0, x0 = slab.t * cell_t, slab.y * cell_y, slab.x * cell_x
    count, next_slab = min(slab.columns * cell_x, width - x0), cell_t * height * width
    for band in range(bands):
        for t in range(min(cell_t, frames - t0)):
            for y in range(cell_y):
                at = band * steps.band + t * steps.t + y * steps.y
                for row in range(y0 + y, min(y0 + slab.rows * cell_y, height), cell_y):
                    to = ((band * frames + t0 + t) * height + row) * width + x0
                    for column in range(0, slab.columns, LANES):
                        for i, values in enumerate(_zip(planes, at + column, steps.x, cell_x)):
                            x = column * cell_x + i * LANES
                            if i < cell_x and x < count:
                                store(out, to + x, values, min(LANES, count - x))
                                prefetch(out, to + x + next_slab)
                    at += slab.columns + HALO


@inline_kernel
def _zip(planes: np.ndarray, at: int, step: int, count: int) -> tuple:
    """The reverse of `_unzip`, for a `count` of 1, 2 or 4 planes. That many results are of use."""
    a = b = c = d = load(planes, at)
    if count == 2:
        a, b = interleave(a, load(planes, at + step))
    elif count == 4:
        a, b, c, d = load_four(planes, at, step)
        for _ in range(2):
            (a, b), (c, d) = interleave(a, c), interleave(b, d)
    return a, b, c, d
