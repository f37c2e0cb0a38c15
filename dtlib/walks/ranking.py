"""Each vertex's steps in the order that a rule prefers them, so that a walk never reads a pixel.

A step is the byte 16 (dt + 1) + 4 (dy + 1) + (dx + 1). One word for each vertex holds its steps,
the best in the lowest bits. Each is stored as step ^ STAY: a spatial step then fits in four bits,
and a vertex that has run out of steps reads as STAY.
"""

import numpy as np

from dtlib.simd.integers import WIDTH, byte, float_distance, load, rows, store, where, widen
from dtlib.simd.jit import kernel
from dtlib.walks.graph import MAX_MEMORY, OFFSETS

STAY = 16 + 4 + 1
STEP_BITS = {"spatial": 4, "temporal": 6}
MAX_RANKS = MAX_MEMORY // 2 + 1


def rank_steps(levels: np.ndarray, graph: str, rule: str, span: int) -> np.ndarray:
    """The flattened clip's words, with each step that a memory of up to `span` can lead to."""
    _, height, width = levels.shape
    # A walker passes over remembered neighbours only. On the temporal graph, every other vertex
    # of its path lies in a frame of the wrong parity to be a neighbour.
    ranks = span // 2 + 1 if graph == "temporal" else min(span, 8)
    bits = STEP_BITS[graph]
    margin = (height + 1) * width + 1 + WIDTH  # room to read past either end
    pixels = np.zeros(levels.size + 2 * margin, levels.dtype)
    pixels[margin:-margin].reshape(levels.shape)[:] = levels
    table = np.empty(levels.size + WIDTH, np.uint32 if ranks * bits <= 32 else np.uint64)
    patterns, floats = pixels.view(f"u{pixels.itemsize}"), levels.dtype.kind == "f"
    _sort(patterns, floats, levels.shape, OFFSETS[graph], rule == "max", ranks, bits, table)
    table[-1] = 0  # a dead end, past the clip
    return table


@kernel()
def _sort(
    pixels: np.ndarray,
    floats: bool,
    shape: tuple[int, int, int],
    offsets: np.ndarray,
    heaviest: bool,
    ranks: int,
    bits: int,
    table: np.ndarray,
) -> None:
    """An insertion sort of each vertex's edges, for WIDTH vertices at a time."""
    frames, height, width = shape
    size, borders = frames * height * width, _borders(frames, height, width)
    margin = (len(pixels) - size) // 2
    weights, best = rows(MAX_RANKS, load(pixels, 0)), rows(MAX_RANKS, byte(0))
    for first in range(0, size, WIDTH):
        here, border = load(pixels, margin + first), load(borders, first)
        for r in range(ranks):
            weights[r], best[r] = -1, STAY
        for k in range(len(offsets) - 1, -1, -1):  # backwards, so that earlier steps win ties
            dt, dy, dx = offsets[k, 0], offsets[k, 1], offsets[k, 2]
            there = load(pixels, margin + first + (dt * height + dy) * width + dx)
            weight = float_distance(here, there) if floats else max(here, there) - min(here, there)
            weight ^= -1 if heaviest else 0
            step = byte(16 * dt + 4 * dy + dx + STAY)
            inside = (border & (16 * _face(dt) + 4 * _face(dy) + _face(dx))) == 0
            for r in range(min(ranks, len(offsets) - k)):
                swap, other = inside & (weight <= weights[r]), weights[r]
                weight, weights[r] = where(swap, other, weight), where(swap, weight, other)
                step, best[r] = where(swap, best[r], step), where(swap, step, best[r])
        word = widen(0, table)
        for r in range(ranks):
            word |= widen(best[r] ^ STAY, table) << r * bits
        store(table, first, word)


@kernel(inline="always")
def _face(direction: int) -> int:
    """The bit of the face that lies this way along an axis."""
    return (direction < 0) + 2 * (direction > 0)


@kernel(inline="always")
def _borders(frames: int, height: int, width: int) -> np.ndarray:
    """For each vertex, the faces of the clip that it lies on."""
    borders = np.empty(frames * height * width + WIDTH, np.uint8)
    for t in range(frames):
        for y in range(height):
            first = (t * height + y) * width
            faces = 16 * (t == 0) + 32 * (t == frames - 1) + 4 * (y == 0) + 8 * (y == height - 1)
            for x in range(0, width, WIDTH):
                store(borders, first + x, byte(faces))  # the next row overwrites the excess
            borders[first] |= 1
            borders[first + width - 1] |= 2
    return borders
