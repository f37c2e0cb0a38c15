"""Each vertex's steps in the order that a rule prefers them, so that a walk never reads a pixel.

A step is the byte 16 (dt + 1) + 4 (dy + 1) + (dx + 1). One word for each vertex holds its steps,
the best in the lowest bits. Each is stored as step ^ STAY: a spatial step then fits in four bits,
and a vertex that has run out of steps reads as STAY.
"""

import numpy as np

from dtlib.simd.integers import WIDTH, byte, load, rows, store, widen
from dtlib.simd.jit import kernel
from dtlib.simd.vectors import where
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
    heaviest, floats = rule == "max", levels.dtype.kind == "f"
    worst = (0.0 if heaviest else np.inf) if floats else ~levels.dtype.type(0)
    _sort(pixels, levels.shape, OFFSETS[graph], heaviest, worst, ranks, bits, table)
    table[-1] = 0  # a dead end, past the clip
    return table


@kernel()
def _sort(
    pixels: np.ndarray, shape: tuple, offsets: np.ndarray, heaviest: bool, worst: float,
    ranks: int, bits: int, table: np.ndarray,
) -> None:  # fmt: skip
    """An insertion sort of each vertex's edges by a cost up to `worst`, for WIDTH at a time."""
    frames, height, width = shape
    size, borders = frames * height * width, _borders(frames, height, width)
    margin = (len(pixels) - size) // 2
    costs, best = rows(MAX_RANKS, load(pixels, 0)), rows(MAX_RANKS, byte(0))
    for first in range(0, size, WIDTH):
        here, border = load(pixels, margin + first), load(borders, first)
        for r in range(ranks):
            costs[r], best[r] = worst, STAY
        for k in range(len(offsets) - 1, -1, -1):  # backwards, so that earlier steps win ties
            dt, dy, dx = offsets[k, 0], offsets[k, 1], offsets[k, 2]
            there = load(pixels, margin + first + (dt * height + dy) * width + dx)
            weight = max(here, there) - min(here, there)
            cost, step = worst - weight if heaviest else weight, byte(16 * dt + 4 * dy + dx + STAY)
            inside = (border & (dt % 3 * 16 + dy % 3 * 4 + dx % 3)) == 0  # it crosses no face
            for r in range(min(ranks, len(offsets) - k)):
                swap, other = inside & (cost <= costs[r]), costs[r]
                cost, costs[r] = where(swap, other, cost), where(swap, cost, other)
                step, best[r] = where(swap, best[r], step), where(swap, step, best[r])
        word = widen(byte(0), table)
        for r in range(ranks):
            word |= widen(best[r] ^ STAY, table) << r * bits
        store(table, first, word)


@kernel(inline="always")
def _borders(frames: int, height: int, width: int) -> np.ndarray:
    """The faces of the clip that each vertex lies on. Of an axis's two bits, the last face is 1."""
    borders = np.empty(frames * height * width + WIDTH, np.uint8)
    for t, y in np.ndindex(frames, height):
        first = (t * height + y) * width
        faces = 32 * (t == 0) + 16 * (t == frames - 1) + 8 * (y == 0) + 4 * (y == height - 1)
        for x in range(0, width, WIDTH):
            store(borders, first + x, byte(faces))  # the next row overwrites the excess
        borders[first] |= 2
        borders[first + width - 1] |= 1
    return borders
