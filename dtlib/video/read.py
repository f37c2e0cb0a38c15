"""Reading any supported file or folder of frames, whole or frame by frame."""

import os
from collections.abc import Generator, Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from dtlib.core.cache import warn
from dtlib.core.checks import as_clip, positive, whole_number
from dtlib.video.formats import ARRAYS, FOREIGN, IMAGES, TIFFS, entries, is_animated
from dtlib.video.geometry import resize, scaled_shape
from dtlib.video.stacks import read_tiff, read_webp
from dtlib.video.time import FPS, Frame, Stamped, clocked, usual_rate

MAX_BYTES = 2 << 30
LUMA = np.array([0.299, 0.587, 0.114])  # ITU-R BT.601, as FFmpeg weighs red, green and blue
File = str | os.PathLike[str]
_STACKS = ARRAYS | dict.fromkeys(TIFFS, read_tiff)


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
    from dtlib.video.movies import count_frames

    start = whole_number("start", start, 0)
    frames = None if frames is None else whole_number("frames", frames, 1)
    with closing(_read(path, side, colour)) as stream:
        if (first := next(islice(stream, start, None), None)) is None:
            raise ValueError(f"{path}: the video ends before frame {start}")
        pixels, most = first.pixels, MAX_BYTES // first.pixels.nbytes
        if frames is None or frames > most:
            total = first.total or count_frames(Path(path).expanduser(), start + most + 1)
            if total > start + most:
                raise ValueError(
                    f"{path}: more than {most:,} frames of {pixels.shape[1]}×{len(pixels)} pixels "
                    f"do not fit in {MAX_BYTES / 2**30:g} GiB; ask read_video for less with "
                    "start=, frames= or side=, or stream them with dtlib.video.read_frames"
                )
        wanted = _alike(path, islice(chain([first], stream), frames))
        return np.fromiter(wanted, np.dtype((pixels.dtype, pixels.shape)))


def read_frames(
    path: File, side: int | None = None, *, colour: bool = False
) -> Iterator[np.ndarray]:
    """Yield the frames of `read_video` one at a time, in memory that does not grow."""
    return _alike(path, _read(path, side, colour))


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
        Read a movie quickly and a little less finely, for pictures that are only looked at.
    """
    return clocked(_read(path, side, colour, near=near, rough=rough), positive("fps", fps))


def frame_rate(path: File) -> float | None:
    """The usual rate of a video's first frames, by their timestamps, or None if they have none."""
    first = next(stream := _read(path, quiet=True))
    timed = first.stamp is not None or first.duration
    return usual_rate(clocked(chain([first], stream), FPS)) if timed else None


def frame_shape(path: File, side: int | None = None) -> tuple[int, ...]:
    """The height and width of the first frame that `read_frames` would give."""
    return next(_read(path, side, quiet=True)).pixels.shape


def _alike(path: File, frames: Iterator[Stamped]) -> Iterator[np.ndarray]:
    first = None
    for pixels, *_ in frames:
        first = pixels if first is None else first
        if (pixels.shape, pixels.dtype) != (first.shape, first.dtype):
            kinds = " and ".join(f"{f.shape[1]}×{f.shape[0]} {f.dtype}" for f in (first, pixels))
            hint = "" if pixels.shape == first.shape else "; side= brings them to one size"
            raise ValueError(f"{path}: its frames differ in size or depth: {kinds}{hint}")
        yield pixels


def _read(
    path: File, side: int | None = None, colour: bool = False, quiet: bool = False, **movie: Any
) -> Generator[Stamped, None, None]:
    """Read `path` by its kind. Errors are told with its name, and so is damage, unless `quiet`."""
    from dtlib.video.movies import read_movie

    if not isinstance(path, str | os.PathLike):
        raise ValueError(f"expected the path of a video, not {type(path).__name__}")
    file = Path(path).expanduser()
    if not file.stat().st_size and not file.is_dir():
        raise ValueError(f"{path}: the file is empty")
    suffix, lost = file.suffix.lower(), list[Any]()
    reader = read_webp if suffix == ".webp" and is_animated(file) else _STACKS.get(suffix)
    try:
        if file.is_dir():
            yield from _fitted(_read_folder(file, colour), side, colour)
        elif reader:
            yield from _fitted(reader(file), side, colour)
        elif suffix in FOREIGN:
            raise ValueError(
                f"dtlib does not read {suffix} files; load the frames with that format's library, "
                "and pass the array of shape (frames, height, width), or save it with numpy.save"
            )
        else:
            yield from read_movie(file, side, colour, lost, **movie)
    except GeneratorExit:  # the caller has all the frames that it wants, but some may be missing
        pass
    except Exception as error:  # each decoder has errors of its own, few of them ValueErrors
        if type(error) is ValueError:
            raise ValueError(f"{path}: {error}") from error
        cause = getattr(error, "strerror", None) or error
        raise ValueError(f"{path}: not a readable video ({cause})") from error
    if lost and not quiet:
        warn(f"{path} is damaged: at least {len(lost):,} of its frames could not be decoded")


def _fitted(frames: Iterator[Stamped], side: int | None, colour: bool) -> Iterator[Stamped]:
    """Stored frames, finite and in the colours and size asked for. Transparency is dropped."""
    shape = None
    for frame in frames:
        clip = as_clip(frame.pixels[None], colour=True)
        if clip.ndim == 4 and not colour:
            grey = clip @ LUMA
            clip = (grey if clip.dtype.kind == "f" else grey.round()).astype(clip.dtype)
        if side is not None:
            shape = shape or scaled_shape(clip.shape[1], clip.shape[2], side)
            clip = resize(clip, shape)
        pixels = np.dstack([*clip] * 3) if colour and clip.ndim == 3 else clip[0]
        yield frame._replace(pixels=pixels)


def _read_folder(folder: Path, colour: bool) -> Iterator[Stamped]:
    images = [path for path in entries(folder) if path.suffix.lower() in IMAGES]
    if not images:
        raise ValueError("the folder has no images to read as frames")
    for path in images:
        frame, *others = islice(_read(path, None, colour, quiet=True), 2)
        if others:
            raise ValueError(f"{path}: in a folder of frames, each file must be a single image")
        yield Stamped(frame.pixels, total=len(images))
