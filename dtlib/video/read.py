"""Reading any supported file or folder of frames, whole or frame by frame."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from dtlib.core.cache import warn
from dtlib.core.checks import as_clip, positive, whole_number
from dtlib.video.formats import FOREIGN, IMAGES, TIFFS, entries, is_animated
from dtlib.video.geometry import resize, scaled_shape
from dtlib.video.stacks import open_mat, open_npy, open_tiff, open_webp
from dtlib.video.time import FPS, Frame, OpenVideo, Stamped, clocked, usual_rate

MAX_BYTES = 2 << 30
LUMA = np.array([0.299, 0.587, 0.114])  # ITU-R BT.601, as FFmpeg weighs red, green and blue
File = str | os.PathLike[str]
_STACKS = {".npy": open_npy, ".mat": open_mat} | dict.fromkeys(TIFFS, open_tiff)


def read_video(
    path: File,
    start: int = 0,
    frames: int | None = None,
    side: int | None = None,
    *,
    colour: bool = False,
) -> np.ndarray:
    """Read a video as an upright grey clip of shape (frames, height, width), each frame once.

    Parameters
    ----------
    path : str or Path
        A video, a GIF, a multi-page TIFF, a `.npy` or `.mat` file, or a folder of frames.
    start, frames : int, optional
        How many frames to skip, and the most to read. The clip may take up to 2 GiB.
    side : int, optional
        Resize to square pixels, with this many along the shorter side of the first frame.
    colour : bool
        Give red, green and blue on a last axis, even if the video is grey.

    Returns
    -------
    ndarray
        uint8, or uint16 if the file has more than 8 bits. An array file keeps its own type.

    Examples
    --------
    >>> import tempfile
    >>> folder = tempfile.TemporaryDirectory()
    >>> np.save(path := Path(folder.name, "clip.npy"), np.ones((20, 40, 60), np.uint8))
    >>> read_video(path, start=5, side=20).shape
    (15, 20, 30)
    """
    start = whole_number("start", start, 0)
    frames = None if frames is None else whole_number("frames", frames, 1)
    with _reading(path, side, colour) as source:
        rest = _alike(islice(source.frames, start, None))
        first = next(rest, None)
        if first is None:
            raise ValueError(f"the video ends before frame {start}")
        most = MAX_BYTES // first.nbytes
        if (frames is None or frames > most) and source.count(start + most + 1) > start + most:
            raise ValueError(
                f"more than {most:,} frames of {first.shape[1]}×{first.shape[0]} pixels do not fit "
                f"in {MAX_BYTES / 2**30:g} GiB; ask read_video for less with start=, frames= or "
                "side=, or stream them with dtlib.video.read_frames"
            )
        wanted = islice(chain([first], rest), frames)
        return np.fromiter(wanted, np.dtype((first.dtype, first.shape)))


def read_frames(
    path: File, side: int | None = None, *, colour: bool = False
) -> Iterator[np.ndarray]:
    """Yield the frames of `read_video` one at a time, in memory that does not grow."""
    with _reading(path, side, colour) as source:
        yield from _alike(source.frames)


def timed_frames(
    path: File,
    side: int | None = None,
    *,
    colour: bool = False,
    fps: float = FPS,
    near: float = 0,
    rough: bool = False,
) -> Iterator[Frame]:
    """Yield each frame once, as its `pixels` and its `start` and `stop` in seconds.

    Times come from the file's timestamps, count from the first frame, and never decrease. A frame
    stops when the next one starts.

    Parameters
    ----------
    path, side, colour
        As in `read_video`, but frames may differ in depth and, without `side`, in size.
    fps : float
        The rate of a format that has no time of its own: arrays, TIFF, folders and bare streams.
    near : float
        Start a movie at a key frame near this many seconds, without decoding what comes before.
    rough : bool
        Resize a movie quickly and a little less finely, for pictures that are only looked at.
    """
    fps = positive("fps", fps)
    with _reading(path, side, colour, near=near, rough=rough) as source:
        yield from clocked(source, fps)


def frame_rate(path: File) -> float | None:
    """The usual rate of a video's first frames, by their timestamps, or None if they have none."""
    with _opened(path) as source:
        first = next(source.frames)
        frames = clocked(source._replace(frames=chain([first], source.frames)), FPS)
        return usual_rate(frames) if first.stamp is not None or first.duration else None


