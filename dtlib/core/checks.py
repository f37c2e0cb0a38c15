"""Checks that stand between users' input and the kernels."""

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

CHANNELS = (1, 3, 4)  # on a last axis, these are grey, RGB and RGBA


def as_clip(clip: ArrayLike, colour: bool = False) -> np.ndarray:
    """Return `clip` as a finite, real (frames, height, width) array, or say why it is not one.

    With `colour`, it may have a last axis of grey, RGB or RGBA, and keeps it only for RGB.
    """
    array = real_clip(clip, colour)
    if array.dtype.kind == "f":
        pixel_range(array)
    return array


def real_clip(clip: ArrayLike, colour: bool = False) -> np.ndarray:
    """`as_clip` without its pass over the pixels, for a caller that needs `pixel_range` anyway."""
    array = np.asarray(clip)
    if array.dtype.kind not in "buif":
        hint = "; read a file with dtlib.read_video" if array.ndim == 0 else ""
        raise ValueError(f"a clip must hold real numbers, not {array.dtype}{hint}")
    if colour and array.ndim == 4 and array.shape[3] in CHANNELS:
        array = array[..., :3] if array.shape[3] > 1 else array[..., 0]
    elif array.ndim != 3:
        advice = "; put the colours last" if colour else "; convert colour to grey first"
        hint = advice if array.ndim == 4 else ""
        raise ValueError(f"a clip has shape (frames, height, width), not {array.shape}{hint}")
    if array.size == 0:
        raise ValueError(f"the clip is empty: its shape is {array.shape}")
    if array.dtype.kind == "b":
        return array.astype(np.uint8)
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def pixel_range(clip: np.ndarray) -> tuple[float, float]:
    """The least and the greatest pixel, if all are finite."""
    low, high = clip.min(), clip.max()
    if not np.isfinite([low, high]).all():
        raise ValueError("the clip has NaN or infinite pixels")
    return float(low), float(high)


def whole_number(name: str, value: Any, low: int, high: int | None = None) -> int:
    """Return the parameter `name` as an int, if it is a whole number from `low` to `high`."""
    whole = isinstance(value, int | np.integer) and not isinstance(value, bool)
    if not whole or value < low or (high is not None and value > high):
        span = f"of at least {low}" if high is None else f"from {low} to {high}"
        raise ValueError(f"{name} must be a whole number {span}, not {value!r}")
    return int(value)


def positive(name: str, value: Any) -> float:
    """Return the parameter `name` as a float, if it is a finite number above 0."""
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise ValueError(f"{name} must be a positive number, not {value!r}")
    return float(value)


def sides(name: str, shape: Sequence[int], count: int, high: int | None = None) -> tuple[int, ...]:
    """Return the parameter `name` as a frame's 2 sides or a box's 3, each up to `high`."""
    if np.shape(shape) != (count,):
        axes = "two sides (y, x)" if count == 2 else "three sides (t, y, x)"
        raise ValueError(f"{name} must be {count} whole numbers, for {axes}, not {shape!r}")
    return tuple(whole_number(f"each side of {name}", side, 1, high) for side in shape)


def one_of(name: str, value: str, choices: Collection[str]) -> str:
    """Return the parameter `name`, if it is among `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}")
    return value


def listed(name: str, values: Any, check: Callable[[Any], Any]) -> list[Any]:
    """Return the parameter `name` as a list of one or more values, each passed through `check`."""
    if np.iterable(values) and not isinstance(values, str) and (found := [*map(check, values)]):
        return found
    raise ValueError(f"{name} must be a list of one or more values, not {values!r}")


def as_videos(videos: Any) -> list[Any]:
    """Return an estimator's input as a list of clips or paths, or say why it is not one."""
    single = isinstance(videos, str | os.PathLike) or getattr(videos, "ndim", None) == 3
    if single or not isinstance(videos, Iterable):
        raise ValueError("expected a list of clips or paths; put a single one in a list")
    shape: Any = getattr(videos, "shape", ())  # each frame of one clip must not pass for a clip
    if len(shape) == 4 and shape[3] in CHANNELS and (shape[3] == 3 or shape[2] > 8):
        raise ValueError("expected a list of clips, not one colour clip; put it in a list")
    items = list(videos)
    if not items:
        raise ValueError("expected at least one clip or path, but the list is empty")
    return items
