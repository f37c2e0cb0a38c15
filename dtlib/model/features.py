"""What the default model measures in a window of video.

Pixels are first divided by the window's own white, so no feature depends on their type or gain.
Every feature is an average or a quantile over places and moments, so none counts the window's size.
"""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from dtlib.core.checks import pixel_range
from dtlib.model.statistics import (
    brightness_statistics,
    change_correlations,
    colour_statistics,
    difference_moments,
    edge_statistics,
    flow_statistics,
    halved,
    subband_statistics,
)
from dtlib.rivals import lbp_top
from dtlib.rivals.network import embed
from dtlib.simd.jit import kernel
from dtlib.video.read import LUMA
from dtlib.video.windows import SMALLEST
from dtlib.walks import walk_signature

WALK_FRAMES, WALK_MEMORIES = 16, (1, 2, 4, 6)
FLOWS = ((0, 1), (1, 1), (2, 1), (1, 4), (2, 6))  # (halvings of the frame, frames apart)


class Block(NamedTuple):
    """A run of features: how many, and their usual standard deviation between everyday videos."""

    size: int
    spread: float


BLOCKS = {
    "checks": Block(4, 1),  # not features: whether it has colour, and then `_checks`
    "wavelets": Block(294, 0.44),
    "change": Block(294, 0.26),
    "walks": Block(80, 0.04),
    "flow": Block(165, 0.21),
    "moments": Block(108, 0.18),
    "contrast": Block(86, 0.44),
    "correlations": Block(36, 0.21),
    "direction": Block(136, 0.12),
    "patterns": Block(768, 0.023),
    "jitter": Block(768, 0.023),  # not features: how the patterns differ between the two halves
    "colour": Block(69, 0.31),
}
LENGTH = sum(block.size for block in BLOCKS.values())
_ENDS = accumulate(block.size for block in BLOCKS.values())
PARTS = {name: slice(end - BLOCKS[name].size, end) for name, end in zip(BLOCKS, _ENDS, strict=True)}
CHECKS = slice(1, BLOCKS["checks"].size)


def describe(window: np.ndarray, network: str | None = None) -> np.ndarray:
    """The features of a grey (t, y, x) or RGB (t, y, x, 3) window, laid out as `PARTS` says.

    A network appends its view of one frame in grey, and of another in colour, if there is any.
    """
    if min(window.shape[:3]) < SMALLEST:
        raise ValueError(f"a window needs {SMALLEST} voxels along each axis, not {window.shape}")
    pixels = _levelled(window)
    grey = pixels @ LUMA.astype("f4") if pixels.ndim == 4 else pixels
    some = pixels[::4] if pixels.ndim == 4 else grey[::4, ..., None].repeat(3, -1)
    red, green, blue = np.moveaxis(some, -1, 0)
    coloured = np.mean(np.abs(red - green) + np.abs(blue - green) > 4) > 0.002
    # The coarsest level needs 3 pixels, so tiny frames are enlarged.
    pyramid = [grey if min(grey.shape[1:]) >= 24 else grey.repeat(2, 1).repeat(2, 2)]
    for _ in range(3):
        pyramid.append(halved(pyramid[-1]))
    change = np.diff(pyramid[1], axis=0)  # a static background drops out here
    steps = np.rint(change * (16 / max(change.std(), 0.1))).clip(-127, 127).astype(np.int8)

    wavelets, drift = subband_statistics(pyramid[1])
    changes, change_drift = subband_statistics(4 * np.sqrt(np.abs(change)))
    flows, headings = zip(
        *(flow_statistics(pyramid[level], lag) for level, lag in FLOWS), strict=True
    )
    moments = np.array(
        [difference_moments(clip[:: 1 if n else 3], clip) for n, clip in enumerate(pyramid)]
    )
    sizes = moments[..., 0] - moments[..., 0].mean(axis=1, keepdims=True)
    first, last = (np.sqrt(lbp_top(half)) for half in np.array_split(np.rint(grey), 2))
    parts = {
        "checks": [coloured, *_checks(window, grey)],
        "wavelets": wavelets,
        "change": changes,
        "walks": np.sqrt(walk_signature(steps[:WALK_FRAMES], WALK_MEMORIES)),
        "flow": flows,
        "moments": moments[..., 1:],
        "contrast": np.r_[
            sizes.ravel(), *map(edge_statistics, pyramid), brightness_statistics(pyramid[1])
        ],
        "correlations": [change_correlations(clip) for clip in pyramid[:3]],
        "direction": np.r_[drift, change_drift, *headings],
        "patterns": (first + last) / 2,
        "jitter": (first - last) / 2,
        "colour": colour_statistics(halved(np.moveaxis(some, -1, 0))),
    }
    row = [np.ravel(parts[name]) for name in BLOCKS]
    if network is not None:
        row.append(embed(grey[len(grey) // 4], network))
        row.append(embed(pixels[len(grey) // 2], network) if coloured else 0 * row[-1])
    return np.concatenate(row, dtype=np.float32)


def liveliness(rows: np.ndarray) -> np.ndarray:
    """A weight for each row: 1, or nearly 0 where it is blank, frozen or pure noise."""
    return np.clip(rows[:, CHECKS].min(axis=1), 0.1, 1) ** 3


def _levelled(window: np.ndarray) -> np.ndarray:
    """The window as float32, from black at 0 to its brightest, bar a few specks, at 255.

    Unlike the scales of `video.levels`, this undoes the gain of bytes too, for each window alone.
    """
    low, high = pixel_range(window)
    black = min(low, 0)
    white = max(float(np.quantile(window[::4, ::2, ::2] * 1.0, 0.999)) - black, (high - black) / 16)
    values = window.ravel() if window.dtype == np.uint8 else window.astype(float).ravel()
    return _rescaled(values, float(black), white or 1.0).reshape(window.shape)


@kernel()
def _rescaled(values: np.ndarray, black: float, white: float) -> np.ndarray:
    levels = np.empty(len(values), np.float32)
    for i in range(len(values)):
        levels[i] = (values[i] - black) / white * 255
    return levels


def _checks(window: np.ndarray, grey: np.ndarray) -> list[float]:
    """Three checks for a moving picture. Each falls below 1 in a frozen, noisy or blank window."""
    small = halved(halved(grey))
    motion = small - small.mean(axis=0)
    frame = window[len(window) // 2].astype(float)
    frame = frame[..., 1] if frame.ndim == 3 else frame
    coarse, levels = halved(halved(halved(frame))).std(), np.unique(frame)
    step = np.diff(levels).min() if len(levels) > 1 else np.inf
    return [
        motion.std(axis=(1, 2)).mean() / 0.5,
        4 * coarse / (frame.std() or 1),  # means of 8×8 pixels keep an eighth of pure noise
        coarse / (2 * step),  # codecs flatten faint noise
    ]
