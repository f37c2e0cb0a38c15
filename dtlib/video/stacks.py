"""Frames that are stored as arrays: multi-page TIFF, NumPy and MATLAB files."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from dtlib.core.files import READING_NPY
from dtlib.video.source import Source

BLOCK_VALUES = 1 << 22  # read at a time
CHANNELS = (1, 3, 4)
LUMA = (0.299, 0.587, 0.114)  # ITU-R BT.601, as FFmpeg weighs red, green and blue


@contextmanager
def open_npy(path: Path) -> Iterator[Source]:
    """Open an array that has time first."""
    from numpy.lib.format import open_memmap

    def mapped() -> np.ndarray:
        with READING_NPY:
            return open_memmap(path, "r")

    try:
        shape = mapped().shape
    except ValueError as error:
        raise ValueError(f"not a readable video: truncated, or not an array ({error})") from error
    # A new map for each block, so that the pages already read leave memory.
    yield _blocks(shape, lambda times: np.array(mapped()[times]))


@contextmanager
def open_mat(path: Path) -> Iterator[Source]:
    """Open the one array of three or more dimensions in a MATLAB file, which has time last."""
    import h5py
    from scipy.io import loadmat, whosmat

    if h5py.is_hdf5(path):  # version 7.3, which stores the axes in reverse
        with h5py.File(path) as file:
            stored = file[_only([name for name in file if getattr(file[name], "ndim", 0) > 2])]
            yield _time_last(stored.shape[::-1], lambda times: stored[times].T)
    else:
        name = _only([name for name, shape, _ in whosmat(path) if len(shape) > 2])
        array = loadmat(path, variable_names=[name], mat_dtype=True)[name]
        yield _time_last(array.shape, lambda times: array[..., times])


@contextmanager
def open_tiff(path: Path) -> Iterator[Source]:
    """Open a TIFF whose pages are frames."""
    import tifffile

    with tifffile.TiffFile(path) as tiff:
        count = len(tiff.pages)  # tifffile only logs a broken chain of pages
        tiff.filehandle.seek(tiff.pages.next_page_offset or 0)
        if tiff.filehandle.read(tiff.tiff.offsetsize) != bytes(tiff.tiff.offsetsize):
            raise ValueError("the file is truncated: its last page points to another")
        series = tiff.series[0]
        if not series.is_truncated and count < (tiff.imagej_metadata or {}).get("images", 0):
            raise ValueError("the file is truncated: it has fewer pages than its header says")
        stacked = [
            n for n, axis in zip(series.shape, series.axes, strict=True) if axis not in "YXS"
        ]
        if sum(n > 1 for n in stacked) > 1:
            raise ValueError(
                f"the axes {series.axes} of shape {series.shape} are ambiguous; "
                "save one channel and one slice over time"
            )
        if series.is_truncated:  # ImageJ lists only the first page of a stack above 4 GB
            yield _blocks(
                series.shape, lambda times: np.array(tifffile.memmap(path, mode="r")[times])
            )
        else:
            pages = (tiff.pages.get(index).aspage() for index in range(count))
            yield Source((_page(page) for page in pages if not page.is_reduced), lambda _: count)


def _page(page: Any) -> np.ndarray:
    pixels = page.asarray()
    if page.photometric.name == "PALETTE":
        colours = page.colormap.T >> (8 if page.colormap.max() > 255 else 0)
        return _grey(colours.astype(np.uint8)[None])[0][pixels]
    if page.photometric.name not in ("MINISBLACK", "MINISWHITE", "RGB", "YCBCR"):
        raise ValueError(f"its colours are {page.photometric.name}; save it as grey or RGB")
    if pixels.dtype.kind in "bu" and page.bitspersample not in (8, 16, 32, 64):
        full = np.iinfo(np.uint8 if page.bitspersample < 8 else np.uint16)
        pixels = np.rint(pixels * (full.max / (2**page.bitspersample - 1))).astype(full.dtype)
    grey = _grey(np.moveaxis(pixels, 0, -1) if page.axes[0] == "S" else pixels)
    return ~grey if page.photometric.name == "MINISWHITE" else grey


def _only(names: list[str]) -> str:
    if len(names) != 1:
        found = f"several: {', '.join(names)}" if names else "none"
        raise ValueError(
            f"expected one variable of shape (height, width, frames), but found {found}"
        )
    return names[0]


def _time_last(shape: tuple[int, ...], read: Callable[[slice], np.ndarray]) -> Source:
    if shape[2:] == (3,):
        raise ValueError(f"the shape {shape} is ambiguous: three frames, or one colour image")
    return _blocks((shape[-1], *shape[:-1]), lambda times: np.moveaxis(read(times), -1, 0))


def _blocks(shape: tuple[int, ...], read: Callable[[slice], np.ndarray]) -> Source:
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
    frames = (frame for t in range(0, shape[0], step) for frame in read(slice(t, t + step)))
    if len(shape) == 4:
        frames = (_grey(np.moveaxis(frame, 0 if colours == [1] else -1, -1)) for frame in frames)
    return Source(frames, lambda _: shape[0])


def _grey(frame: np.ndarray) -> np.ndarray:
    """One frame with any colours last, as grey of the same type. Transparency is dropped."""
    if frame.ndim == 2 or frame.shape[2] < 3:
        return frame if frame.ndim == 2 else frame[..., 0]
    grey = frame[..., :3] @ LUMA
    return (grey if frame.dtype.kind == "f" else grey.round()).astype(frame.dtype)
