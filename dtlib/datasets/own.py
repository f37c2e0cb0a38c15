"""A user's videos, cut like scenes30 so that every notebook runs on them."""

import os
import warnings
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from dtlib.core.parallel import Workers
from dtlib.datasets.dataset import SCENE_SIDE, Dataset, tiled
from dtlib.datasets.duplicates import original_arrays, originals
from dtlib.datasets.labels import check_classes
from dtlib.datasets.listing import list_videos
from dtlib.datasets.recordings import find_recordings
from dtlib.video.tiles import RUN
from dtlib.video.time import too_slow, working_rate
from dtlib.video.windows import SMALLEST, measure, ticks

MAX_VIDEOS = 2000  # one run of each takes 1 GB
RUNS_IN_ALL = 500  # shared among the videos, at one to five each: 260 MB

_QUIETLY = Workers(cache=True, on_error=lambda _: None)  # a bad file is named once, as it is read


def own_videos(source: Path, tile: int, column: str | None) -> Dataset:
    """The central square of each video's first frames, at one rate, in tiles."""
    listing = list_videos(source, column)
    if (count := len(listing.paths)) > MAX_VIDEOS:
        raise ValueError(
            f"{source} has {count:,} videos, and a data set in memory at most {MAX_VIDEOS:,}; "
            "list some of them in a CSV file, or use `dtlib train`, which streams them"
        )
    rate = working_rate([rate for _, rate in _QUIETLY.map(measure, listing.paths, "Rates")])
    centre = partial(_centre, RUN * min(5, max(1, RUNS_IN_ALL // count)), rate)
    workers = Workers(cache=True, on_error=lambda e: warnings.warn(f"skipped: {e}", stacklevel=1))
    read = dict(workers.each(centre, listing.paths, "Reading"))
    videos, files = list(read.values()), [listing.paths[k] for k in read]
    labels = np.array(listing.labels)[list(read)]
    check_classes(labels.tolist(), source, f" ({len(read)} of {count} videos can be used)")

    name = Path(os.path.normpath(source.absolute())).name
    skipped = f" ({count - len(read)} more were skipped)" if len(read) < count else ""
    pace = f" at {rate:.4g} frames a second" if rate else ""
    caption = f"Data: {len(read)} videos from {name}{skipped}, in {tile}-pixel tiles{pace}."
    names = np.array([str(path).removeprefix(f"{source.parent}{os.sep}") for path in files])
    if listing.groups:
        groups, unit = np.array(listing.groups)[list(read)], listing.column
    else:
        groups, unit = names[originals(_recordings(files, videos))], "recording"
    if grouped := any(len(set(groups[labels == label])) > 1 for label in set(labels)):
        caption += f" They are held out by {unit}, of which there are {len(set(groups))}."
    else:
        groups = names[original_arrays(videos)]
        caption += f" No class has more than one {unit}, so no score here holds for a new {unit}."
    return tiled(Dataset(name, caption, videos, labels, groups, files=files, grouped=grouped), tile)


def _recordings(files: list[Path], videos: list[np.ndarray]) -> list[int]:
    """From the whole files, as in training, unless one fails beyond the frames that are used."""
    try:
        return list(find_recordings(files, Workers(cache=True)))
    except ValueError:
        return list(find_recordings(videos))


def _centre(frames: int, rate: float | None, path: Path) -> np.ndarray:
    squares = []
    for tick in islice(ticks(path, SCENE_SIDE, rate), frames):
        top, left = ((n - SCENE_SIDE) // 2 for n in tick.pixels.shape)
        square = tick.pixels[top : top + SCENE_SIDE, left : left + SCENE_SIDE].copy()
        squares.append(tick._replace(pixels=square))
    pace = f" at the set's {rate:.4g} frames a second" if rate else ""
    if len(squares) < SMALLEST:
        raise ValueError(f"{path} has {len(squares)} frames{pace}, and needs {SMALLEST}")
    if too_slow(squares):
        raise ValueError(f"{path} has too low a frame rate to be compared{pace}")
    return np.array([tick.pixels for tick in squares])
