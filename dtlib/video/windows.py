"""Any video as windows of one size and one frame rate, which is how a model sees it."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dtlib.core.checks import as_clip, positive
from dtlib.video.formats import MOVIES
from dtlib.video.geometry import resize, scaled_shape
from dtlib.video.read import frame_rate, frame_shape, timed_frames
from dtlib.video.tiles import runs, sample_evenly
from dtlib.video.time import (
    Frame,
    Span,
    Tick,
    assumed_rate,
    at_rate,
    joined,
    too_slow,
    working_rate,
)

FRAMES = 50  # of a sampled window
SMALLEST = 16  # of a window, along each axis
LARGEST = 128  # of the working size
LONGEST = 8192  # of a working frame's sides
SAMPLED = 12  # the most windows that stand for a whole video
LONG = 50  # seconds, beyond which seeking to those windows is quicker than decoding all frames


class Format(NamedTuple):
    """The working size, as the frames' shorter side, and the working rate, if one is known."""

    side: int
    rate: float | None


class Window(NamedTuple):
    """The frames that a verdict on a `span` rests on, and whether too many are mere repeats.

    The span's `own` frames are those that are neither borrowed from before it, nor padding.
    """

    clip: np.ndarray
    span: Span
    slow: bool
    own: slice


def measure(video: Any, fps: float | None = None) -> np.ndarray:
    """The shorter side and the frame rate of a clip or `Path`. An unknown rate is 0."""
    fps = 0 if fps is None else positive("fps", fps)
    if isinstance(video, Path):
        return np.array([min(frame_shape(video)), frame_rate(video) or fps])
    return np.array([min(as_clip(video, colour=True).shape[1:3]), fps])


def working_format(measures: Sequence[np.ndarray]) -> Format:
    """The format for training videos: the smallest one's size, unless that is under half the usual.

    Enlarged videos are blurred, and a model would learn that blur as a mark of their class.

    >>> working_format([(1080, 30), (240, 25)]), working_format([(720, 0), (20, 0), (720, 0)])
    (Format(side=128, rate=25.0), Format(side=64, rate=None))
    """
    sides, rates = np.transpose(measures)
    sides = sides.clip(max=LARGEST)
    side = max(sides.min(), np.median(sides) // 2, SMALLEST)
    return Format(int(side), working_rate(rates.tolist()))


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
    fps = assumed_rate(fps, rate)
    if isinstance(video, Path):
        return at_rate(timed_frames(video, side, colour=colour, fps=fps, near=near), rate)
    clip = as_clip(video, colour)
    shape = scaled_shape(clip.shape[1], clip.shape[2], side)
    small = (resize(frame[None], shape)[0] for frame in clip)
    return at_rate((Frame(frame, t / fps, (t + 1) / fps) for t, frame in enumerate(small)), rate)


def sample(video: Any, working: Format, fps: float | None) -> list[Window]:
    """The windows of a short video, or some from all over a long one."""
    from dtlib.video.movies import entry_points

    def onwards(seconds: float) -> Iterator[Window]:
        return cut(ticks(video, *working, fps, colour=True, near=seconds), FRAMES)

    movie = isinstance(video, Path) and video.suffix.lower() in MOVIES
    if movie and len(starts := entry_points(video, SAMPLED, LONG)) > SAMPLED / 2:
        with suppress(ValueError):  # if seeking fails, reading it all will do, or say what is wrong
            return [*(next(onwards(near)) for near in starts[:-1]), *deque(onwards(starts[-1]), 1)]
    return sample_evenly(onwards(0), SAMPLED)


def cut(frames: Iterable[Tick], length: int) -> Iterator[Window]:
    """A window for every `length` frames. The last reaches back beyond its span, to be full."""
    for start, stop, run in runs(frames, length):
        if len(run) == 1 or run[-1].span.stop == 1:
            raise ValueError("it has a single frame, and so no motion to recognise")
        short, long = sorted(run[0].pixels.shape[:2])
        if long > LONGEST:
            raise ValueError(f"its frames are over {LONGEST // short} times as long as wide")
        clip = np.stack([tick.pixels for tick in run])
        missing = max(SMALLEST - len(clip), 0)  # a very short video plays to and fro
        clip = np.pad(clip, [(0, missing), *[(0, 0)] * (clip.ndim - 1)], "reflect")
        own = slice(len(run) - (stop - start), len(run))
        yield Window(clip, joined(run[own]), too_slow(run), own)
