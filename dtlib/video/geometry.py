"""Resizing clips."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from dtlib.core.checks import as_clip, sides, whole_number

MAX_SIDE = 16384


def resize(clip: ArrayLike, shape: Sequence[int]) -> np.ndarray:
    """Resample every frame to `shape`, as (height, width), with an antialiased bicubic filter.

    Colours may lie on a last axis. Types other than uint8 and uint16 become float32, if resized.
    """
    from PIL import Image

    clip = np.asarray(clip)
    if clip.shape[3:] == (3,):
        return np.stack([resize(clip[..., channel], shape) for channel in range(3)], axis=-1)
    clip = as_clip(clip)
    height, width = sides("shape", shape, 2, MAX_SIDE)
    if clip.shape[1:] == (height, width):
        return clip
    rounded = clip.dtype in (np.uint8, np.uint16)
    resized = np.empty((len(clip), height, width), clip.dtype if rounded else np.float32)
    for t, frame in enumerate(clip):
        image = Image.fromarray(frame if frame.dtype == np.uint8 else frame.astype(np.float32))
        pixels = np.asarray(image.resize((width, height), Image.Resampling.BICUBIC, reducing_gap=2))
        resized[t] = pixels.round().clip(0, 65535) if clip.dtype == np.uint16 else pixels
    return resized


def scaled_shape(height: int, width: float, side: int) -> tuple[int, int]:
    """The (height, width) of the same proportions whose shorter side is `side`."""
    scale = whole_number("side", side, 1, MAX_SIDE) / min(height, width)
    return round(height * scale), round(width * scale)
