"""`dtlib train`: fit and save a model, and say how it does on recordings that it did not see."""

from pathlib import Path
from typing import Any

from dtlib.commands.batch import check_output, working
from dtlib.commands.evaluate import print_accuracy
from dtlib.datasets import list_videos
from dtlib.model import storage
from dtlib.model.training import Examples
from dtlib.rivals.network import DEFAULT_NETWORK


def run(
    source: Path, output: Path, groups: str | None, network: Any, fps: float | None, **options: Any
) -> None:
    """Train on every readable video of a folder or CSV."""
    paths, labels, names, column = list_videos(source, groups)
    check_output(output, [source, *paths], ".npz")
    name = DEFAULT_NETWORK if network is ... else network  # --network was given no name
    with working(**options) as workers:
        examples = Examples(paths, labels, names, name, workers, fps)
        model = examples.fit()
        storage.save(model, output)
        count, (side, rate) = len(examples.labels), model.format
        print(f"Saved {output}: {len(model.classes)} classes, learnt from {count} videos.")
        print(f"It works at {side} pixels" + (f" and {rate:g} frames a second." if rate else "."))
        if spare := len(paths) - count:
            print(f"Left out as unreadable, as copies, or as more than it needs: {spare}.")
        recordings = len(set(examples.groups))
        how = f"by the column {column!r}" if column else "judging by their pictures"
        print(f"The videos come from {recordings} recording{'s' * (recordings > 1)}, {how}.\n")

        table = examples.held_out()
        new = table[table.new_recording.astype(bool)]
        print_accuracy(new, "new recordings")
        if untested := sorted(set(examples.labels.tolist()) - set(new.truth)):
            what = ", ".join(untested) if len(new) else "any class"
            print(f"New cameras or recordings cannot be judged for {what}.")
            print("That takes two recordings of a class, and another class to learn from.")
        cameras = "the same camera" if recordings == 1 else "the same cameras"
        known = table.drop(new.index)
        print_accuracy(known.assign(recording=known.index), f"new clips from {cameras}")
