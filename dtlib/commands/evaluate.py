"""`dtlib evaluate`: a trained model's accuracy on a separate labelled set."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dtlib.commands.batch import print_table, working
from dtlib.datasets import list_videos
from dtlib.datasets.labels import as_classes
from dtlib.learn.intervals import score_interval
from dtlib.learn.protocols import Score, official
from dtlib.model import storage
from dtlib.model.training import evaluate


def run(inputs: list[Path], groups: str | None, fps: float | None, **options: Any) -> None:
    """Print the accuracy on new recordings, and then name those that the model was trained on."""
    *model, source = inputs
    if len(model) > 1:
        raise ValueError(f"expected a model and one folder or list, not {len(inputs)} paths")
    trained, (paths, labels, names, _) = storage.load(*model), list_videos(source, groups)
    classes = trained.classes.tolist()  # a model from Python may have numbers
    if (strange := np.array([x not in classes for x in as_classes(labels, classes)])).all():
        wanted = ", ".join(map(str, classes))
        raise ValueError(f"{source} has none of the model's classes: {wanted}")
    with working(**options) as workers:
        table = evaluate(trained, paths, labels, names, workers, fps)
        table = table.astype({"truth": str, "label": str})
        others, table = (table[strange[table.index] == flag] for flag in (True, False))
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


def print_accuracy(table: pd.DataFrame, subject: str) -> None:
    """The accuracy on `subject`, its interval, and the confusion matrix; nothing for no rows."""
    if table.empty:
        return
    everything = official(table.truth.tolist(), [([], np.arange(len(table)))])
    score = Score(everything, np.array(table.label.tolist()))
    percent, low, high = score_interval(score, table.recording.tolist())
    print(
        f"Accuracy on {subject}: {percent:.1f}% ({score.hits.sum()} of {len(table)}; "
        f"95% interval {low:.1f}% to {high:.1f}%).\n"
        f"Always naming the commonest class would score "
        f"{table.truth.value_counts(normalize=True).max():.1%}.\n\n"
        "Confusion matrix (rows: true class; columns: predicted class, by number)"
    )
    names = sorted({*table.truth, *table.label})
    counts = pd.crosstab(table.truth, table.label).reindex(columns=names, fill_value=0)
    cells = counts.astype(str).reindex(names, fill_value="-")  # a class that was only predicted
    rows = [[number, name, *cells.loc[name]] for number, name in enumerate(names, 1)]
    print_table([["", "", *range(1, len(names) + 1)], *rows])
    print()