def frame_shape(path: File, side: int | None = None) -> tuple[int, ...]:
    """The height and width of the first frame that `read_frames` would give."""
    with _opened(path, side) as source:
        return next(source.frames).pixels.shape


def _alike(frames: Iterator[Stamped]) -> Iterator[np.ndarray]:
    first = None
    for pixels, _, _ in frames:
        first = pixels if first is None else first
        if (pixels.shape, pixels.dtype) != (first.shape, first.dtype):
            kinds = (f"{f.shape[1]}×{f.shape[0]} {f.dtype}" for f in (first, pixels))
            hint = "" if pixels.shape == first.shape else "; side= brings them to one size"
            raise ValueError(f"its frames differ in size or depth: {' and '.join(kinds)}{hint}")
        yield pixels


@contextmanager
def _reading(path: File, side: int | None, colour: bool, **movie: Any) -> Iterator[OpenVideo]:
    """`_opened`, and a warning once the caller has all the frames that it wants."""
    with _opened(path, side, colour, **movie) as source, suppress(GeneratorExit):
        yield source
    if source.lost:
        warn(f"{path} is damaged: at least {len(source.lost):,} of its frames could not be decoded")


@contextmanager
def _opened(
    path: File, side: Any = None, colour: bool = False, **movie: Any
) -> Iterator[OpenVideo]:
    """Open `path` by its kind. Whatever goes wrong while it is open is told with its name."""
    from dtlib.video.movies import open_movie

    if not isinstance(path, str | os.PathLike):
        raise ValueError(f"expected the path of a video, not {type(path).__name__}")
    file = Path(path).expanduser()
    if not file.stat().st_size and not file.is_dir():
        raise ValueError(f"{path}: the file is empty")
    suffix = file.suffix.lower()
    opener = open_webp if suffix == ".webp" and is_animated(file) else _STACKS.get(suffix)
    try:
        if file.is_dir():
            yield _fitted(_folder(file, colour), side, colour)
        elif opener:
            with opener(file) as stack:
                yield _fitted(stack, side, colour)
        elif suffix in FOREIGN:
            raise ValueError(
                f"dtlib does not read {suffix} files; load the frames with that format's library, "
                "and pass the array of shape (frames, height, width), or save it with numpy.save"
            )
        else:
            with open_movie(file, side, colour, **movie) as source:
                yield source
    except Exception as error:  # each decoder has errors of its own, few of them ValueErrors
        if type(error) is ValueError:
            raise ValueError(f"{path}: {error}") from error
        cause = getattr(error, "strerror", None) or error
        raise ValueError(f"{path}: not a readable video ({cause})") from error


def _fitted(stack: OpenVideo, side: int | None, colour: bool) -> OpenVideo:
    """Stored frames, finite and in the colours and size asked for. Transparency is dropped."""

    def frames() -> Iterator[Stamped]:
        shape = None
        for pixels, stamp, duration in stack.frames:
            clip = as_clip(pixels[None], colour=True)
            if clip.ndim == 4 and not colour:
                grey = clip @ LUMA
                clip = (grey if clip.dtype.kind == "f" else grey.round()).astype(clip.dtype)
            if side is not None:
                shape = shape or scaled_shape(pixels.shape[0], pixels.shape[1], side)
                clip = resize(clip, shape)
            pixels = np.dstack([*clip] * 3) if colour and clip.ndim == 3 else clip[0]
            yield Stamped(pixels, stamp, duration)

    return stack._replace(frames=frames())


def _folder(folder: Path, colour: bool) -> OpenVideo:
    images = [path for path in entries(folder) if path.suffix.lower() in IMAGES]
    if not images:
        raise ValueError("the folder has no images to read as frames")
    return OpenVideo((_image(path, colour) for path in images), lambda _: len(images))


def _image(path: Path, colour: bool) -> Stamped:
    with _opened(path, None, colour) as source:
        frame, *others = islice(source.frames, 2)
        if others:
            raise ValueError("in a folder of frames, each file must be a single image")
        return Stamped(frame.pixels)
