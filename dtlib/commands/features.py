"""`dtlib features`: both papers' signatures of each video, as CSV."""

from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from dtlib.commands.batch import check_output, expand, working, write_csv
from dtlib.core.checks import whole_number
from dtlib.video import read_frames
from dtlib.video.tiles import runs
from dtlib.walks.signature import walk_names, walk_signature
from dtlib.wavelets.signature import gumbel_names, gumbel_signature

PIECE_BYTES = 1 << 25  # a longer video is described in pieces
FEWEST_FRAMES = 8


def run(inputs: list[Path], output: Path | None, side: int | None, **options: Any) -> None:
    """Write one row for each readable video."""
    side = None if side is None else whole_number("--side", side, 8, 4096)
    videos = expand(inputs)
    check_output(output, [*inputs, *videos], ".csv")
    with working(**options) as workers:
        threads = None
        if options["jobs"] is None and not options["scheduler"]:
            # The cores share one video's walks, since three videos in 4K would take 1.5 GB.
            threads, workers = workers.n_jobs, replace(workers, n_jobs=1)
        results = workers.each(partial(_signatures, side, n_jobs=threads), videos)
        rows = ([str(videos[index]), *row.tolist()] for index, row in results)
        write_csv(["file", *walk_names().flat, *gumbel_names()], rows, output)


def _signatures(side: int | None, video: Path, n_jobs: int | None) -> np.ndarray:
    """The signatures of a video, or their mean over its pieces, weighted by length."""
    frames = map(np.copy, read_frames(video, side))  # a view would hold kilobytes of the decoder
    first = next(frames)
    length = max(PIECE_BYTES // first.nbytes // 8 * 8, FEWEST_FRAMES)
    mean = np.zeros(1)
    for start, stop, run in runs(chain([first], frames), length):
        clip = np.stack(run)
        row = np.r_[walk_signature(clip, n_jobs=n_jobs), gumbel_signature(clip).ravel()]
        del clip, run  # before the next piece is read
        mean = mean + (row - mean) * ((stop - start) / stop)
    return mean
