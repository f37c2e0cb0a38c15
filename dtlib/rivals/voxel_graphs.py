"""The two rivals that, like paper A, read a video as a graph."""

import itertools
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from dtlib.core.checks import as_clip, listed, one_of
from dtlib.rivals.patterns import PLANES, difference
from dtlib.simd.jit import kernel
from dtlib.video.levels import compact_levels
from dtlib.walks import walk_signature

RADII = (1, 2, 3)
THRESHOLDS = np.arange(4, 65, 4)
_CUBE = list(itertools.product(range(-RADII[-1], RADII[-1] + 1), repeat=3))
# One of each opposite pair of steps, since an edge adds to the degrees of both its ends alike.
_STEPS = np.array([s for s in _CUBE if s > (0, 0, 0) and np.linalg.norm(s) <= RADII[-1]])


def cndt(clip: ArrayLike) -> np.ndarray:
    """CNDT-style: the share of the mean degree that is left once light edges are removed.

    Edges join voxels within a radius of 1, 2 or 3, and weigh their difference in grey levels.
    The order is radius, threshold (4, 8, ..., 64), then spatial and temporal degree.
    """
    levels = compact_levels(clip, least=2)
    heavy = _count_heavy_edges(levels, _STEPS, THRESHOLDS.astype(levels.dtype))
    edges = np.maximum(levels.shape - np.abs(_STEPS), 0).prod(axis=1)
    within = np.linalg.norm(_STEPS, axis=1) <= np.array(RADII)[:, None]
    kinds = [within & (_STEPS[:, 0] == 0), within & (_STEPS[:, 0] != 0)]
    return np.stack([kind @ heavy / (kind @ edges)[:, None] for kind in kinds], axis=-1).ravel()


def dpsw_top(clip: ArrayLike, planes: Sequence[str] = PLANES) -> np.ndarray:
    """DPSW-TOP-style: the spatial walk's signature in each of the `planes` "xy", "xt" and "yt"."""
    axes = listed("planes", planes, lambda plane: PLANES.index(one_of("a plane", plane, PLANES)))
    stacks = (np.moveaxis(as_clip(clip), axis, 0) for axis in axes)
    return np.concatenate([walk_signature(slices, graphs=("spatial",)) for slices in stacks])


@kernel()
def _count_heavy_edges(clip: np.ndarray, steps: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
    """How many edges along each step weigh more than each threshold."""
    frames, height, width = clip.shape
    flat = clip.ravel()
    heavy = np.zeros((len(steps), len(thresholds)), np.int64)
    inside = np.zeros((height, width), clip.dtype)
    weights = np.empty(height * width, clip.dtype)
    for s, (dt, dy, dx) in enumerate(steps):
        inside[:] = 0
        inside[max(0, -dy) : max(0, height - dy), max(0, -dx) : max(0, width - dx)] = 255
        # A frame is one long run, which vectorises; edges that leave the frame weigh nothing.
        shift = dy * width + dx
        start, count = max(0, -shift), height * width - abs(shift)
        caps = inside.ravel()[start:]
        for t in range(frames - dt):
            here = flat[t * height * width + start :]
            there = flat[(t + dt) * height * width + start + shift :]
            for i in range(count):
                weights[i] = min(difference(here[i], there[i]), caps[i])
            for k, threshold in enumerate(thresholds):
                total = np.int32(0)
                for i in range(count):
                    total = np.int32(total + (weights[i] > threshold))
                if total == 0:
                    break
                heavy[s, k] += total
    return heavy
