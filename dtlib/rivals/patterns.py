"""Local binary patterns in space and time (Zhao and Pietikäinen, 2007), and their completed form.

All four descriptors compare each inner voxel with some of its 26 neighbours and count the codes.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dtlib.simd.jit import kernel
from dtlib.video.levels import compact_levels

# Point p of a ring lies at angle 2πp/P, as (sine, cosine) rounded to voxels. Offsets are (t, y, x).
_RING = [(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)]
PLANES = ("xy", "xt", "yt")
_RINGS = np.array(  # in each of those
    [
        [(0, -sine, cosine) for sine, cosine in _RING],
        [(sine, 0, cosine) for sine, cosine in _RING],
        [(cosine, -sine, 0) for sine, cosine in _RING],
    ]
)
_THREE_RINGS = [(t, -sine, cosine) for t in (-1, 0, 1) for sine, cosine in _RING[::2]]
_VOLUME = np.array([(-1, 0, 0), *_THREE_RINGS, (1, 0, 0)])


def lbp_top(clip: ArrayLike) -> np.ndarray:
    """LBP-TOP: histograms of the 3×3 ring's 256 codes in the planes XY, XT and YT.

    A sample sets its bit if it is as bright as the centre, or brighter.
    """
    levels = compact_levels(clip, least=3)
    return np.concatenate([_code_shares(levels, ring, None) for ring in _RINGS])


def vlbp(clip: ArrayLike) -> np.ndarray:
    """VLBP: the histogram of 14-bit codes, from rings of four points in three frames."""
    return _code_shares(compact_levels(clip, least=3), _VOLUME, None)


def ri_vlbp(clip: ArrayLike) -> np.ndarray:
    """Rotation-invariant VLBP: each code counts as the least of its four quarter turns.

    As in the authors' code, all 16,384 bins are kept, though only 4,176 can be used.
    """
    return _merge_turns(vlbp(clip))


def cvlbp(clip: ArrayLike) -> np.ndarray:
    """CVLBP-style: RI-VLBP's signs, then the joint histogram of magnitudes and centre.

    A magnitude bit is set where a sample differs from the centre by at least the clip's mean such
    difference. Centres darker than the clip's mean fill the second third, the others the last.
    """
    levels = compact_levels(clip, least=3)
    means = _mean_difference(levels, _VOLUME), levels.mean(dtype=float)
    # Whole grey levels reach a mean when they reach its ceiling, so bytes compare with bytes.
    cuts = np.ceil(means).astype(np.uint8) if levels.dtype == np.uint8 else np.array(means)
    dark, bright = _code_shares(levels, _VOLUME, cuts).reshape(2, -1)
    used = _least_turns() == np.arange(len(dark))
    return np.concatenate([_merge_turns(shares)[used] for shares in (vlbp(levels), dark, bright)])


def _merge_turns(shares: np.ndarray) -> np.ndarray:
    return np.bincount(_least_turns(), shares)


@cache
def _least_turns() -> np.ndarray:
    """For each VLBP code, the least that turning its three rings together can make of it."""
    ends, ring_tops = 0b1_0000_0000_0000_1, 0b0_1000_1000_1000_0
    turns = [np.arange(1 << len(_VOLUME))]
    for _ in range(3):
        code = turns[-1]
        turns.append(code & ends | (code & ring_tops) >> 3 | (code & ~ends & ~ring_tops) << 1)
    return np.min(turns, axis=0)


@kernel(inline="always")
def difference(a: Any, b: Any) -> Any:
    """|a − b|, in the type of a and b: bytes neither wrap around nor widen."""
    return type(a)(max(a, b) - min(a, b))


@kernel()
def _code_shares(clip: np.ndarray, offsets: np.ndarray, cuts: np.ndarray | None) -> np.ndarray:
    """The histogram of sign codes or, given cuts (difference, grey), of magnitudes and centre."""
    frames, height, width = clip.shape
    counts = np.zeros(1 << (len(offsets) + (cuts is not None)), np.int64)
    flat = clip.ravel()
    # A frame's inner rows are coded as one long run, which vectorises; borders are not counted.
    codes = np.empty((height - 2) * width - 2, np.uint16)
    for t in range(1, frames - 1):
        first = (t * height + 1) * width + 1
        centre = flat[first:]
        for i in range(len(codes)):
            codes[i] = 0 if cuts is None else centre[i] >= cuts[1]
        for dt, dy, dx in offsets[::-1]:
            sample = flat[first + (dt * height + dy) * width + dx :]
            if cuts is None:
                for i in range(len(codes)):
                    codes[i] = codes[i] << 1 | (sample[i] >= centre[i])
            else:
                cut = cuts[0]
                for i in range(len(codes)):
                    codes[i] = codes[i] << 1 | (difference(sample[i], centre[i]) >= cut)
        for y in range(height - 2):
            for code in codes[y * width : (y + 1) * width - 2]:
                counts[code] += 1
    return counts / counts.sum()


@kernel(fastmath={"reassoc"})
def _mean_difference(clip: np.ndarray, offsets: np.ndarray) -> float:
    frames, height, width = clip.shape
    flat, total = clip.ravel(), 0.0
    sums = np.zeros((height - 2) * width - 2, np.float32)
    for t in range(1, frames - 1):
        first = (t * height + 1) * width + 1
        centre = flat[first:]
        sums[:] = 0
        for dt, dy, dx in offsets:
            sample = flat[first + (dt * height + dy) * width + dx :]
            for i in range(len(sums)):
                sums[i] += np.float32(difference(sample[i], centre[i]))
        for y in range(height - 2):
            for x in range(width - 2):
                total += sums[y * width + x]
    return total / (len(offsets) * (frames - 2) * (height - 2) * (width - 2))
