"""Frames that FFmpeg does not decode: TIFF, NumPy, MATLAB and animated WebP. Colours come last."""

from collections.abc import Callable, Iterator
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from dtlib.core.checks import CHANNELS
from dtlib.core.files import READING_NPY
from dtlib.video.time import Stamped

BLOCK_VALUES = 1 << 22  # read at a time
MOST_CHANNELS = 7  # that ImageJ overlays. More are frames, which tifffile calls channels by default


def read_npy(path: Path) -> Iterator[Stamped]:
    """The frames of an array that has time first."""

    def mapped() -> np.ndarray:
        with READING_NPY:
            return np.lib.format.open_memmap(path, "r")

    try:
        shape = mapped().shape
    except ValueError as error:
        raise ValueError(f"not a readable video: truncated, or not an array ({error})") from error
    # A new map for each block, so that the pages already read leave memory.
    yield from _blocks(shape, lambda times: np.array(mapped()[times]))


def read_mat(path: Path) -> Iterator[Stamped]:
    """The frames of a MATLAB file's one array of three or more axes, which has time last."""
    import h5py
    from scipy.io import loadmat, whosmat

    if h5py.is_hdf5(path):  # version 7.3, which stores the axes in reverse
        with h5py.File(path) as file:
            name = _only([name for name in file if getattr(file[name], "ndim", 0) > 2])
            yield from _transposed(file[name])
    else:
        name = _only([name for name, shape, _ in whosmat(path) if len(shape) > 2])
        yield from _transposed(loadmat(path, variable_names=[name], mat_dtype=True)[name].T)


def read_webp(path: Path) -> Iterator[Stamped]:
    """The frames of an animated WebP."""
    from PIL import Image, ImageSequence

    with Image.open(path) as image:
        for frame in ImageSequence.Iterator(image):
            pixels, total = np.array(frame.convert("RGB")), getattr(image, "n_frames", 1)
            yield Stamped(pixels, duration=frame.info["duration"] / 1000, total=total)


def read_tiff(path: Path) -> Iterator[Stamped]:
    """The frames of a TIFF whose pages, or the slices of whose one volume, are frames."""
    import tifffile

    with tifffile.TiffFile(path) as tiff:
        count = len(tiff.pages)  # tifffile only logs a broken chain of pages
        tiff.filehandle.seek(tiff.pages.next_page_offset or 0)
        if tiff.filehandle.read(tiff.tiff.offsetsize) != bytes(tiff.tiff.offsetsize):
            raise ValueError("the file is truncated: its last page points to another")
        series = tiff.series[0]
        if not series.is_truncated and count < (tiff.imagej_metadata or {}).get("images", 0):
            raise ValueError("the file is truncated: it has fewer pages than its header says")
        if all(page.aspage().is_reduced for page in tiff.pages):
            raise ValueError("not a readable video: its pages are only thumbnails")
        length = _one_video(tiff)
        if series.is_truncated:  # ImageJ lists only the first page of a stack above 4 GB
            yield from _blocks(series.shape, lambda t: np.array(tifffile.memmap(path, mode="r")[t]))
        else:
            for page in (tiff.pages.get(index).aspage() for index in range(count)):
                if not page.is_reduced:
                    yield from (Stamped(frame, total=length) for frame in _slices(page))


def _one_video(tiff: Any) -> int:
    """The number of frames in a TIFF, unless they belong to several channels or positions."""
    own = [s for s in tiff.series if s.keyframe.parent is tiff and not s.keyframe.is_reduced]
    advice = "save one channel, one slice and one position over time"
    length = 0
    for series in own or tiff.series[:1]:  # an OME series may begin in another file
        sizes = zip(series.axes, series.shape, strict=True)
        stacked = [(axis, n) for axis, n in sizes if axis not in "YXS" and n > 1]
        axis, n = stacked[0] if stacked else ("T", 1)
        if len(stacked) > 1 or not (axis in "TZIQ" or axis == "C" and n > MOST_CHANNELS):
            raise ValueError(f"its axes {series.axes} of {series.shape} are ambiguous; {advice}")
        # Frames that were appended one by one are a series each.
        if len(own) > 1 and (stacked or tiff.is_ome or series.shape != own[0].shape):
            raise ValueError(f"it holds {len(own)} series of images; {advice}")
        length += n
    return length


def _slices(page: Any) -> np.ndarray:
    """A page as it is shown: (slices, height, width, colours)."""
    stored = page.asarray(squeeze=False)  # colours are on the first axis or the last
    pixels = stored[0] if len(stored) == 1 else np.moveaxis(stored[..., 0], 0, -1)
    kind = page.photometric.name
    decoded = kind == "YCBCR" and "JPEG" in page.compression.name  # to RGB
    if kind == "PALETTE":
        colours = page.colormap.T >> (8 if page.colormap.max() > 255 else 0)
        pixels = colours.astype(np.uint8).take(pixels[..., 0], axis=0)
    elif kind not in ("MINISBLACK", "MINISWHITE", "RGB") and not decoded:
        raise ValueError(f"its colours are {kind}; save it as grey or RGB")
    elif kind.startswith("MINIS") and pixels.shape[-1] > 1 + any(page.extrasamples):
        raise ValueError(f"its {pixels.shape[-1]} channels are ambiguous; save one over time")
    elif pixels.dtype.kind in "bu" and page.bitspersample not in (8, 16, 32, 64):
        full = np.iinfo(np.uint8 if page.bitspersample < 8 else np.uint16)
        pixels = np.rint(pixels * (full.max / (2**page.bitspersample - 1))).astype(full.dtype)
    orientation = page.tags.valueof("Orientation", 1)
    pixels = pixels.swapaxes(1, 2) if orientation in (5, 6, 7, 8) else pixels
    rows, columns = (-1 if orientation in back else 1 for back in [(3, 4, 7, 8), (2, 3, 6, 7)])
    shown = pixels[:, ::rows, ::columns, : 1 if kind.startswith("MINIS") else 3]
    return ~shown if kind == "MINISWHITE" else shown


def _only(names: list[str]) -> str:
    if len(names) != 1:
        found = f"several: {', '.join(names)}" if names else "none"
        raise ValueError(f"expected one array of shape (height, width, frames), but found {found}")
    return names[0]


def _transposed(stored: Any) -> Iterator[Stamped]:
    """Frames of a MATLAB array whose axes are reversed: (frames, any colours, width, height)."""
    shape = stored.shape[::-1]
    if shape[2:] == (3,):
        raise ValueError(f"the shape {shape} is ambiguous: three frames, or one colour image")
    return _blocks((shape[-1], *shape[:-1]), lambda times: np.moveaxis(stored[times].T, -1, 0))


def _blocks(shape: tuple[int, ...], read: Callable[[slice], np.ndarray]) -> Iterator[Stamped]:
    """Frames of an array that has time first, and any colours on its second or last axis."""
    colours = [axis for axis in (1, -1) if len(shape) > 1 and shape[axis] in CHANNELS]
    if not (len(shape) == 3 and shape[-1] != 3 or len(shape) == 4 and len(colours) == 1):
        raise ValueError(
            f"the axes of an array of shape {shape} are ambiguous, or it is a single image; "
            "expected frames, height, width and perhaps colours"
        )
    if 0 in shape:
        raise ValueError(f"the array is empty: its shape is {shape}")
    step = 1 + BLOCK_VALUES // prod(shape[1:])
    for start in range(0, shape[0], step):
        for frame in read(slice(start, start + step)):
            pixels = np.moveaxis(frame, 0, -1) if len(shape) == 4 and colours == [1] else frame
            yield Stamped(pixels, total=shape[0])
