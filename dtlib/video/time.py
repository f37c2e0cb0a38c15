"""Bringing videos to one frame rate, by their timestamps, without losing track of time."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dtlib.core.checks import as_clip, positive
from dtlib.video.geometry import resize, scaled_shape
from dtlib.video.read import FPS, timed_frames
from dtlib.video.stamps import Frame

LONG_FRAME = 1.3  # ticks. A shorter one is not repeated: a stutter misleads more than a quick pace
MOST_REPEATS = 4  # or a time-lapse would cost as much as the days that it shows
REPEAT = 0.25  # a frame that changes by no more than this share of the last step repeats
TOO_SLOW = 0.6  # of the working rate


class Span(NamedTuple):
    """A stretch of a video, in its own frames and in seconds. The stop is the next one's start."""

    start: int
    stop: int
    start_seconds: float
    stop_seconds: float


class Tick(NamedTuple):
    """A frame at the working rate, and the stretch of the video that it stands for."""

    pixels: np.ndarray
    span: Span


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


def ticks(
    video: Any,
    side: int,
    rate: float | None,
    fps: float | None = None,
    colour: bool = False,
    near: float = 0,
) -> Iterator[Tick]:
    """The frames of a clip or a `Path`, with a shorter side of `side` and `rate` to the second.

    `fps` is the rate of a video that has no timestamps; without it, that video is at `rate`
    already. Without a `rate`, each frame comes once. `near` is as in `timed_frames`.
    """
    fps = rate or FPS if fps is None else positive("fps", fps)
    if isinstance(video, Path):
        return at_rate(timed_frames(video, side, colour=colour, fps=fps, near=near), rate)
    clip = as_clip(video, colour)
    shape = scaled_shape(clip.shape[1], clip.shape[2], side)
    small = (resize(frame[None], shape)[0] for frame in clip)
    return at_rate((Frame(frame, t / fps, (t + 1) / fps) for t, frame in enumerate(small)), rate)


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
