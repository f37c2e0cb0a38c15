"""From labelled videos to a model, and to its verdicts on recordings that it never saw."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin

from dtlib.core.cache import record
from dtlib.core.parallel import Workers
from dtlib.datasets import recordings
from dtlib.learn.protocols import grouped_folds
from dtlib.model.features import describe, liveliness
from dtlib.model.head import Head
from dtlib.model.scanner_training import MOST_VIDEOS, train_scanner
from dtlib.model.trained import Model, Verdict
from dtlib.video.windows import Format, measure, sample, working_format

MOST_WINDOWS = 8000  # in all, which bounds the memory and time of fitting
COLUMNS = ["truth", *Verdict._fields, "recording", "new_recording"]


class FeatureClassifier(ClassifierMixin, BaseEstimator):
    """Fit a `Model` to videos that are described already, each by one row for each window."""

    def __init__(self, format: Format, network: str | None) -> None:
        self.format = format
        self.network = network

    def fit(self, X: np.ndarray, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from each video's features, label and recording."""
        self.classes_, codes = np.unique(_two_classes(np.asarray(y)), return_inverse=True)
        share = max(MOST_WINDOWS // len(X), 1)
        rows = [windows[:: -(-len(windows) // share)] for windows in map(_lively, X)]
        owners = np.repeat(range(len(rows)), [len(windows) for windows in rows])
        units = owners if groups is None else np.unique(groups, return_inverse=True)[1][owners]
        head = Head.fit(np.concatenate(rows), codes[owners], owners, units)
        self.model_ = Model(self.classes_, self.format, self.network, head, np.empty(0))
        return self

    def judge(self, X: np.ndarray) -> Verdict:
        """Return the verdicts on videos."""
        pooled = [self.model_.evidence(windows, False).sum(axis=0) for windows in X]
        return self.model_.verdict(np.array(pooled))

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Return each video's likeliest label."""
        return self.judge(X).label


@dataclass(frozen=True)
class Described:
    """The `positions` of the readable videos, their `features` by window, and their `sketches`."""

    positions: np.ndarray
    features: np.ndarray
    sketches: np.ndarray
    classifier: FeatureClassifier


@dataclass(frozen=True)
class Examples(Described):
    """Described videos, each with its label and its recording."""

    labels: np.ndarray
    groups: np.ndarray
    named: bool  # whether the user gave the groups

    def fit(self, videos: Sequence[Any], workers: Workers, fps: float | None) -> Model:
        """Train on all the videos. They are those that were gathered, and some are read again."""
        model = self.classifier.fit(self.features, self.labels, self.groups).model_
        digests = recordings.digests(self.sketches, self.groups if self.named else None)
        some = _balanced(self.labels, max(MOST_VIDEOS, len(model.classes)))
        codes = np.searchsorted(model.classes, self.labels[some])
        chosen = [videos[v] for v in self.positions[some]]
        scanner = train_scanner(chosen, codes, self.groups[some], model.format.rate, workers, fps)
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
        verdicts = zip(*(model.judge(self.features[test]) for model, test in fits), strict=True)
        tests = protocol.tests
        columns = self.labels[tests], *map(np.concatenate, verdicts), self.groups[tests], new
        return pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)), self.positions[tests])


def describe_videos(
    videos: Sequence[Any],
    network: str | None,
    workers: Workers,
    fps: float | None = None,
    working: Format | None = None,
) -> Described:
    """Describe each video in the `working` format, or else in the one that suits them all."""
    if network is not None:
        network = str(Path(network).resolve()) if Path(network).is_dir() else network
        describe(np.zeros((16, 16, 16)), network)  # fail now, rather than blame every video
    readable = list(range(len(videos)))
    if working is None:
        measures = dict(workers.each(partial(measure, fps=fps), videos, "sizes"))
        if not measures:
            raise ValueError("there is no readable video")
        readable, working = list(measures), working_format(list(measures.values()))
    task = partial(_described, working, network, fps)
    records = dict(workers.each(task, [videos[position] for position in readable]))
    return Described(
        np.array(readable)[list(records)],
        np.fromiter((each["features"] for each in records.values()), object),
        np.array([each["sketch"] for each in records.values()], recordings.SKETCH),
        FeatureClassifier(working, network),
    )


def gather(
    videos: Sequence[Any],
    labels: np.ndarray,
    groups: np.ndarray | None,
    network: str | None,
    workers: Workers,
    fps: float | None = None,
) -> Examples:
    """Describe labelled videos. Copies count once; without `groups`, the recordings are found."""
    chosen = _balanced(_two_classes(labels), MOST_WINDOWS)
    found = describe_videos([videos[v] for v in chosen], network, workers, fps)
    positions = chosen[found.positions]
    firsts: dict[bytes, int] = {}
    for index, position in enumerate(positions):
        first = positions[firsts.setdefault(hashlib.sha256(found.features[index]).digest(), index)]
        if labels[first] != labels[position]:
            one, other = (
                f"{f'clip {v}' if np.ndim(videos[v]) else videos[v]} ({labels[v].item()!r})"
                for v in (first, position)
            )
            raise ValueError(f"one video has two labels: {one} and {other}")
    kept = list(firsts.values())
    positions, sketches = positions[kept], found.sketches[kept]
    units = recordings.link(sketches) if groups is None else groups[positions]
    features, named = found.features[kept], groups is not None
    return Examples(
        positions, features, sketches, found.classifier, labels[positions], units, named
    )


def evaluate(
    model: Model,
    videos: Sequence[Any],
    labels: np.ndarray,
    groups: np.ndarray | None,
    workers: Workers,
    fps: float | None = None,
) -> pd.DataFrame:
    """What `Examples.held_out` gives, for a trained model on other labelled videos."""
    found = dict(workers.each(partial(_judged, model, fps), videos))
    if not found:
        raise ValueError("there is no readable video")
    positions, records = list(found), np.array(list(found.values()))
    sketches, verdict = records["sketch"], model.verdict(records["evidence"])
    names = None if groups is None else groups[positions]
    units = recordings.link(sketches) if names is None else names
    seen = recordings.known(sketches, names, model.recordings)
    columns = labels[positions], *verdict, units, ~np.isin(units, units[seen])
    return pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)), positions)


def _described(working: Format, network: str | None, fps: float | None, video: Any) -> np.ndarray:
    windows = sample(video, working, fps)
    features = [describe(window.clip, network) for window in windows]
    return record(features=features, sketch=recordings.sketch(windows))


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


def _two_classes(labels: np.ndarray) -> np.ndarray:
    if len(classes := np.unique(labels)) < 2:
        found = f"only one class, {classes[0].item()!r}" if len(classes) else "no readable video"
        raise ValueError(f"training needs two classes or more, but there is {found}")
    return labels
