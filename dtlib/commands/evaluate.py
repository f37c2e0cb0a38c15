"""`dtlib evaluate`: a trained model's accuracy on a separate labelled set."""

from pathlib import Path
from typing import Any

import numpy as np

from dtlib.commands.accuracy import print_accuracy
from dtlib.commands.batch import working
from dtlib.datasets import list_videos
from dtlib.datasets.csv_list import folded
from dtlib.model import storage
from dtlib.model.training import evaluate


def run(
    model: Path | None, source: Path, groups: str | None, fps: float | None, **options: Any
) -> None:
    """Print the accuracy on new recordings, and then name those that the model was trained on."""
    trained, (paths, labels, names, _) = storage.load(model), list_videos(source, groups)
    # A list's labels are text in any letter case, while a model from Python may have numbers.
    spellings = {folded(str(label)): str(label) for label in trained.classes}
    truth = np.array([spellings.get(folded(label), label) for label in labels])
    if (strange := ~np.isin(truth, list(spellings.values()))).all():
        raise ValueError(
            f"{source} has none of the model's classes: {', '.join(spellings.values())}"
        )
    with working(**options) as workers:
        table = evaluate(trained, paths, truth, names, workers, fps).astype({"label": str})
        others, table = (table[strange[table.index] == wanted] for wanted in (True, False))
        known = table[~table.new_recording]
        print_accuracy(table[table.new_recording], "new recordings")
        if not trained.recordings.size:
            print("This model's file does not say which recordings it was trained on.")
        if len(known):
            print("These videos share a recording with the training set, and are counted apart:")
            for index, recording in known.recording.items():
                print(f"  {paths[index]}" + (f" ({recording})" if names else ""))
            print_accuracy(known, "recordings that were also in training")
        if len(others):
            kinds = ", ".join(sorted(set(others.truth)))
            flagged = f"{others.unfamiliar.sum()} of their {len(others)} videos are flagged"
            print(f"The model does not know {kinds}: {flagged} as unfamiliar.")
