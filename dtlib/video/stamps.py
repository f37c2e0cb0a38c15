"""What every reader hands over, and how its timestamps become a clock that only runs forward."""

from collections.abc import Callable, Iterator, Sized
from itertools import islice
from typing import NamedTuple

import numpy as np

JITTER = 4  # a stamp that falls back by more frames than this has started a new clock
MEASURED = 48  # this many frames tell the frame rate


class Frame(NamedTuple):
    """A frame's pixels, and when it is shown, in seconds from the first frame."""

    pixels: np.ndarray
    start: float
    stop: float


class Stamped(NamedTuple):
    """A frame's pixels, and the time and duration in seconds that its file claims, if any."""

    pixels: np.ndarray
    stamp: float | None = None
    duration: float = 0.0


class OpenVideo(NamedTuple):
    """An open video. `count(enough)` counts its frames without decoding, and may stop at enough."""

    frames: Iterator[Stamped]
    count: Callable[[int], int]
    longest_pause: float = np.inf  # a longer one is the seam between two recordings
    lost: Sized = ()  # grows by an item for each frame that does not decode


def clocked(source: OpenVideo, fps: float) -> Iterator[Frame]:
    """Follow the stamps. Where one is missing, repeated or starts anew, go by the durations."""
    pixels, newest, duration = next(source.frames)
    start, step = 0.0, duration or 1 / fps
    offset = -(newest or 0.0)
    for following, stamp, duration in source.frames:
        stop = start + step
        if stamp is not None:
            if newest is None or not -JITTER * step <= stamp - newest < source.longest_pause + step:
                offset, newest = stop - stamp, stamp
            elif stamp > newest:
                stop, newest = max(start, stamp + offset), stamp
        yield Frame(pixels, round(start, 9), round(stop, 9))
        pixels, start, step = following, stop, duration or stop - start or step
    yield Frame(pixels, round(start, 9), round(start + step, 9))


def usual_rate(frames: Iterator[Frame]) -> float:
    """Frames per second, leaving out pauses. A mean undoes the rounding of coarse stamps."""
    gaps = np.array([frame.stop - frame.start for frame in islice(frames, MEASURED)])
    middle = np.quantile(gaps[gaps > 0], 0.5, method="lower")
    return round(1 / float(gaps[(gaps > middle / 1.7) & (gaps < middle * 1.7)].mean()), 3)
