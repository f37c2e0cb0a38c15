"""From labelled videos to a model, and to its verdicts on recordings that it never saw."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import column_or_1d

from dtlib.core.cache import record
from dtlib.core.checks import as_videos
from dtlib.core.parallel import Workers
from dtlib.datasets import recordings
from dtlib.datasets.duplicates import distinct, original_arrays
from dtlib.datasets.labels import as_classes, as_groups, check_classes, refuse_measurements
from dtlib.learn.protocols import grouped_folds
from dtlib.model.features import describe, liveliness
from dtlib.model.head import Head
from dtlib.model.scanner_training import MOST_VIDEOS, train_scanner
from dtlib.model.trained import Model, Verdict
from dtlib.video.windows import SMALLEST, Format, measure, sample, working_format

MOST_WINDOWS = 8000  # in all, which bounds the memory and time of fitting
COLUMNS = ["truth", *Verdict._fields, "recording", "new_recording"]


class FeatureClassifier(ClassifierMixin, BaseEstimator):
    """Fit a `Model` to videos that are described already, each by one row for each window."""

    def __init__(self, format: Format, network: str | None) -> None:
        self.format = format
        self.network = network

    def fit(self, X: np.ndarray, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from each video's features, label and recording."""
        self.classes_, codes = np.unique(y, return_inverse=True)
        check_classes(self.classes_.tolist(), "the training set")
        share = max(MOST_WINDOWS // len(X), 1)
        rows = [windows[:: -(-len(windows) // share)] for windows in map(_lively, X)]
        owners = np.repeat(range(len(rows)), [len(windows) for windows in rows])
        units = owners if groups is None else np.unique(groups, return_inverse=True)[1][owners]
        head = Head.fit(np.concatenate(rows), codes[owners], owners, units)
        self.model_ = Model(self.classes_, self.format, self.network, head, np.empty(0))
        return self

    def verdicts(self, X: np.ndarray, slow: ArrayLike = False) -> Verdict:
        """Return the verdicts on videos, given which of all their windows are too slow."""
        return self.model_.verdict(self.model_.evidence(X, slow))

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Return each video's likeliest label."""
        return self.verdicts(X).label


class Described:
    """Videos in the `working` format, or else in the one that suits them all.

    It has the `positions` of the readable ones, their `features` by window, and their `sketches`.
    """

    def __init__(
        self,
        videos: Any,
        network: str | None,
        workers: Workers,
        fps: float | None = None,
        working: Format | None = None,
    ) -> None:
        if network is not None:
            network = str(Path(network).resolve()) if Path(network).is_dir() else network
            describe(np.zeros([SMALLEST] * 3), network)  # fail now, rather than blame every video
        readable = list(range(len(videos := as_videos(videos))))
        if working is None:
            measures = _readable(workers.each(partial(measure, fps=fps), videos, "sizes"))
            readable, working = list(measures), working_format(list(measures.values()))
        task = partial(_described, working, network, fps)
        found = _readable(workers.each(task, [videos[position] for position in readable]))
        self.positions = np.array(readable)[list(found)]
        self.features = np.fromiter((each["features"] for each in found.values()), object)
        self.slow = np.fromiter((each["slow"] for each in found.values()), object)
        self.sketches = np.array([each["sketch"] for each in found.values()])
        self.classifier = FeatureClassifier(working, network)


class Examples(Described):
    """Labelled videos. Copies count once, and without `groups` the recordings are found."""

    def __init__(
        self,
        X: Any,
        y: ArrayLike,
        groups: ArrayLike | None,
        network: str | None,
        workers: Workers,
        fps: float | None,
    ) -> None:
        videos, labels, names = _labelled(X, y, groups)
        check_classes(labels.tolist(), "the training set")
        chosen = _balanced(labels, MOST_WINDOWS)
        super().__init__([videos[v] for v in chosen], network, workers, fps)
        positions, firsts = chosen[self.positions], original_arrays(self.features)
        kept = distinct(videos, positions, firsts, {"labels": labels.tolist()})
        self.positions, self.features = positions[kept], self.features[kept]
        self.labels, self.sketches = labels[self.positions], self.sketches[kept]
        self.slow = self.slow[kept]
        self.names = None if names is None else names[self.positions]
        self.groups = recordings.link(self.sketches) if self.names is None else self.names
        self.videos, self.workers, self.fps = videos, workers, fps

    def fit(self) -> Model:
        """Train on all the videos. The scanner reads some of them again."""
        model = self.classifier.fit(self.features, self.labels, self.groups).model_
        some = _balanced(self.labels, max(MOST_VIDEOS, len(model.classes)))
        codes = np.searchsorted(model.classes, self.labels[some])
        chosen, groups = [self.videos[v] for v in self.positions[some]], self.groups[some]
        scanner = train_scanner(chosen, codes, groups, model.format.rate, self.workers, self.fps)
        digests = recordings.digests(self.sketches, self.names)
        return replace(model, recordings=digests, scanner=scanner)

    def held_out(self) -> pd.DataFrame:
        """Each video's verdict by a model that never saw its recording, where there can be one.

        If that covers under half of the videos, the rest are held out as single clips.
        """
        table = self._tested(self.groups, True)
        if len(table) < len(self.labels) / 2:
            clips = self._tested(self.positions, False).drop(table.index, errors="ignore")
            table = pd.concat([table, clips]) if len(table) else clips
        return table.sort_index()

    def _tested(self, groups: np.ndarray, new: bool) -> pd.DataFrame:
        try:
            protocol = grouped_folds(self.labels, groups)
        except ValueError:
            return pd.DataFrame(columns=COLUMNS)
        fits = protocol.fits(self.classifier, self.features, groups)
        each = (m.verdicts(self.features[t], np.concatenate(self.slow[t])) for m, t in fits)
        verdicts = zip(*each, strict=True)
        tests = protocol.tests
        columns = self.labels[tests], *map(np.concatenate, verdicts), self.groups[tests], new
        return pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)), self.positions[tests])


def evaluate(
    model: Model, X: Any, y: ArrayLike, groups: Any, workers: Workers, fps: float | None
) -> pd.DataFrame:
    """What `Examples.held_out` gives, for a trained model on other labelled videos."""
    videos, labels, groups = _labelled(X, y, groups)
    found = _readable(workers.each(partial(_judged, model, fps), videos))
    positions, records = np.array(list(found)), np.array(list(found.values()))
    truth = as_classes(labels.tolist(), model.classes.tolist())
    kept = distinct(videos, positions, original_arrays(records), {"labels": truth})
    positions, records = positions[kept], records[kept]
    sketches, verdict = records["sketch"], model.verdict(records["evidence"])
    names = None if groups is None else groups[positions]
    units = recordings.link(sketches) if names is None else names
    seen = recordings.known(sketches, names, model.recordings)
    columns = pd.Series(truth)[positions], *verdict, units, ~np.isin(units, units[seen])
    return pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)), positions)


