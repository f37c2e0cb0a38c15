"""Writing pictures as a video that every player opens."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av

from dtlib.core.files import replacing
from dtlib.core.parallel import progress
from dtlib.video.read import FPS, frame_rate, frame_shape, timed_frames
from dtlib.video.stamps import Frame

CONTAINERS = (".mp4", ".mov", ".mkv", ".avi")
LEAST_HEIGHT, MOST_HEIGHT, MOST_WIDTH = 360, 480, 4096  # of a picture held sideways


def check_container(path: Path) -> str:
    """The suffix of a video to be written, if it is one that can be."""
    if path.suffix.lower() not in CONTAINERS:
        raise ValueError(f"{path} must end in one of {', '.join(CONTAINERS)}")
    return path.suffix.lower()


def pictures(
    path: Path, fps: float | None, colour: bool = False
) -> tuple[Iterable[Frame], float, tuple[int, ...]]:
    """A video's frames at a size to draw on, its usual rate, and its own shape."""
    shape, own = frame_shape(path), frame_rate(path)
    (short, long), rate = sorted(shape), own or fps or FPS
    side = min(max(short, LEAST_HEIGHT), MOST_HEIGHT, MOST_WIDTH * short // long)
    return progress("draw", timed_frames(path, side, colour=colour, fps=rate)), rate, shape


def write_video(frames: Iterable[Frame], fps: float, path: Path) -> None:
    """Save RGB frames with even sides as H.264, each at its own time. `fps` is their usual rate."""
    rate = Fraction(fps).limit_denominator(1001)
    # AVI has no timestamps, and stores an empty frame for each tick on which nothing starts.
    tick = 1 / (4 * rate) if path.suffix.lower() == ".avi" else Fraction(1, 90000)
    with replacing(path) as draft, av.open(draft, "w") as container:
        stream = container.add_stream("libx264", rate, {"preset": "ultrafast", "crf": "26"})
        codec = stream.codec_context
        codec.pix_fmt = "yuv420p"
        stream.time_base = codec.time_base = tick
        stamp = -1
        for pixels, start, stop in frames:
            if stamp < 0:
                codec.height, codec.width = pixels.shape[:2]
            picture = av.VideoFrame.from_ndarray(pixels, "rgb24")
            stamp = max(round(start / tick), stamp + 1)
            picture.pts, picture.time_base = stamp, tick
            picture.duration = max(round(stop / tick) - stamp, 1)
            container.mux(stream.encode(picture))
        container.mux(stream.encode())
