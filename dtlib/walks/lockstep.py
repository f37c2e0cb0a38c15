"""The fast kernel: WIDTH walks advance together, one in each byte-wide lane.

Row n of each array tells of the walks after n steps: `t`, `y` and `x` are where they stand,
relative to their starts, `walking` marks those that have not ended, and `greedy` those that have
always taken the best step. `span` is the number of vertices that a walker remembers. Three facts
save most of the steps:

- Until a walk first comes back to a vertex, it is the same under every longer memory. So each
  span resumes from that fork.
- A walk that comes back need not go round again to prove a cycle: the record of its first lap
  decides (see `_closes`). So a length l costs l steps.
- Span 1 needs no walk of its own. It follows span 2 until the best step leads back, and then
  swings between the last two vertices. So `longest[1]` is 0, and `longest[2]` serves both.
"""

from typing import Any

import numpy as np

from dtlib.simd.integers import WIDTH, byte, load, pack, rows, store, unpack
from dtlib.simd.jit import kernel
from dtlib.simd.vectors import count, where
from dtlib.walks.graph import MAX_BINS, MAX_MEMORY
from dtlib.walks.ranking import STAY

ORIGIN = MAX_MEMORY + MAX_BINS  # a walk's start, placed so that no coordinate is negative
ROWS = MAX_MEMORY + MAX_BINS + 13  # 12 spare, or arrays would lie 4 kB apart and fight for cache


@kernel()
def count_lengths(
    table: np.ndarray, bits: int, temporal: bool, shape: tuple, starts: Any, longest: np.ndarray
) -> np.ndarray:
    """counts[span, l]: how many walks from `starts` have τ + ρ = l, for l up to `longest[span]`."""
    counts = np.zeros((len(longest), ROWS), np.int64)
    t, y, x = path = rows(ROWS, byte(0)), rows(ROWS, byte(0)), rows(ROWS, byte(0))
    loops, skipped, skipped_at_fork = rows(ROWS, byte(0)), rows(ROWS, byte(0)), rows(ROWS, byte(0))
    steps, walking, greedy = rows(ROWS, byte(0)), rows(ROWS, byte(0)), rows(ROWS, byte(0))
    words, plane, row = np.empty(ROWS * WIDTH, table.dtype), shape[1] * shape[2], shape[2]
    spans = np.flatnonzero(longest)
    early = max((longest[spans] - spans).max() - 1, 0)  # the longest transient that is counted
    t[0] = y[0] = x[0] = ORIGIN
    steps[0], walking[0], greedy[0] = STAY, 255, 255
    for first in range(0, len(starts), WIDTH):
        batch = starts[first : first + WIDTH]
        words[len(batch) : WIDTH] = len(table) - 1  # spare lanes start at the table's dead end
        for lane in range(len(batch)):
            words[lane] = batch[lane]
        start = load(words, 0) - ORIGIN * (temporal * plane + row + 1)
        _look_up(table, words, 0)
        fork = 0
        for i in range(early + 1):
            skipped_at_fork[i] = 0
        for span in spans:
            for i in range(early + 1):
                loops[i], skipped[i] = 0, skipped_at_fork[i]
            for n in range(fork, longest[span]):
                step, best = _choose(words, bits, temporal, path, n, steps[n], span, early, skipped)
                if span == 2:
                    counts[1, n + 1] += count(greedy[n] & (step != best))
                    greedy[n + 1] = greedy[n] & (step == best)
                steps[n + 1], walking[n + 1] = step, walking[n] & (step != STAY)  # a dead end
                y[n + 1] = y[n] + (step >> 2 & 3) - 1
                x[n + 1] = x[n] + (step & 3) - 1
                if temporal:
                    t[n + 1] = t[n] + (step >> 4) - 1
                if n >= span:
                    closed = walking[n + 1] & _closes(temporal, path, n + 1, span, skipped, loops)
                    counts[span, n + 1] += count(closed)
                    walking[n + 1] ^= closed
                if n + 1 == longest[span]:
                    break
                if n == fork and not _any(loops, n + 1 - span):
                    fork = n + 1
                    for i in range(early):
                        skipped_at_fork[i] = skipped[i]
                at = start + unpack(y[n + 1], words) * row + unpack(x[n + 1], words)
                if temporal:
                    at += unpack(t[n + 1], words) * plane
                store(words, (n + 1) * WIDTH, at)
                _look_up(table, words, n + 1)
    return counts