def _described(working: Format, network: str | None, fps: float | None, video: Any) -> np.ndarray:
    windows = sample(video, working, fps)
    features = [describe(window.clip, network) for window in windows]
    slow = [window.slow for window in windows]
    return record(features=features, slow=slow, sketch=recordings.sketch(windows))


def _judged(model: Model, fps: float | None, video: Any) -> np.ndarray:
    windows = sample(video, model.format, fps)  # as in training, so that a file matches itself
    return record(evidence=model.pooled(video, fps, windows), sketch=recordings.sketch(windows))


def _lively(windows: np.ndarray) -> np.ndarray:
    """A video's rows, without those that are blank beside the rest, such as a black opening."""
    weights = liveliness(windows)
    return windows[weights > weights.max() / 10]


def _balanced(labels: np.ndarray, most: int) -> np.ndarray:
    """All the videos or, if they are too many, a sample that spares rare classes."""
    shuffled = pd.Series(labels).sample(frac=1, random_state=0)
    return np.sort(shuffled.groupby(shuffled).cumcount().nsmallest(most).index)


def _readable(results: Iterable[tuple[int, np.ndarray]]) -> dict[int, np.ndarray]:
    if not (found := dict(results)):
        raise ValueError("there is no readable video")
    return found


def _labelled(
    X: Any, y: ArrayLike, groups: ArrayLike | None
) -> tuple[list[Any], np.ndarray, np.ndarray | None]:
    videos = as_videos(X)
    labels = _column("labels", y, len(videos))
    if labels.dtype.kind == "f":
        refuse_measurements(labels.tolist(), "y")
    if groups is None:
        return videos, labels, None
    return videos, labels, np.array(as_groups(_column("groups", groups, len(videos)).tolist()))


def _column(name: str, values: ArrayLike | None, count: int) -> np.ndarray:
    """One plain value per video: pandas holds text as objects, which a model file cannot."""
    cells = column_or_1d(np.asarray(values, object), warn=True).tolist()
    if len(cells) != count:
        raise ValueError(f"there are {count} videos, but {len(cells)} {name}")
    column = np.array(cells)
    if column.dtype == object or column.tolist() != cells or {np.inf, -np.inf} & {*cells}:
        raise ValueError(f"{name} must be all text or all numbers, with none missing")
    return column
