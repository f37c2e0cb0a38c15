"""`dtlib detect`: when and where the classes appear."""

from pathlib import Path

import numpy as np

from dtlib.commands.batch import check_output, model_and_videos, working, write_csv
from dtlib.core.parallel import located
from dtlib.model.detection import Event, find_events, wanted
from dtlib.video.read import frame_shape
from dtlib.video.time import assumed_rate
from dtlib.video.write import check_container, pictures, write_video

LINE = "{1}  {2:.2f} to {3:.2f} s  box {6}x{7} at ({4}, {5})  probability {8:.2f}  {0}"


def run(
    inputs: list[Path],
    output: Path | None,
    label: str | None,
    boxes: Path | None,
    fps: float | None,
    jobs: int | None,
) -> None:
    """Print each event as it ends. Then write the table and the video, if they are asked for."""
    model, videos = model_and_videos(inputs)
    codes = wanted(model, label)
    check_output(output, [*inputs, *videos], ".csv")
    if boxes:
        check_output(boxes, [*inputs, *videos], check_container(boxes))
        if len(videos) > 1:
            raise ValueError(f"--boxes draws on one video, but there are {len(videos)}")
    names = {located(video): str(video) for video in videos}

    def search(video: Path) -> list[Event]:
        events = []
        for event in find_events(model, video, codes, fps):
            events.append(event._replace(file=names[video]))
            _say(LINE.format(*events[-1]))
        if not events:
            _say(f"No {'events' if label is None else label} in {names[video]}.")
        return sorted(events, key=lambda event: event.start_seconds)

    with working(jobs if len(videos) > 1 else 1, None, False) as workers:
        if results := workers.map(search, videos):
            found = [event for events in results for event in events]
            if output:
                rows = ([*e[:2], *np.round(e[2:4], 3), *e[4:8], f"{e[8]:.3f}"] for e in found)
                write_csv(Event._fields, rows, output, empty=True)
            if boxes:
                from dtlib.plots.overlay import outline

                frames, rate = pictures(
                    videos[0], assumed_rate(fps, model.format.rate), colour=True
                )
                write_video(outline(frames, found, frame_shape(videos[0])), rate, boxes)
                print(f"Saved {boxes}.")


def _say(line: str) -> None:
    try:
        print(line + "\n", end="", flush=True)  # in one piece, since videos share the screen
    except BrokenPipeError:  # the reader has seen enough, which is no fault of this video
        raise SystemExit(141) from None