@kernel(inline="always")
def _look_up(table: np.ndarray, words: np.ndarray, n: int) -> None:
    """Replace each vertex in row n by its word."""
    for lane in range(WIDTH):
        i = np.uint64(n * WIDTH) + np.uint64(lane)  # spares numba its test for a negative index
        words[i] = table[words[i]]


@kernel(inline="always")
def _choose(
    words: Any, bits: int, temporal: bool, path: Any, n: int, last: Any, span: int, early: int,
    skipped: Any,
) -> tuple:  # fmt: skip
    """The best step from vertex n that does not lead to a remembered vertex, and the best of all.

    `skipped[i]` keeps the last vertex that the walker chose in place of its early vertex i.
    """
    t, y, x = path
    remembered, stride = min(n, span - 1), 2 if temporal else 1
    near = (remembered + 1) // 2 if temporal else remembered  # those that can be neighbours
    oldest = n - 1 - (near - 1) * stride
    back = rows(MAX_MEMORY, byte(0))  # the step to each; a field is 3 if it is too far
    for j in range(near - 1):
        i = oldest + j * stride
        dt = min(t[i] - t[n] + 1, 3) if temporal else byte(1)
        back[j] = dt * 16 + min(y[i] - y[n] + 1, 3) * 4 + min(x[i] - x[n] + 1, 3)
    back[max(near - 1, 0)] = 2 * STAY - last  # the last step, reversed
    field, steps = (1 << bits) - 1, pack(load(words, n * WIDTH))
    step = best = (steps & field) ^ STAY
    for rank in range(1, min(near, 8) + 1):  # each remembered neighbour can block one step
        mismatch = byte(255)
        for j in range(near):
            mismatch = min(mismatch, back[j] ^ step)
        for j in range(min(near, (early - oldest + temporal) >> temporal)):
            i = oldest + j * stride
            skipped[i] = where(back[j] == step, n + 1, skipped[i])
        new_byte = temporal or rank in (2, 4, 6)  # the eight spatial steps come two to a byte
        steps = pack(load(words, n * WIDTH) >> rank * bits) if new_byte else steps >> 4
        step = where(mismatch == 0, (steps & field) ^ STAY, step)
    return step, best


@kernel(inline="always")
def _closes(temporal: bool, path: Any, length: int, span: int, skipped: Any, loops: Any) -> Any:
    """The mask of walks that have just come back to a vertex τ, and will repeat that lap.

    The second lap repeats the first unless the memory, which now holds the end of the lap in
    place of the transient, changes a choice. That happens in two ways only:

    1. The lap visits a vertex twice, and the later visit now blocks the earlier one.
    2. The lap passed over a vertex of the transient, which is now forgotten. If the walk has
       visited that vertex again, only the longer laps forget it.

    `loops[i]` keeps the steps from vertex i to its latest visit.
    """
    t, y, x = path
    # Bytes, not masks, cross the loop: LLVM would split a mask into single lanes on AVX2.
    lap = byte(0)  # by how much the longest lap that may yet repeat exceeds the memory
    earliest = byte(0)  # the first τ that the second way allows
    for tau in range(length - span - temporal):  # a temporal lap is even
        excess = length - tau - span
        if tau:
            lap = where(loops[tau] >= lap, 0, lap)  # 1
            kept = max(loops[tau - 1], excess + 1) - (excess + 1)  # extra steps in the memory
            earliest = max(earliest, max(skipped[tau - 1], kept) - kept)  # 2
        if not temporal or (length - tau) % 2 == 0:
            apart = (y[tau] ^ y[length]) | (x[tau] ^ x[length])
            if temporal:
                apart |= t[tau] ^ t[length]
            loops[tau] = where(apart == 0, length - tau, loops[tau])
            lap = max(lap, (apart == 0) & (earliest <= tau) & excess)
    return lap != 0


@kernel(inline="always")
def _any(values: Any, stop: int) -> bool:
    """Whether any lane is set in the rows before `stop`."""
    union = byte(0)
    for i in range(stop):
        union |= values[i]
    return count(union != 0) > 0
