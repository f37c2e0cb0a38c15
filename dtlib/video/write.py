"""Writing pictures as a video that every player opens."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import chain, islice
from pathlib import Path

import av

from dtlib.core.files import replacing
from dtlib.core.parallel import progress
from dtlib.video.read import frame_shape, timed_frames
from dtlib.video.time import MEASURED, Frame, usual_rate

CONTAINERS = (".mp4", ".mov", ".mkv", ".avi")
LEAST_HEIGHT, MOST_HEIGHT, MOST_WIDTH = 360, 480, 4096  # of a picture held sideways
BT601 = 6  # the matrix that FFmpeg converts RGB with. Players would guess another for tall pictures
Drawn = tuple[av.VideoFrame, float, float]  # a picture, with its start and stop in seconds


def check_container(path: Path) -> str:
    """The suffix of a video to be written, if it is one that can be."""
    if path.suffix.lower() not in CONTAINERS:
        raise ValueError(f"{path} must end in one of {', '.join(CONTAINERS)}")
    return path.suffix.lower()


def pictures(path: Path, fps: float, colour: bool = False) -> tuple[Iterable[Frame], float]:
    """A video's frames at a size to draw on, and its usual rate."""
    short, long = sorted(frame_shape(path))
    side = min(max(short, LEAST_HEIGHT), MOST_HEIGHT, MOST_WIDTH * short // long)
    frames = timed_frames(path, side, colour=colour, fps=fps, rough=True)
    first = list(islice(frames, MEASURED))
    return progress("draw", chain(first, frames)), usual_rate(first)


def write_video(drawn: Iterable[Drawn], fps: float, path: Path) -> None:
    """Save pictures with even sides as H.264, each at its own time. `fps` is their usual rate."""
    rate = Fraction(fps).limit_denominator(1001)
    # AVI has no timestamps, and stores an empty frame for each tick on which nothing starts.
    tick = 1 / (4 * rate) if path.suffix.lower() == ".avi" else Fraction(1, 90000)
    with replacing(path) as draft, av.open(draft, "w") as container:
        stream = container.add_stream("libx264", rate, {"preset": "ultrafast", "crf": "26"})
        codec = stream.codec_context
        codec.pix_fmt, codec.colorspace = "yuv420p", BT601
        codec.thread_type = "FRAME"  # so that it encodes while the next picture is drawn
        stream.time_base = codec.time_base = tick
        stamp = -1
        for picture, start, stop in drawn:
            if stamp < 0:
                codec.height, codec.width = picture.height, picture.width
            stamp = max(round(start / tick), stamp + 1)
            picture.pts, picture.time_base = stamp, tick
            picture.duration = max(round(stop / tick) - stamp, 1)
            container.mux(stream.encode(picture))
        container.mux(stream.encode())
