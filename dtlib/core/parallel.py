"""Parallel work: `Workers` go through many videos, and `map_threads` shares the parts of one."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from dtlib.core.cache import remember
from dtlib.core.checks import whole_number

BATCH_VOXELS = 1 << 20  # small clips travel together, so that dispatch and caching cost little

Task = Callable[[Any], Any]  # of a clip, or a file's absolute path. Only an array can be cached


@dataclass(frozen=True)
class Workers:
    """How to go through videos: on joblib's threads, or wherever `joblib.parallel_config` says."""

    n_jobs: int | None = None  # how many videos to work on at once; -1 uses every core
    cache: bool = False  # keep the results on disk, where `remember` can tell that they hold
    # It is handed the error of each bad file, which is then left out. Without it, that is raised.
    on_error: Callable[[Exception], object] | None = None

    def map(self, task: Task, videos: Sequence[Any], label: str = "videos") -> list[Any]:
        """The result for each clip or path that is not left out."""
        return [result for _, result in self.each(task, videos, label)]

    def each(
        self, task: Task, videos: Sequence[Any], label: str = "videos"
    ) -> Iterator[tuple[int, np.ndarray]]:
        """Yield the index and the result of each clip or path, in order, as they are ready."""
        videos = list(map(located, videos))
        batches = list(_batches(videos, self.cache))
        outcomes = _dispatch(partial(_attempt, task, self.cache), batches, self.n_jobs)
        with progress(label, total=len(videos)) as bar:
            for (start, batch), (results, error) in zip(batches, outcomes, strict=True):
                bar.update(len(batch))
                if error and self.on_error and isinstance(batch[0], Path):
                    self.on_error(error)
                elif error:
                    raise error
                yield from enumerate(results, start)


def located(video: Any) -> Any:
    """A video as a task gets it: a clip, or an absolute `Path`."""
    return Path(video).expanduser().absolute() if isinstance(video, str | os.PathLike) else video


def name_of(video: Any, index: int) -> str:
    """How an error names a video: by its path, or else by its place in the list."""
    return str(video) if isinstance(video, str | os.PathLike) else f"clip {index}"


def progress(label: str, items: Iterable[Any] | None = None, **options: Any) -> Any:
    """A progress bar for long work. It shows on a terminal or in Jupyter, never in a log."""
    from tqdm.auto import tqdm

    hidden = True if os.environ.get("TQDM_DISABLE") else None  # the notebook bar does not read it
    return tqdm(items, label, delay=2, leave=False, disable=hidden, **options)


def thread_count(n_jobs: int | None, most: int) -> int:
    """How many threads `n_jobs` asks for, up to the `most` that the work can repay."""
    if n_jobs is None:
        return 1
    from joblib import cpu_count

    if whole_number("n_jobs", n_jobs, -1024) == 0:
        raise ValueError("n_jobs cannot be 0: give a number of threads, or -1 for every core")
    return max(1, min(int(n_jobs) if n_jobs > 0 else cpu_count() + 1 + int(n_jobs), most))


def map_threads(threads: int, function: Callable, items: Sequence) -> list:
    """`list(map(function, items))` on some threads. The caller is one, and takes the first item.

    joblib polls every 10 ms, which would show on a clip that takes 50.
    """
    results: list[Any] = [None] * len(items)
    waiting = deque([*enumerate(items), *[None] * threads])  # a None ends each thread's work

    def work(job: tuple | None) -> None:
        try:
            while job:
                results[job[0]] = function(job[1])
                job = waiting.popleft()
        except BaseException:  # after an error or Ctrl-C, nothing more starts
            waiting.extendleft([None] * threads)
            raise

    mine, *others = (waiting.popleft() for _ in range(threads))
    helpers = [_helpers(os.getpid()).submit(work, job) for job in others if job]
    work(mine)
    for helper in helpers:
        helper.result()
    return results


def map_behind(function: Callable, items: Iterable) -> Iterator:
    """`map(function, items)` on another thread, while the caller's makes the next item."""
    running: Any = None
    for item in items:
        done = [running.result()] if running else []
        running = _helpers(os.getpid()).submit(function, item)
        yield from done
    if running:
        yield running.result()


@cache
def _helpers(process: int) -> ThreadPoolExecutor:
    """Threads start only when needed, and then stay. A forked process must have its own."""
    return ThreadPoolExecutor(1024, "dtlib")


def _dispatch(function: Callable, jobs: list, n_jobs: int | None) -> Iterator[Any]:
    from joblib import Parallel, delayed, parallel

    # joblib would do the work here, not on a Dask cluster, if that has just one thread.
    if cluster := getattr(parallel.get_active_backend()[0], "client", None):
        return (future.result() for future in cluster.map(function, jobs, pure=False))
    return Parallel(n_jobs, prefer="threads", return_as="generator")(map(delayed(function), jobs))


def _batches(videos: list, cache: bool) -> Iterator[tuple[int, list]]:
    # Long jobs send more at once, and less towards their end, so that workers finish together.
    # A cached batch must not depend on what else is in the job. A file travels alone.
    left = 0 if cache else sum(getattr(video, "size", 0) for video in videos)
    start, voxels = 0, 0
    for stop, video in enumerate(videos, 1):
        full = min(max(left // 16, BATCH_VOXELS), 8 * BATCH_VOXELS)
        voxels += getattr(video, "size", full)
        if voxels >= full or stop == len(videos) or isinstance(videos[stop], Path):
            yield start, videos[start:stop]
            start, voxels, left = stop, 0, left - voxels


def _attempt(task: Task, cache: bool, job: tuple[int, list]) -> tuple[Sequence, Exception | None]:
    """A batch's results, or its error: one that is raised would end all of joblib's work."""
    start, batch = job

    def compute() -> list[np.ndarray]:
        return [_named(task, video, index) for index, video in enumerate(batch, start)]

    try:
        return remember((task, batch), compute) if cache else compute(), None
    except (ValueError, OSError) as error:
        return [], error.with_traceback(None)  # a traceback would keep the frames in memory


def _named(task: Task, video: Any, index: int) -> np.ndarray:
    try:
        return task(video)
    except ValueError as error:
        if isinstance(video, Path) and video.name in str(error):
            raise
        raise ValueError(f"{name_of(video, index)}: {error}") from error
