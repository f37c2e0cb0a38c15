"""The fast kernel: WIDTH walks advance together, one in each byte-wide lane.

Row n of `t`, `y` and `x` is where the walks stand after n steps, relative to their starts.
`walking` marks those that have not ended, and `greedy` those that have always taken the best step.
`span` is the number of vertices that a walker remembers. Three facts save most of the steps:

- Until a walk first comes back to a vertex, it is the same under every longer memory. So the last
  span leads: its walks show which would come back in time under a shorter one, and only those
  are walked again.
- A walk that comes back need not go round again to prove a cycle: the record of its first lap
  decides (see `_closes`). So a length l costs l steps.
- Span 1 needs no walk of its own. It follows the leader until the best step leads back, and then
  swings between the last two vertices.
"""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from dtlib.simd.integers import WIDTH, as_bits, byte, load, pack, rows, store, unpack
from dtlib.simd.jit import kernel, lean_kernel
from dtlib.simd.vectors import count, where
from dtlib.walks.graph import MAX_BINS, MAX_MEMORY
from dtlib.walks.ranking import STAY

ORIGIN = MAX_MEMORY + MAX_BINS  # a walk's start, placed so that no coordinate is negative
ROWS = MAX_MEMORY + MAX_BINS + 13  # 12 spare, or arrays would lie 4 kB apart and fight for cache


def count_lengths(
    table: np.ndarray, bits: int, temporal: bool, shape: tuple, starts: Any, longest: np.ndarray
) -> np.ndarray:
    """counts[span, l]: how many walks from `starts` have τ + ρ = l, for l up to `longest[span]`."""
    counts, words = np.zeros((len(longest), ROWS), np.int64), np.empty(WIDTH, table.dtype)
    returns = np.empty((len(longest), (len(starts) + WIDTH) // 64), np.uint64)  # a bit for each
    spans = np.flatnonzero(longest[2:]) + 2
    early = (longest[spans] - spans).max()  # a lap that counts begins before this vertex
    for span in spans[::-1]:
        some = starts if span == spans[-1] else _select(starts, returns[span])
        _walk(table, bits, temporal, shape, some, longest, span, early, words, returns, counts)
    return counts


@lean_kernel
def _walk(
    table: np.ndarray, bits: int, temporal: bool, shape: tuple, starts: Any, longest: np.ndarray,
    span: int, early: int, words: np.ndarray, returns: np.ndarray, counts: np.ndarray,
) -> None:  # fmt: skip
    """Fill `counts[span]`. The leader also fills `counts[1]`, and `returns` for shorter spans."""
    t, y, x = path = rows(ROWS, byte(0)), rows(ROWS, byte(0)), rows(ROWS, byte(0))
    loops, skipped = rows(ROWS, byte(0)), rows(ROWS, byte(0))
    leads, plane, row = span == len(longest) - 1, shape[1] * shape[2], shape[2]
    t[0] = y[0] = x[0] = ORIGIN
    for first in range(0, len(starts), WIDTH):
        batch = starts[first : first + WIDTH]
        words[len(batch) :] = len(table) - 1  # spare lanes start at the table's dead end
        for lane in range(len(batch)):
            words[lane] = batch[lane]
        start = load(words, 0) - ORIGIN * (temporal * plane + row + 1)
        step, walking, greedy = byte(STAY), byte(255), byte(255)
        for i in range(early):
            loops[i] = skipped[i] = 0
        for n in range(longest[span]):
            for lane in range(WIDTH):  # replace each vertex by its word
                words[lane] = table[words[lane]]
            step, best = _choose(words, bits, temporal, path, n, step, span, early, skipped)
            walking &= step != STAY  # a dead end
            y[n + 1] = y[n] + (step >> 2 & 3) - 1
            x[n + 1] = x[n] + (step & 3) - 1
            at = start + unpack(y[n + 1], words) * row + unpack(x[n + 1], words)
            if temporal:
                t[n + 1] = t[n] + (step >> 4) - 1
                at += unpack(t[n + 1], words) * plane
            store(words, 0, at)
            if n >= span:
                closed = walking & _closes(temporal, path, n + 1, span, skipped, loops)
                counts[span, n + 1] += count(closed)
                walking ^= closed
            if leads:
                counts[1, n + 1] += count(greedy & (step != best))
                greedy &= step == best
                for shorter in range(2, span):
                    if n + 1 == longest[shorter]:
                        back = unpack(_comes_back(shorter, early, skipped, loops), words) != 0
                        store(returns[shorter], first // 64, as_bits(back))


@kernel()
def _select(starts: np.ndarray, marks: np.ndarray) -> np.ndarray:
    """The starts whose bits are set. A boolean index would visit all the others too."""
    chosen, size, one = np.empty_like(starts), np.uint64(0), np.uint64(1)
    for first in range(0, len(starts), 64):
        word = marks[first // 64] & ~np.uint64(0) >> max(first + 64 - len(starts), 0)  # no spares
        while word:
            chosen[size] = starts[np.uint64(first) + trailing_zeros(word)]  # type: ignore[call-arg]
            size, word = size + one, word & (word - one)
    return chosen[:size]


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
    field, steps = (1 << bits) - 1, pack(load(words, 0))
    step = best = (steps & field) ^ STAY
    for rank in range(1, min(near, 8) + 1):  # each remembered neighbour can block one step
        mismatch = byte(255)
        for j in range(near):
            mismatch = min(mismatch, back[j] ^ step)
        if not count(mismatch == 0):
            break
        for j in range(min(near, (early - oldest + temporal) >> temporal)):
            i = oldest + j * stride
            skipped[i] = where(back[j] == step, n + 1, skipped[i])
        new_byte = temporal or rank in (2, 4, 6)  # the eight spatial steps come two to a byte
        steps = pack(load(words, 0) >> rank * bits) if new_byte else steps >> 4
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
def _comes_back(span: int, early: int, skipped: Any, loops: Any) -> Any:
    """Nonzero where the leader has visited or passed over a vertex that `span` would forget."""
    union = byte(0)
    for i in range(early):
        union |= loops[i] | (skipped[i] >= i + span + 1)
    return union
