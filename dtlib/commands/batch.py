"""What the commands on videos share: their inputs, workers, outputs and lists of bad files."""

import csv
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from joblib import cpu_count, parallel_config

from dtlib.core.files import replacing, spreadsheet_text
from dtlib.core.parallel import Workers
from dtlib.datasets.class_folders import find_videos
from dtlib.datasets.listing import list_files
from dtlib.model import storage
from dtlib.model.trained import Model
from dtlib.video.formats import IMAGES, VIDEOS

LISTS = {".csv", ".tsv", ".txt"}
DEFAULT_JOBS = 3  # each holds a video's frames, so a big machine's cores would not bound memory


def expand(paths: Sequence[Path]) -> list[Path]:
    """Replace each list, and each folder that holds videos, by those videos."""
    videos = []
    for path in paths:
        listed = path.suffix.lower() in LISTS
        videos += list_files(path) if listed else path.is_dir() and find_videos(path) or [path]
    return videos


def model_and_videos(inputs: Sequence[Path]) -> tuple[Model, list[Path]]:
    """The model that the first input names, or else the built-in one, and the videos."""
    first, *rest = inputs
    video = first.is_dir() or first.suffix.lower() in VIDEOS | IMAGES | LISTS
    if rest and (storage.is_model(first) or not video):
        return storage.load(first), expand(rest)
    if misplaced := next(filter(storage.is_model, inputs), None):
        raise ValueError(f"{misplaced} is a model: name it first, and then the videos")
    return storage.load(), expand(inputs)


@contextmanager
def working(jobs: int | None, scheduler: str | None, cache: bool) -> Iterator[Workers]:
    """Yield workers that go on past bad files. After the block, list those and fail."""
    errors: list[Exception] = []
    with ExitStack() as stack:
        if scheduler:
            try:
                from distributed import Client
            except ModuleNotFoundError as error:
                raise ValueError("--scheduler needs Dask: install dtlib's dask extra") from error
            stack.enter_context(Client(scheduler, timeout=10))
            stack.enter_context(parallel_config(backend="dask"))
        cores = min(cpu_count(), DEFAULT_JOBS) if jobs is None else jobs
        try:
            yield Workers(cores, cache, errors.append)
        finally:
            for failure in errors:
                print(f"skipped: {failure}", file=sys.stderr)
    if errors:
        raise ValueError(f"{len(errors)} of the files could not be used")


def check_output(output: Path | None, inputs: Iterable[Path], suffix: str) -> None:
    """Refuse, before any long work, an output that cannot be written or would destroy data."""
    if output is None:
        return
    if output.is_dir():
        raise ValueError(f"{output} is a folder: name a {suffix} file")
    if output.exists():
        if any(path.exists() and path.samefile(output) for path in inputs):
            raise ValueError(f"{output} is also an input: choose another output")
        if output.suffix.lower() != suffix:  # as after `-o *.mp4`, with the name forgotten
            raise ValueError(f"{output} exists and is not a {suffix} file: choose another output")
    folder = next(parent for parent in output.resolve().parents if parent.exists())
    try:
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise OSError(f"{output} cannot be written: {error.strerror}") from error


def write_csv(
    header: Sequence[str], rows: Iterator[Sequence[Any]], output: Path | None, empty: bool = False
) -> None:
    """Stream rows to `output` or the screen. No rows leave an older output, unless `empty`."""
    if not (first := list(islice(rows, 1))) and not empty:
        return
    with ExitStack() as stack:
        file = sys.stdout
        if output:
            draft = stack.enter_context(replacing(output))
            file = stack.enter_context(draft.open("w", encoding="utf-8", errors="replace"))
        lines = (map(spreadsheet_text, row) for part in ([header, *first], rows) for row in part)
        csv.writer(file, lineterminator="\n").writerows(lines)
    if output:
        print(f"Saved {output}.")


def print_table(rows: Sequence[Sequence[Any]]) -> None:
    """Print rows in aligned columns."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
