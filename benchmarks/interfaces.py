"""What users call: two cores, long clips, estimators and commands."""

import contextlib
import io
import os
import shutil
import sys
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import dtlib
from benchmarks.timing import Row, Work, average, command, large_clip, once, scene_file, size
from dtlib import cli
from dtlib.datasets.sources import locate, table
from dtlib.model.features import describe
from dtlib.video.tiles import cut_tiles
from dtlib.video.windows import Format, sample

DTLIB = Path(sys.executable).with_name("dtlib")
SIGNATURES = [  # with a batch of a second or two
    (dtlib.walk_signature, dtlib.WalkSignature, 144),
    (dtlib.gumbel_signature, dtlib.GumbelSignature, 3600),
]
PATIENCE = 30  # seconds: ratios near 1 or 2 need many laps to rise above the noise


def each(function: Callable, clips: Sequence) -> Work:
    return lambda: [function(clip) for clip in clips]


@cache
def cubes(count: int) -> list[np.ndarray]:
    """Clips of DynTex++'s size. There are 175 different ones."""
    different = [cube.copy() for _, cube in cut_tiles(large_clip(), 50, 50)]
    return list(islice(cycle(different), count))


def half(function: Callable, count: int) -> None:
    """What each of two independent processes does. They share nothing, not even a queue."""
    each(function, cubes(count)[::2])()


def in_two_processes(pool: ProcessPoolExecutor, function: Callable, count: int) -> None:
    list(pool.map(half, [function] * 2, [count] * 2))


def scaling_rows() -> Iterator[Row]:
    for function, estimator, count in SIGNATURES:
        function(cubes(count)[0])  # compile
        yield from one_clip_rows(function, large_clip())
        with ProcessPoolExecutor(2) as pool:
            halves = partial(in_two_processes, pool, function, count)
            halves()  # a new process must first import and decode
            two, one, bare, apart = average(
                partial(estimator(n_jobs=2).transform, cubes(count)),
                partial(estimator().transform, cubes(count)),
                each(function, cubes(count)),
                halves,
                patience=PATIENCE,
            )
        name, many = estimator.__name__, f"{count:,} clips of 50×50×50"
        yield Row(f"{name}, two cores against one", many, two, one, 1.8)
        yield Row("the machine's limit: two processes against one", many, apart, bare)
        yield Row(f"{name} against the kernel", many, one, bare, 1.15, ceiling=True)
    dyntex = partial(dtlib.WalkSignature(n_jobs=2).transform, cubes(3600))
    yield Row("WalkSignature, two cores", "3,600 clips of 50×50×50", once(dyntex))


def one_clip_rows(function: Callable, clip: np.ndarray) -> Iterator[Row]:
    shared, whole, tenths = average(
        partial(function, clip, n_jobs=2),
        partial(function, clip),
        each(function, np.split(clip, 10)),
        patience=PATIENCE,
    )
    yield Row(f"{function.__name__}, two cores against one", size(clip), shared, whole, 1.8)
    tracemalloc.start()  # it sees NumPy's and numba's arrays alike
    function(clip)
    case = f"250 frames against 25; peak {tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB"
    tracemalloc.stop()
    yield Row(f"{function.__name__}, ten times the voxels", case, whole, tenths / 10, 11, True)


def described(files: list[Path], working: Format) -> None:
    """What predicting cannot avoid: decoding at the working size, and describing each window."""
    for file in files:
        for window in sample(file, working, None):
            describe(window.clip)


def in_process(*words: object) -> None:
    """A command less its start-up, which has rows of its own."""
    with contextlib.redirect_stdout(io.StringIO()):
        assert not cli.main(list(map(str, words)))


def command_rows() -> Iterator[Row]:
    files = sorted(locate("ucsd_traffic", table("ucsd_traffic")).glob("video/*.avi"))[:20]
    with TemporaryDirectory() as scratch:
        model, output = Path(scratch, "model.npz"), Path(scratch, "out.csv")
        for name in ("straw", "fountain"):
            Path(scratch, "videos", name).mkdir(parents=True)
            shutil.copy(scene_file(name), Path(scratch, "videos", name))
        command(DTLIB, "train", Path(scratch, "videos"), "-o", model)()

        def run(*words: object) -> None:
            in_process(*words, *files, "-o", output, "-j1", "--no-cache")

        def signatures() -> None:
            for clip in map(dtlib.read_video, files):
                dtlib.walk_signature(clip), dtlib.gumbel_signature(clip)

        times = average(partial(run, "features"), signatures, patience=PATIENCE)
        yield Row("dtlib features against decoding and kernels", "20 files", *times, 1.15, True)
        times = average(
            partial(run, "predict", model),
            partial(described, files, dtlib.load_model(model).model_.format),
            patience=PATIENCE,
        )
        yield Row("dtlib predict against decoding and kernels", "20 files", *times, 1.15, True)

        numpy, asking, predicting = average(
            command(sys.executable, "-c", "import numpy"),
            command(DTLIB, "--help"),
            command(DTLIB, "predict", model, files[0], "--no-cache"),
        )
        yield Row("dtlib --help against import numpy", "", asking, numpy, 3, True)
        yield Row("dtlib predict against import numpy", "53×240×320", predicting, numpy, 30, True)

        for name in ("walk_signature", "gumbel_signature"):
            first = f"import dtlib, numpy; dtlib.{name}(numpy.ones((16, 16, 16), 'uint8'))"
            cold = os.environ | {"NUMBA_CACHE_DIR": str(Path(scratch, name))}
            seconds = once(command(sys.executable, "-c", first, env=cold))
            yield Row(f"{name}, first use", "compiling, once per install", seconds)


def report_rows() -> Iterator[Row]:
    with TemporaryDirectory() as scratch:
        cold = {name: str(Path(scratch, name)) for name in ("DTLIB_CACHE", "NUMBA_CACHE_DIR")}
        report = command(DTLIB, "report", "-o", Path(scratch, "out"), env=os.environ | cold)
        yield Row(
            "dtlib report against 5 minutes",
            "nothing cached or compiled",
            once(report),
            300,
            1,
            True,
        )
        yield Row("dtlib report against 3 minutes", "second run", once(report), 180, 1, True)
