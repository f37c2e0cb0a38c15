"""Time: from a file's timestamps to a clock that only runs forward, and on to one frame rate."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise
from math import ceil
from typing import Any, NamedTuple

import numpy as np

from dtlib.core.checks import positive

FPS = 25.0  # for formats that have no time of their own
JITTER = 4  # a stamp that falls back by more frames than this has started a new clock
MEASURED = 48  # this many frames tell the frame rate
LONG_FRAME = 1.3  # ticks. A shorter one is not repeated: a stutter misleads more than a quick pace
MOST_REPEATS = 4  # or a time-lapse would cost as much as the days that it shows
REPEAT = 0.25  # a frame that changes by no more than this share of the last step repeats
TOO_SLOW = 0.6  # of the working rate


class Stamped(NamedTuple):
    """What every reader yields: a frame's pixels, and all that its file claims, in seconds."""

    pixels: np.ndarray
    stamp: float | None = None
    duration: float = 0.0
    longest_pause: float = np.inf  # a longer one is the seam between two recordings
    total: int | None = None  # of the file's frames, where its header can be trusted


class Frame(NamedTuple):
    """A frame's pixels, and when it is shown, in seconds from the first frame."""

    pixels: np.ndarray
    start: float
    stop: float


class Span(NamedTuple):
    """A stretch of a video, in its own frames and in seconds. The stop is the next one's start."""

    start: int
    stop: int
    start_seconds: float
    stop_seconds: float


SPAN = np.dtype([*Span.__annotations__.items()])  # for an array of them


class Tick(NamedTuple):
    """A frame at the working rate, and the stretch of the video that it stands for."""

    pixels: np.ndarray
    span: Span


def clocked(frames: Iterator[Stamped], fps: float) -> Iterator[Frame]:
    """Follow the stamps. Where one is missing, repeated or starts anew, go by the durations."""
    pixels, newest, duration, longest_pause, _ = next(frames)
    start, step = 0.0, duration or 1 / fps
    offset = -(newest or 0.0)
    for following, stamp, duration, *_ in frames:
        stop = start + step
        if stamp is not None:
            if newest is None or not -JITTER * step <= stamp - newest < longest_pause + step:
                offset, newest = stop - stamp, stamp
            elif stamp > newest:
                stop, newest = max(start, stamp + offset), stamp
        yield Frame(pixels, round(start, 9), round(stop, 9))
        pixels, start, step = following, stop, duration or stop - start or step
    yield Frame(pixels, round(start, 9), round(start + step, 9))


def usual_rate(frames: Iterable[Frame]) -> float:
    """Frames per second, leaving out pauses. A mean undoes the rounding of coarse stamps."""
    gaps = np.array([frame.stop - frame.start for frame in islice(frames, MEASURED)])
    middle = np.quantile(gaps[gaps > 0], 0.5, method="lower")
    return round(1 / float(gaps[(gaps > middle / 1.7) & (gaps < middle * 1.7)].mean()), 3)


def assumed_rate(fps: float | None, working: float | None) -> float:
    """The rate of a video without timestamps: the user's `fps`, or else the working rate."""
    return working or FPS if fps is None else positive("fps", fps)


def working_rate(rates: Sequence[float | None]) -> float | None:
    """A rate that nine videos in ten reach, since frames can be dropped but not made up.

    An odd time-lapse has no say.

    >>> working_rate([30, 25, 60, None]), working_rate([30, 30, 1]), working_rate([None])
    (25.0, 30.0, None)
    """
    known = np.array([rate for rate in rates if rate])
    if not known.size:
        return None
    return float(np.quantile(known[known > np.median(known) / 4], 0.1, method="lower"))


def at_rate(frames: Iterable[Frame], rate: float | None) -> Iterator[Tick]:
    """What is on the screen at each tick. The spans join up, and cover the whole video.

    >>> frames = [Frame(np.full((1, 1), t), t / 50, (t + 1) / 50) for t in range(5)]
    >>> [(pixels.item(), span.stop_seconds) for pixels, span in at_rate(frames, 25)]
    [(0, 0.04), (2, 0.08), (4, 0.1)]
    """
    for (pixels, start, begin), (_, stop, end) in pairwise(_showings(frames, rate)):
        yield Tick(pixels, Span(start, stop, begin, end))


def joined(run: Sequence[Tick]) -> Span:
    """The span of consecutive ticks."""
    first, last = run[0].span, run[-1].span
    return Span(first.start, last.stop, first.start_seconds, last.stop_seconds)


def too_slow(run: Sequence[Tick]) -> bool:
    """Whether so many ticks repeat a frame that the motion cannot be judged."""
    return sum(span.stop > span.start for _, span in run) < TOO_SLOW * len(run)


def _showings(frames: Iterable[Frame], rate: float | None) -> Iterator[tuple[Any, int, float]]:
    """The pixels, frame number and time of each tick, and last those of the video's end.

    A video that was exported at a higher rate repeats frames. Those are the first to be dropped.
    """
    due, taken, step = None, None, 0.0  # when the next frame is due; the last, and its change
    for index, (pixels, begin, end) in enumerate(frames):
        if rate is None:
            yield pixels, index, begin
            continue
        start, stop = begin * rate, end * rate  # in ticks
        due = start + min(stop - start, 1) / 2 if due is None else due
        if stop <= due:
            continue
        if stop - start < 0.95:
            glance = pixels[::2, ::2].astype(np.float32)
            change = 0.0 if taken is None else float(np.abs(glance - taken).mean())
            if taken is not None and change <= REPEAT * step and start < due + 0.5:
                continue
            taken, step = glance, change
        times = min(ceil(stop - due), MOST_REPEATS) if stop - start > LONG_FRAME else 1
        due = max(due + times, stop - 0.5)
        yield from ((pixels, index, begin + k * ((end - begin) / times)) for k in range(times))
    yield None, index + 1, end
