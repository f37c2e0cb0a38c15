"""`dtlib map`: a video in which each region is tinted by its class."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from dtlib.commands.batch import check_output, model_and_videos, print_table, working
from dtlib.model.regions import map_regions
from dtlib.model.trained import Verdict
from dtlib.plots.overlay import overlay
from dtlib.video.time import assumed_rate
from dtlib.video.write import check_container, pictures, write_video


def run(
    inputs: list[Path], output: Path, zoom: float | None, fps: float | None, **options: Any
) -> None:
    """Write the overlay, and print each class's share of the area."""
    model, (video, *others) = model_and_videos(inputs)
    if others:
        raise ValueError(f"a map is of one video, but there are {1 + len(others)}")
    check_output(output, [*inputs, video], check_container(output))
    with working(**options) as workers:
        spans, regions = map_regions(model, video, zoom, workers, fps)
    frames, rate = pictures(video, assumed_rate(fps, model.format.rate))
    verdicts = zip(spans, map(Verdict, *regions[:3]), strict=True)
    write_video(overlay(frames, verdicts, model.classes), rate, output)
    print(f"Saved {output}, mapped at zoom {regions.zoom:g}.")
    area: Any = Counter()
    for span, labels, unfamiliar in zip(spans, regions.label, regions.unfamiliar, strict=True):
        for label in np.where(unfamiliar, "(unfamiliar)", labels.astype(str)).flat:
            area[label] += span[3] - span[2]
    shares = [[label, f"{cells / area.total():.1%}"] for label, cells in area.most_common()]
    print_table([["label", "area"], *shares])
