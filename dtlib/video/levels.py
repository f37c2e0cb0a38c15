"""Pixels of any type as 8-bit grey levels: by their type alone, or by their range."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from dtlib.core.checks import as_clip


def grey_levels(clip: np.ndarray) -> np.ndarray:
    """The clip as float32: uint16 is divided by 257, and the rest is as it is."""
    levels = clip.astype(np.float32, order="C")
    if clip.dtype == np.uint16:
        levels /= 257
    return levels


def compact_levels(clip: ArrayLike, least: int) -> np.ndarray:
    """A clip with sides of at least `least`, in 8-bit grey levels: bytes if whole, else floats."""
    array = as_clip(clip)
    if min(array.shape) < least:
        raise ValueError(f"each side of the clip must be at least {least}, not {array.shape}")
    if array.dtype == np.uint8:
        return np.ascontiguousarray(array)
    if max(-float(array.min()), float(array.max())) > 1e12:  # squares must add up in float32
        raise ValueError("the clip has pixels beyond ±1e12: scale it towards 0 to 255")
    levels = grey_levels(array)
    whole = levels.round().clip(0, 255)  # rounding errors must not carry a level over a threshold
    return whole.astype(np.uint8) if np.abs(levels - whole).max() < 1e-3 < np.ptp(whole) else levels


def exposure(steady: bool) -> Callable[[np.ndarray], np.ndarray]:
    """A function that brings each part of a stream to 0 to 255, by the range of pixels so far.

    Bytes stay as they are. A `steady` white is a power of 16, so that it seldom changes.
    """
    black = top = 0.0

    def expose(pixels: np.ndarray) -> np.ndarray:
        nonlocal black, top
        if pixels.dtype == np.uint8:
            return pixels
        black, top = min(black, float(pixels.min())), max(top, float(pixels.max()))
        white = top - black or 1
        if steady:
            white = 16 ** np.ceil(np.log2(0.7 * white) / 4)  # resizing may overshoot
            white = 256 if white == 16 else white  # dark footage in grey levels
        return (pixels - np.float64(black)) / white * 256

    return expose
