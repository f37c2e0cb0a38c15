"""Feeds a clip to the kernel, level by level and tile by tile."""

import threading
from collections.abc import Callable, Iterable

import numpy as np
from numba import typeof
from numpy.typing import ArrayLike

from dtlib.core.checks import one_of, pixel_range, real_clip, whole_number
from dtlib.simd.constants import Constant
from dtlib.video.levels import grey_levels
from dtlib.wavelets.engine.axis import filter_banks
from dtlib.wavelets.engine.layout import FROM_CLIP, Shape, layout
from dtlib.wavelets.engine.samples import Source
from dtlib.wavelets.engine.tile import COMPLEX, MEDIANS, SCRATCH, Outputs, transform_tile
from dtlib.wavelets.filters import FILTERS

BANDS, LEVELS = 28, 2  # the subbands of a level, and the levels of paper B's signature
CACHE_LINE = 16  # float32 values
Map = Callable[..., Iterable]  # `map`, or one that shares the items among threads
_NOTHING = np.empty((0, 0, 0, 0), np.float32)


class _Workspace(threading.local):
    """Each thread keeps its scratch: fresh pages would cost more than a small clip's transform."""

    def __init__(self) -> None:
        padded = np.zeros(SCRATCH + CACHE_LINE, np.float32)
        self.scratch = padded[-padded.ctypes.data // 4 % CACHE_LINE :]


_workspace = _Workspace()
_kernels: dict[Constant, Callable] = {}


def _run_tile(task: tuple) -> None:
    """Only the filters change the kernel's types. numba would spend 10 µs a call to learn that."""
    filters, arguments = task[0], (*task, _workspace.scratch)
    if filters not in _kernels:
        _kernels[filters] = transform_tile.compile(tuple(map(typeof, arguments)))
    _kernels[filters](*arguments)


def _source(frames: np.ndarray, centre: float) -> Source:
    data = frames.ravel().view(np.uint8)  # a copy only if the frames are not contiguous
    data.setflags(write=False)
    return Source(data, frames.itemsize > 1, np.float32(centre), *frames.shape[1:])


def _outputs(keep: int, subbands: Shape, lowpass: np.ndarray) -> Outputs:
    t, y, x = subbands
    medians = coefficients = _NOTHING
    if keep & MEDIANS:
        medians = np.empty((BANDS, t // 2, y // 2, x // 2), np.float32)
    if keep != MEDIANS:
        coefficients = np.empty((BANDS, t, y, 2 * x if keep & COMPLEX else x), np.float32)
    return Outputs(keep, medians, coefficients, lowpass)


def _centre_and_gain(clip: np.ndarray) -> tuple[float, float]:
    """Subbands ignore an offset and follow a gain, so any clip can be made to suit float32.

    The centre is a median of a few pixels, so that a wild one costs the others no precision.
    """
    t, y, x = clip.shape
    if clip.dtype.kind == "u" and clip.itemsize <= 2:  # their range is known, and three will do
        return sorted(clip.item(k * t // 4, k * y // 4, k * x // 4) for k in (1, 2, 3))[1], 1.0
    low, high = pixel_range(clip)
    if max(-low, high) > 1e300:
        raise ValueError("the clip has pixels beyond ±1e300, whose subbands would overflow")
    centre = float(np.median(clip[:: t // 5 + 1, :: y // 5 + 1, :: x // 5 + 1].astype(float)))
    return centre, high - low if 0 < high - low < 1e-6 or high - low > 1e9 else 1.0


def check_levels(shape: Shape, levels: int, block: Shape = (1, 1, 1)) -> int:
    """Return `levels`, if the last of them has something to filter and holds a whole block."""

    def least(side: int, levels: int) -> int:
        return max(2 ** (levels - 1), (side - 1) * 2**levels) + 1

    levels = whole_number("levels", levels, 1, 16)
    axes = list(zip(("frames", "rows", "columns"), shape, block, strict=True))
    if short := [
        f"at least {least(side, levels)} {axis}, not {size}"
        for axis, size, side in axes
        if size < least(side, levels)
    ]:
        fit = sum(all(size >= least(side, n) for _, size, side in axes) for n in range(1, levels))
        blocks = f" with block={block}" if max(block) > 1 else ""
        advice = f"levels={fit} is the most that fits" if fit else "not even one level fits"
        raise ValueError(
            f"a clip of shape {shape} is too small for levels={levels}{blocks}: "
            f"it needs {', and '.join(short)}; {advice}"
        )
    return levels


class Pyramid:
    """A checked clip, ready to be transformed."""

    def __init__(
        self, clip: ArrayLike, levels: int, filters: str, block: Shape = (1, 1, 1)
    ) -> None:
        self.clip, self.filters = real_clip(clip), filter_banks(one_of("filters", filters, FILTERS))
        self.levels = check_levels(self.clip.shape, levels, block)
        self.centre, self.gain = _centre_and_gain(self.clip)
        self._readable = self.clip.dtype in (np.uint8, np.float32) and self.gain == 1
        self.in_place = self._readable and self.clip.flags.c_contiguous  # or pieces are converted

    def restore(self, values: np.ndarray) -> np.ndarray:
        """Bring subbands, or parameters fitted to them, back to the clip's own units."""
        return values if self.gain == 1 else values * np.float64(self.gain)

    def bands_last(self, subbands: np.ndarray) -> np.ndarray:
        """A level as users get it: (t, y, x, 28), in the clip's own units."""
        return self.restore(subbands).transpose(1, 2, 3, 0)

    def transform(
        self, keep: int, piece: int = 0, pieces: int = 1, unit: int = 1, each: Map = map
    ) -> list[Outputs]:
        """Each level of one of `layout`'s pieces. The pieces must be asked for in order.

        `each` maps over tiles that do not depend on each other, and may give them to threads.
        """
        stretch, levels = layout(self.clip.shape, self.levels, piece, pieces, unit)
        if piece == 0:
            self._lowpasses = [np.empty(level.lowpass, np.float32) for level in levels]
        source, results = self._frames(stretch), []
        tasks: list[tuple] = []
        for index, level in enumerate(levels):
            if index >= FROM_CLIP:
                list(each(_run_tile, tasks))
                source, tasks = _source(self._lowpasses[index - 1][0], 0), []
            lowpass = self._lowpasses[index][:, 4 * level.first_slab :]
            results.append(_outputs(keep, level.subbands, lowpass))
            # Level 1's short tiles come last, so that threads finish together. But one of them
            # leads, to touch its fresh pages alone: two threads would both have them cleared.
            tasks[1:1] = [(self.filters, source, tile, results[-1]) for tile in level.tiles]
        list(each(_run_tile, tasks))
        return results

    def _frames(self, stretch: slice) -> Source:
        """Some frames as the kernel reads them: uint8 or float32, with what it must subtract."""
        frames = self.clip[stretch]
        if self._readable:
            return _source(frames, self.centre)
        if frames.dtype == np.uint16:
            return _source(grey_levels(frames), grey_levels(np.array(self.centre, "u2")).item())
        centred = np.empty(frames.shape, np.float32)
        if self.gain == 1:
            return _source(np.subtract(frames, np.float64(self.centre), out=centred), 0)
        return _source(np.divide(frames - np.float64(self.centre), self.gain, out=centred), 0)
