"""Paper B's signature: a Gumbel distribution for the block medians of each subband."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import chain, product

import numpy as np
from numpy.typing import ArrayLike

from dtlib.core.checks import sides
from dtlib.core.parallel import map_threads, thread_count
from dtlib.wavelets.engine.pyramid import BANDS, LEVELS, Map, Pyramid
from dtlib.wavelets.engine.tile import MAGNITUDES, MEDIANS
from dtlib.wavelets.gumbel import CELL, block_medians, fit_rows

PIECE_VOXELS, PIECE_FRAMES = 1 << 22, 32  # a piece is about the larger of these two sizes
THREAD_VOXELS = 1 << 21  # less work than this does not repay a thread


def gumbel_signature(
    clip: ArrayLike,
    levels: int = LEVELS,
    block: Sequence[int] = CELL,
    *,
    filters: str = "kingsbury",
    n_jobs: int | None = None,
) -> np.ndarray:
    """The location and scale of a Gumbel fit to the block medians of each subband's magnitudes.

    Parameters
    ----------
    clip, levels, filters
        As in `wavelet_subbands`. The last level must hold at least one whole block.
    block : (int, int, int)
        A block's sides in (t, y, x). The default is several times faster than any other.
    n_jobs : int, optional
        How many threads may share a large clip; -1 uses every core.

    Returns
    -------
    ndarray of shape (28 * levels, 2)
        In grey levels, finest level first. A subband that is empty, or a single block, has scale 0.

    Examples
    --------
    A still picture leaves empty the 16 subbands of each level that answer only to change.

    >>> still = np.random.default_rng(0).integers(256, size=(1, 32, 32)).repeat(16, axis=0)
    >>> locations, scales = gumbel_signature(still).T
    >>> len(locations), int(np.sum(locations < 0.1))
    (56, 32)
    """
    block = sides("block", block, 3)
    pyramid = Pyramid(clip, levels, filters, block)
    threads = thread_count(n_jobs, pyramid.clip.size // THREAD_VOXELS)
    pieces = _pieces(pyramid, block)
    if threads == pieces == 1:  # a small clip cannot afford a call for each subband
        fits = [fit_rows(level) for level in _medians(pyramid, block, 0, 1, map)]
    else:
        each = partial(map_threads, threads)
        medians = [_medians(pyramid, block, piece, pieces, each) for piece in range(pieces)]
        fits = each(_fit_band, list(zip(*(chain(*levels) for levels in medians), strict=True)))
    return pyramid.restore(np.concatenate(fits))


def gumbel_names(levels: int = LEVELS) -> np.ndarray:
    """The name of each value of `gumbel_signature`, flattened."""
    order = product(range(1, levels + 1), range(BANDS), ("location", "scale"))
    return np.array([f"level{level}_band{band}_{name}" for level, band, name in order], object)


def signature_and_magnitudes(
    clip: ArrayLike, levels: int = LEVELS, *, filters: str = "kingsbury"
) -> tuple[np.ndarray, list[np.ndarray]]:
    """`gumbel_signature` and `subband_magnitudes` of the same clip, from one transform."""
    pyramid = Pyramid(clip, levels, filters, CELL)
    outputs = pyramid.transform(MEDIANS | MAGNITUDES)
    fits = np.concatenate([fit_rows(level.medians.reshape(BANDS, -1)) for level in outputs])
    return pyramid.restore(fits), [pyramid.bands_last(level.coefficients) for level in outputs]


def _pieces(pyramid: Pyramid, block: tuple) -> int:
    """How many pieces of time. They bound the room for converted frames and for magnitudes."""
    if block == CELL and pyramid.in_place:
        return 1
    wanted = math.ceil(pyramid.clip.size / PIECE_VOXELS)
    return max(1, min(wanted, len(pyramid.clip) // PIECE_FRAMES))


def _medians(pyramid: Pyramid, block: tuple, piece: int, pieces: int, each: Map) -> list:
    """Each level's block medians within one piece of time, as (28, blocks)."""
    if block == CELL:
        levels = pyramid.transform(MEDIANS, piece, pieces, each=each)
        return [level.medians.reshape(BANDS, -1) for level in levels]
    return [
        np.array(list(each(partial(block_medians, block=block), level.coefficients)))
        if level.coefficients.shape[1] >= block[0]
        else np.empty((BANDS, 0), np.float32)
        for level in pyramid.transform(MAGNITUDES, piece, pieces, block[0], each)
    ]


def _fit_band(parts: tuple) -> np.ndarray:
    """Fit one subband to its medians from every piece."""
    return fit_rows((np.concatenate(parts) if len(parts) > 1 else parts[0])[None])
