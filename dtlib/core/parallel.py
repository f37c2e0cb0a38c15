"""One path for work over many clips or files: joblib's threads, processes or a Dask cluster."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from tqdm.auto import tqdm

from dtlib.core.cache import remember

BATCH_VOXELS = 1 << 20  # small clips travel together, so that dispatch and caching cost little


def spread(
    function: Callable[[Any], np.ndarray],
    items: Sequence[Any],
    n_jobs: int | None = None,
    cache: bool = False,
    label: str = "clips",
    keep_going: bool = False,
) -> Iterator[Any]:
    """Yield `function(item)` for each clip or path, in order, with a progress bar on long work.

    A path reaches `function` as an absolute `Path`, so workers read the files themselves.
    With `keep_going`, a bad file yields its ValueError or OSError instead of raising it.
    """
    items = [
        Path(item).expanduser().absolute() if isinstance(item, str | os.PathLike) else item
        for item in items
    ]
    batches = Parallel(n_jobs, prefer="threads", return_as="generator")(
        delayed(_run)(function, items[start:stop], start, cache, keep_going)
        for start, stop in _batches(items, cache)
    )
    quiet = bool(os.environ.get("TQDM_DISABLE"))  # tqdm's notebook bar does not read it itself
    with tqdm(total=len(items), desc=label, delay=2, leave=False, disable=quiet) as bar:
        for results in batches:
            bar.update(len(results))
            yield from results


def _batches(items: Sequence[Any], cache: bool) -> Iterator[tuple[int, int]]:
    # Long jobs send more at once, and less towards their end, so that workers finish together.
    # A cached batch must not depend on what else is in the job.
    left = 0 if cache else sum(getattr(item, "size", 0) for item in items)
    start, voxels = 0, 0
    for stop, item in enumerate(items, 1):
        full = min(max(left // 16, BATCH_VOXELS), 8 * BATCH_VOXELS)
        voxels += getattr(item, "size", full)
        if voxels >= full or stop == len(items) or isinstance(items[stop], Path):
            yield start, stop
            start, voxels, left = stop, 0, left - voxels


def _run(
    function: Callable[[Any], np.ndarray], batch: list, start: int, cache: bool, keep_going: bool
) -> Sequence[Any]:
    compute = partial(_apply, function, batch, start)
    try:
        return remember((function, batch), compute) if cache else compute()
    except (ValueError, OSError) as error:
        if keep_going and isinstance(batch[0], Path):
            return [error.with_traceback(None)]  # a traceback would keep the frames in memory
        raise


def _apply(function: Callable[[Any], np.ndarray], batch: list, start: int) -> list[np.ndarray]:
    results = []
    for index, item in enumerate(batch, start):
        try:
            results.append(function(item))
        except ValueError as error:
            if isinstance(item, Path) and item.name in str(error):
                raise
            name = item if isinstance(item, Path) else f"clip {index}"
            raise ValueError(f"{name}: {error}") from error
    return results
