"""Paper A's feature vector (eq. 5-9), computed piece by piece so that memory stays bounded."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, product

import numpy as np
from numpy.typing import ArrayLike

from dtlib.core.checks import as_clip, listed, one_of, whole_number
from dtlib.core.parallel import map_threads, thread_count
from dtlib.walks.graph import BINS, MAX_BINS, MAX_MEMORY, MEMORIES, OFFSETS, RULES
from dtlib.walks.lockstep import count_lengths
from dtlib.walks.ranking import STEP_BITS, rank_steps
from dtlib.walks.weights import level_reader

PIECE = (128, 96, 64)  # the largest box of start vertices: its table stays in the cache
THREAD_VOXELS = 1 << 12  # less work than this does not repay a thread
Box = tuple[slice, ...]


def walk_signature(
    clip: ArrayLike,
    memories: Iterable[int] = MEMORIES,
    bins: int = BINS,
    *,
    rules: Iterable[str] = RULES,
    graphs: Iterable[str] = tuple(OFFSETS),
    n_jobs: int | None = None,
) -> np.ndarray:
    """The DPS-walk signature of a clip: histograms of the lengths of its short walks.

    Parameters
    ----------
    clip : array of shape (frames, height, width)
        Any real dtype. Integers are compared exactly, and so are floats that are an 8-bit or 16-bit
        clip, scaled and offset. Other floats are compared by their float64 differences.
    memories : sequence of int
        The memories μ, each from 0 to 16.
    bins : int
        How many lengths to keep for each memory, from 1 to 16: τ + ρ = μ + 1, ..., μ + bins.
    rules : sequence of {"min", "max"}
    graphs : sequence of {"spatial", "temporal"}
    n_jobs : int, optional
        How many threads share this clip; -1 uses every core.

    Returns
    -------
    ndarray, of 180 values by default
        The share of all walks that has each length, ordered by rule, graph, memory and length.

    Examples
    --------
    >>> walk_signature([[[0, 1, 5, 20]]], [1], bins=3, rules=["min"], graphs=["spatial"])
    array([0.5 , 0.25, 0.25])
    """
    clip, bins = as_clip(clip), whole_number("bins", bins, 1, MAX_BINS)
    memories = listed("memories", memories, lambda mu: whole_number("a memory", mu, 0, MAX_MEMORY))
    rules = listed("rules", rules, lambda rule: one_of("a rule", rule, RULES))
    graphs = listed("graphs", graphs, lambda graph: one_of("a graph", graph, OFFSETS))
    threads, as_levels = thread_count(n_jobs, clip.size // THREAD_VOXELS), level_reader(clip)

    def count(job: tuple) -> np.ndarray:
        rule, graph, around, inner = job
        return _histograms(as_levels(clip[around]), inner, graph, rule, memories, bins)

    jobs = [
        (rule, graph, *piece)
        for rule, graph in product(rules, graphs)
        for piece in _pieces(clip.shape, graph, reach=max(memories) + bins)
    ]
    counts = map_threads(threads, count, jobs)
    totals = np.reshape(counts, (len(rules) * len(graphs), -1, len(memories) * bins)).sum(axis=1)
    return totals.ravel() / clip.size


def walk_names(memories: Sequence[int] = MEMORIES, bins: int = BINS) -> np.ndarray:
    """The name of each value of `walk_signature`, in an array of (rule, graph, memory, bin)."""
    order = product(RULES, OFFSETS, memories, range(bins))
    names = [f"{rule}_{graph}_memory{mu}_length{mu + 1 + i}" for rule, graph, mu, i in order]
    return np.array(names, object).reshape(len(RULES), len(OFFSETS), len(memories), bins)


def _pieces(shape: tuple[int, ...], graph: str, reach: int) -> Iterator[tuple[Box, Box]]:
    """Boxes that hold all that a walk can see, and within each the box where its walks start."""
    cuts, halos = [], (reach if graph == "temporal" else 0, reach, reach)
    for size, most, halo in zip(shape, PIECE, halos, strict=True):
        parts = -(-size // most)
        edges = [size * part // parts for part in range(parts + 1)]
        cuts.append([(max(low - halo, 0), low, high, high + halo) for low, high in pairwise(edges)])
    for box in product(*cuts):
        yield (
            tuple(slice(begin, end) for begin, _, _, end in box),
            tuple(slice(low - begin, high - begin) for begin, low, high, _ in box),
        )


def _histograms(
    piece: np.ndarray, inner: Box, graph: str, rule: str, memories: list[int], bins: int
) -> np.ndarray:
    """How many of the walks that start in `piece[inner]` have each length (eq. 5 and 6)."""
    temporal = graph == "temporal"
    # Memory 0 walks as memory 1. The temporal graph is bipartite, so 2k + 1 walks as 2k.
    spans = [max(mu - mu % 2 if temporal else mu, 1) for mu in memories]
    longest = np.zeros(max(*spans, 2) + 1, np.int64)  # 0 for a span that nobody asked for
    for mu, span in sorted(zip(memories, spans, strict=True)):
        longest[span] = longest[-1] = mu + bins  # the last span's walks serve all the others
    table = rank_steps(piece, graph, rule, len(longest) - 1)
    starts = np.arange(piece.size, dtype=np.uint32).reshape(piece.shape)[inner].ravel()
    counts = count_lengths(table, STEP_BITS[graph], temporal, piece.shape, starts, longest)
    return np.array([counts[s, mu + 1 :][:bins] for mu, s in zip(memories, spans, strict=True)])
