"""Whole files: time against bare decoding, peak memory, training and benchmarking."""

import csv
import os
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import av
import numpy as np

import dtlib
from benchmarks.footage import enlarged, looped
from benchmarks.interfaces import DTLIB, described, in_process
from benchmarks.timing import Row, average, command, once, scene_file
from dtlib.video.read import frame_shape

SIDE = 128
MOST_MEGABYTES = 1000
# A small process stands between, since a child's peak starts at that of its parent.
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
kilobytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(kilobytes / 1024 if sys.platform == "darwin" else kilobytes)
"""


def decoded(path: Path) -> Iterator[av.VideoFrame]:
    with av.open(path) as movie:
        movie.streams.video[0].codec_context.thread_type = "AUTO"
        yield from movie.decode(video=0)


def decode(path: Path) -> int:
    """The baseline: decoding on every core, and nothing else."""
    return sum(1 for _ in decoded(path))


def plain_loop(path: Path) -> np.ndarray:
    """What a user of PyAV would write in place of `read_video(side=SIDE)`."""
    small = (f.reformat(round(SIDE * f.width / f.height), SIDE, "gray") for f in decoded(path))
    return np.array([frame.to_ndarray() for frame in small])


def footage(video: Path | None, folder: Path) -> tuple[Path, str]:
    """The user's file or else an enlarged one, and what to call it."""
    if video:
        return video, f"a real {min(frame_shape(video))}p file"
    return enlarged(folder / "1080p.mp4", 1080, 400), "1080p, enlarged from 720p"


def peak(what: str, case: str, *words: object) -> Row:
    with TemporaryDirectory() as cache, patch.dict(os.environ, DTLIB_CACHE=cache):
        run = command(sys.executable, "-c", PEAK, DTLIB, *what.split(), *words)
        megabytes = float(run().stdout) * 1024 / 1e6
    return Row(f"dtlib {what}, peak memory", case, megabytes, MOST_MEGABYTES, 1, True, "MB")


def file_rows(video: Path | None) -> Iterator[Row]:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        video, name = footage(video, folder)
        yield from stream_rows(video, name, folder)
        yield from sample_rows(video, name, folder)

        short = enlarged(folder / "4k.mp4", 2160, 16)
        longer, case = looped(short, folder / "longer.mp4", 3), "4K, enlarged from 720p"
        yield peak("predict --timeline", f"{case}, three at once", *[longer] * 3, "-j3")
        yield peak("map", case, longer, "-o", folder / "map.mp4")
        yield peak("detect", case, longer)
        yield peak("features", case, short)
        takes = [(looped(short, folder / f"take{n}.mp4", n), n % 2) for n in (2, 3, 4)]
        videos, model = listed(folder, takes), folder / "model.npz"
        yield peak("train", f"{case}, three at once", videos, "-o", model, "-j3")


def stream_rows(video: Path, name: str, folder: Path) -> Iterator[Row]:
    smaller = {"grass-head": "720p", "open-sea": "360p"}
    cases = {video: name} | {scene_file(n): f"{n}, {height}" for n, height in smaller.items()}
    for path, case in cases.items():
        ours = partial(dtlib.read_video, path, side=SIDE)
        times = average(ours, partial(plain_loop, path))
        yield Row("read_video(side=128) against a PyAV loop", case, *times, 1)

    model, case = dtlib.load_model().set_params(n_jobs=-1), f"{name}, {decode(video)} frames"
    draw = partial(in_process, "map", "--no-cache", "-o", folder / "map.mp4")
    works = {
        "timeline": (model.timeline, 0.5),
        "map": (model.map, 0.2),
        "dtlib map, which also writes a video,": (draw, 0.2),
        "detect (events)": (model.events, 0.2),
        "dtlib detect --boxes": (partial(in_process, "detect", "--boxes", folder / "b.mp4"), None),
    }
    for what, (work, goal) in works.items():
        work(scene_file("straw"))  # compile
        times = average(partial(work, video), partial(decode, video))
        yield Row(f"{what} against decoding", case, *times, goal)


def sample_rows(video: Path, name: str, folder: Path) -> Iterator[Row]:
    hour, minute = (looped(video, folder / f"{n}.mp4", n) for n in (3600, 60))

    def predict(path: Path) -> None:
        """With an empty cache, whose key takes a pass over the file."""
        with TemporaryDirectory() as cache, patch.dict(os.environ, DTLIB_CACHE=cache):
            in_process("predict", path)

    times = average(partial(predict, hour), partial(predict, minute))
    yield Row("dtlib predict, an hour against a minute", f"{name}, looped", *times, 3, True)
    yield peak("predict", f"an hour of {name}", hour)
    videos = listed(folder, [(hour, "long"), (minute, "long"), (scene_file("straw"), "short")])
    yield peak("train", f"an hour of {name}, and two others", videos, "-o", folder / "model.npz")


def hour_rows(video: Path | None) -> Iterator[Row]:
    with TemporaryDirectory() as scratch:
        video, name = footage(video, Path(scratch))
        hour = looped(video, Path(scratch, "hour.mp4"), 3600)
        for what in ("predict --timeline", "detect", "features --side 128"):
            yield peak(what, f"an hour of {name}", hour)
        yield peak("map", f"an hour of {name}", hour, "-o", Path(scratch, "map.mp4"))


def listed(folder: Path, rows: list[tuple]) -> Path:
    with (path := folder / "videos.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("file", "label"), *rows])
    return path


def learning_rows() -> Iterator[Row]:
    wild, working = dtlib.datasets.load("wild"), dtlib.load_model().model_.format
    described(wild.files[:1], working)  # compile
    with TemporaryDirectory() as scratch:
        videos = listed(Path(scratch), list(zip(wild.files, wild.labels, strict=True)))
        train = partial(in_process, "train", videos, "-o", Path(scratch, "model.npz"), "--no-cache")
        times = once(train), once(partial(described, wild.files, working))
        what = "dtlib train, with its test, against describing on one core"
        yield Row(what, f"wild, {len(wild.files)} files", *times, ceiling=True)

        mine = {"mine": lambda clip: clip.std(axis=0).mean()}
        run = partial(dtlib.benchmark, mine, dtlib.datasets.load("ucsd_traffic"))
        with patch.dict(os.environ, DTLIB_CACHE=scratch):
            for case in ("nothing cached", "second run"):
                yield Row("dtlib.benchmark, with its rivals", f"UCSD Traffic, {case}", once(run))
