"""`dtlib predict`: a label for each video, or for every span of it."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from dtlib.commands.batch import check_output, model_and_videos, print_table, working, write_csv
from dtlib.model.trained import Model, Verdict

SPAN = ["start_frame", "stop_frame", "start_seconds", "stop_seconds"]
RUNNERS_UP = ["second", "second_probability", "third", "third_probability"]


def run(
    inputs: list[Path], output: Path | None, timeline: bool, fps: float | None, **options: Any
) -> None:
    """Print a table, or write a CSV. Among many classes, it gives the likeliest three."""
    model, videos = model_and_videos(inputs)
    check_output(output, [*inputs, *videos], ".csv")
    runners_up = RUNNERS_UP * (len(model.classes) > 3)
    header = ["file", *SPAN * timeline, *Verdict._fields, *runners_up]
    task = partial(model.followed if timeline else model.pooled, fps=fps)
    with working(**options) as workers:
        rows = (
            [str(videos[index]), *span, *_cells(model, evidence, len(runners_up) // 2)]
            for index, result in workers.each(task, videos)
            for span, evidence in (_spans(result) if timeline else [((), result)])
        )
        if output:
            write_csv(header, rows, output)
        elif table := list(rows):
            print_table([header, *table])


def _spans(followed: np.ndarray) -> Iterator[tuple[tuple, np.ndarray]]:
    for (start, stop, *seconds), evidence in zip(*followed.item(), strict=True):
        yield (start, stop, *map("{:.2f}".format, seconds)), evidence


def _cells(model: Model, evidence: np.ndarray, runners_up: int) -> Iterator[Any]:
    verdict, chances = model.verdict(evidence), model.probabilities(evidence)
    yield from (verdict.label.item(), f"{verdict.probability:.3f}", bool(verdict.unfamiliar))
    for code in np.argsort(-chances, kind="stable")[1 : 1 + runners_up]:
        yield from (model.classes[code].item(), f"{chances[code]:.3f}")
