"""Feeds a clip to the kernel, level by level and tile by tile."""

import math
import threading
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from dtlib.core.checks import as_clip, grey_levels, whole_number
from dtlib.wavelets.lanes import LANES
from dtlib.wavelets.layout import Shape, layout
from dtlib.wavelets.tile import COMPLEX, MEDIANS, SCRATCH, transform_tile

BANDS = 28
Map = Callable[..., Iterable]  # `map`, or that of a pool of threads


class _Workspace(threading.local):
    """Each thread keeps its scratch: fresh pages would cost more than a small clip's transform."""

    def __init__(self) -> None:
        padded = np.zeros(SCRATCH + LANES, np.float32)
        self.scratch = padded[-padded.ctypes.data // 4 % LANES :]  # start on a cache line


_workspace = _Workspace()


def _run_tile(
    frames: np.ndarray, floats: bool, centre: np.float32, keep: int,
    out: np.ndarray, lowpass: np.ndarray, tile: tuple,
) -> None:  # fmt: skip
    transform_tile(frames, floats, centre, *tile, keep, out, lowpass, _workspace.scratch)


class Pyramid:
    """A checked clip, ready to be transformed."""

    def __init__(self, clip: ArrayLike, levels: int) -> None:
        self.clip, self.levels = as_clip(clip), whole_number("levels", levels, 1, 16)
        if min(self.clip.shape) <= 2 ** (self.levels - 1):
            raise ValueError(
                f"a clip of shape {self.clip.shape} is too small for levels={levels}: "
                f"each side must be at least {2 ** (self.levels - 1) + 1}"
            )
        low, high = float(self.clip.min()), float(self.clip.max())
        if max(-low, high) > 1e300:
            raise ValueError("the clip has pixels beyond ±1e300, whose subbands would overflow")
        # Subbands ignore an offset and follow a gain, so any clip can be made to suit float32.
        self.centre, span = (low + high) / 2, high - low
        if self.clip.dtype not in (np.uint8, np.uint16):  # one wild pixel must not set the centre
            t, y, x = (size // 5 + 1 for size in self.clip.shape)
            self.centre = float(np.median(self.clip[::t, ::y, ::x].astype(float)))
        self.gain = span if 0 < span < 1e-6 or span > 1e9 else 1.0
        self._spare: dict[tuple[int, int], np.ndarray] = {}

    def restore(self, values: np.ndarray) -> np.ndarray:
        """Bring subbands, or parameters fitted to them, back to the clip's own units."""
        return values if self.gain == 1 else values * np.float64(self.gain)

    def subbands(
        self, keep: int, piece: int = 0, pieces: int = 1, unit: int = 1, each: Map = map
    ) -> list:
        """Each level, as float32 (28, t, y, x), over one of `layout`'s pieces of time.

        `each` maps over a level's tiles, and may give them to threads.
        """
        stretch, stages = layout(self.clip.shape, self.levels, piece, pieces, unit)
        volume, results = self._frames(stretch), []
        for level, ((t, y, x), low, tiles) in enumerate(stages):
            shapes = {MEDIANS: (t // 2, y // 2, x // 2), COMPLEX: (t, y, 2 * x)}
            out = np.empty((BANDS, *shapes.get(keep, (t, y, x))), np.float32)
            lowpass = self._lowpass(level, low)
            # Always read-only bytes, so that the kernel is compiled once for every kind of clip.
            frames = volume.reshape(len(volume), -1).view(np.uint8)
            frames.flags.writeable = False
            centre = np.float32(self.centre if volume.dtype == np.uint8 else 0)
            list(
                each(
                    partial(
                        _run_tile, frames, volume.dtype != np.uint8, centre, keep, out, lowpass
                    ),
                    tiles,
                )
            )
            volume = lowpass[0]
            results.append(out)
        return results

    def _frames(self, stretch: slice) -> np.ndarray:
        """Frames as centred float32, or as uint8, which the kernel centres as it reads."""
        frames = self.clip[stretch]
        if frames.dtype == np.uint8:
            return np.ascontiguousarray(frames)
        if frames.dtype == np.uint16:
            return grey_levels(frames) - np.float32(self.centre) / 257
        centred = np.empty(frames.shape, np.float32)
        if self.gain == 1:
            return np.subtract(frames, np.float64(self.centre), out=centred)
        return np.divide(frames - np.float64(self.centre), self.gain, out=centred)

    def _lowpass(self, level: int, shape: Shape) -> np.ndarray:
        """Room for a lowpass. A thread's pieces share it, since fresh pages are slow to touch."""
        key, size = (threading.get_ident(), level), math.prod(shape)
        if key not in self._spare or self._spare[key].size < size:
            self._spare[key] = np.empty(size + size // 4, np.float32)  # the next may be longer
        return self._spare[key][:size].reshape(1, *shape)
