"""Ways to split a set into training and test clips, and the score that a classifier earns."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn import model_selection
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from dtlib.datasets import Dataset
from dtlib.learn.neighbours import Nearest

Split = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Protocol:
    """Labels, and the (train, test) indices to score a classifier on.

    A `balanced` protocol's score is the ACCR, the mean of the classes' accuracies. It is `pooled`
    when one split tests too few classes to have a score of its own.
    """

    name: str
    labels: np.ndarray
    splits: list[Split]
    balanced: bool = False
    pooled: bool = False

    @property
    def measure(self) -> str:
        """What its score is called."""
        return "ACCR" if self.balanced else "accuracy"

    @cached_property
    def tests(self) -> np.ndarray:
        """The test clips of all splits, one split after another."""
        return np.concatenate([test for _, test in self.splits])

    def fits(
        self, estimator: Any, rows: np.ndarray, groups: ArrayLike | None = None
    ) -> Iterator[tuple[Any, np.ndarray]]:
        """Yield a copy of the estimator fitted to each split's training rows, and its test clips.

        A classifier whose `fit` takes `groups` is given those of its training rows.
        """
        name, last = estimator.steps[-1] if hasattr(estimator, "steps") else (None, estimator)
        key = f"{name}__groups" if name else "groups"
        grouped = groups is not None and has_fit_parameter(last, "groups")
        for train, test in self.splits:
            more = {key: np.asarray(groups)[train]} if grouped else {}
            yield clone(estimator).fit(rows[train], self.labels[train], **more), test

    def evaluate(self, estimator: Any, rows: ArrayLike, groups: ArrayLike | None = None) -> "Score":
        """Score a scikit-learn classifier, fitted afresh to the training rows of each split."""
        table = np.asarray(rows)
        if type(estimator) is Nearest and not estimator.scaled:  # all splits share its distances
            said = estimator.predict_splits(table, self.labels, self.splits)
        else:
            said = [fit.predict(table[test]) for fit, test in self.fits(estimator, table, groups)]
        return Score(self, np.concatenate(said))

    def mixes(self, groups: ArrayLike) -> bool:
        """Whether any split has clips of one group on both sides."""
        codes = np.unique(groups, return_inverse=True)[1]
        return any(np.isin(codes[test], codes[train]).any() for train, test in self.splits)


@dataclass(frozen=True)
class Score:
    """The label that was `predicted` for each of a protocol's `tests`, and what that earns."""

    protocol: Protocol
    predicted: np.ndarray

    @cached_property
    def hits(self) -> np.ndarray:
        """Whether each test got the right label."""
        return self.predicted == self.protocol.labels[self.protocol.tests]

    @cached_property
    def weights(self) -> np.ndarray:
        """Each test's share of the score, equal between tests or, if it is balanced, classes."""
        return self._weights(slice(None))

    @property
    def percent(self) -> float:
        """The accuracy, or the ACCR if the protocol is balanced."""
        return self._percent(slice(None))

    @property
    def spread(self) -> float:
        """The score's standard deviation over splits, or over classes if the protocol is pooled."""
        sizes = [len(test) for _, test in self.protocol.splits]
        parts = self._classes if self.protocol.pooled else np.repeat(range(len(sizes)), sizes)
        return float(np.std([self._percent(parts == part) for part in np.unique(parts)]))

    @cached_property
    def _classes(self) -> np.ndarray:
        return np.unique(self.protocol.labels, return_inverse=True)[1][self.protocol.tests]

    def _weights(self, tests: np.ndarray | slice) -> np.ndarray:
        classes = self._classes[tests] * self.protocol.balanced
        weights = 1 / np.bincount(classes)[classes]
        return weights / weights.sum()

    def _percent(self, tests: np.ndarray | slice) -> float:
        return round(100 * float(self._weights(tests) @ self.hits[tests]), 9)  # so that ties hold


def grouped_folds(
    labels: ArrayLike, groups: ArrayLike, repeats: int = 1, seed: int = 0
) -> Protocol:
    """ACCR over five stratified folds that keep each group, such as a recording, on one side.

    Few groups give fewer folds. A class with one group is trained on, but never tested.
    """
    labels, kept = _testable(labels, groups, "recordings", least=1)
    classes, units = (np.unique(column, return_inverse=True)[1] for column in (labels, groups))
    folds = min(5, len(set(units[kept])), np.bincount(classes[kept]).max())
    splits = []
    for state in range(seed * repeats, (seed + 1) * repeats):
        splitter = model_selection.StratifiedGroupKFold(folds, shuffle=True, random_state=state)
        with warnings.catch_warnings(action="ignore"):  # that a small class misses some folds
            held_out = [test for _, test in _split(splitter, classes, kept, units)]
        for test in held_out:
            train = np.flatnonzero(~np.isin(units, units[test]))
            test = test[np.isin(classes[test], classes[train])]
            if len(test) and len(set(classes[train])) > 1:
                splits.append((train, test))
    if not splits:
        raise ValueError("no recording can be held out so that two classes remain to learn from")
    name = f"{folds} folds of whole recordings" + f", {repeats} repeats" * (repeats > 1)
    return Protocol(name, labels, splits, balanced=True)


def k_fold(labels: ArrayLike, folds: int = 10, repeats: int = 10, seed: int = 0) -> Protocol:
    """Repeated stratified k-fold accuracy, with fewer folds if a class has too few clips."""
    labels, kept = _testable(labels)
    folds = min(folds, np.unique(labels[kept], return_counts=True)[1].min())
    splitter = model_selection.RepeatedStratifiedKFold(
        n_splits=folds, n_repeats=repeats, random_state=seed
    )
    return Protocol(f"{folds}-fold, {repeats} repeats", labels, _split(splitter, labels, kept))


def random_halves(
    labels: ArrayLike, repeats: int = 20, seed: int = 0, balanced: bool = False
) -> Protocol:
    """Train on a random half of each class, and test on the other."""
    labels, kept = _testable(labels)
    splitter = model_selection.StratifiedShuffleSplit(repeats, test_size=0.5, random_state=seed)
    splits = _split(splitter, labels, kept)
    return Protocol(f"random halves, {repeats} repeats", labels, splits, balanced)


def leave_one_out(labels: ArrayLike) -> Protocol:
    """ACCR with each clip held out in turn, as in paper B."""
    labels, kept = _testable(labels)
    splits = _split(model_selection.LeaveOneOut(), labels, kept)
    return Protocol("leave one out", labels, splits, balanced=True, pooled=True)


def official(labels: ArrayLike, splits: Iterable[tuple[ArrayLike, ArrayLike]]) -> Protocol:
    """Accuracy on the splits that come with a set."""
    indices = [(np.asarray(train), np.asarray(test)) for train, test in splits]
    return Protocol("official splits", np.asarray(labels), indices)


def unseen_place(labels: ArrayLike, places: ArrayLike) -> Protocol:
    """ACCR with each part of the frame held out in turn, in every video at once."""
    labels, kept = _testable(labels, places, "places")
    splits = _split(model_selection.LeaveOneGroupOut(), labels, kept, places)
    return Protocol("unseen place", labels, splits, balanced=True)


def unseen_video(labels: ArrayLike, videos: ArrayLike) -> Protocol:
    """ACCR with each video held out in turn, among the classes that have two videos or more.

    It suits a few videos. `benchmark` holds out a fifth of them at a time, with `grouped_folds`.
    """
    labels, kept = _testable(labels, videos, "videos")
    splits = _split(model_selection.LeaveOneGroupOut(), labels, kept, videos)
    return Protocol("leave one video out", labels, splits, balanced=True, pooled=True)


def of_paper(paper: str, labels: ArrayLike, seed: int = 0) -> Protocol:
    """The protocol of paper "A" (in its Table 4) or of paper "B"."""
    return k_fold(labels, seed=seed) if paper == "A" else leave_one_out(labels)


def published(data: Dataset, paper: str, seed: int = 0) -> Protocol:
    """A set's official splits, or else the protocol of that paper."""
    return official(data.labels, data.splits) if data.splits else of_paper(paper, data.labels, seed)


def protocols_for(data: Dataset, seed: int = 0) -> dict[str, Protocol]:
    """The protocols that a set supports. The one that keeps its recordings apart comes first."""
    found = {}
    if data.grouped or data.files:
        with suppress(ValueError):  # no class has a second recording
            name = "unseen video" if data.grouped else "unseen file"
            found[name] = grouped_folds(data.kinds, data.groups, repeats=4, seed=seed)
    if data.places is not None and data.places.any():
        with suppress(ValueError):
            found["unseen place"] = unseen_place(data.labels, data.places)
    try:
        for paper, name in ("A", "k-fold"), ("B", "leave one out"):
            found["official splits" if data.splits else name] = published(data, paper, seed)
    except ValueError:
        if not found:
            raise
    return found


def inner_folds(codes: np.ndarray, groups: np.ndarray, count: int) -> np.ndarray:
    """Each row's fold, for a model to tune itself by. Groups and classes are numbered from 0.

    Each class's groups are dealt out in turn, so that small classes lose one each to every fold,
    and stay evenly matched. A group that its class cannot spare gets fold -1.
    """
    first = np.unique(groups, return_index=True)[1]
    dealt = np.argsort(np.argsort(codes[first], kind="stable")) % count
    for code in range(codes.max() + 1):
        own = np.unique(groups[codes == code])
        if np.ptp(dealt[own]) == 0:
            dealt[own[0]] = -1
    return dealt[groups]


def _testable(
    labels: ArrayLike, groups: ArrayLike | None = None, unit: str = "clips", least: int = 2
) -> tuple[np.ndarray, np.ndarray]:
    """The labels, and the clips of those classes that can be on both sides of a split."""
    labels = np.asarray(labels)
    groups = np.arange(labels.size) if groups is None else np.asarray(groups)
    if labels.ndim != 1 or groups.shape != labels.shape:
        raise ValueError(f"labels {labels.shape} and {unit} {groups.shape} need one entry per clip")
    classes = [label for label in np.unique(labels) if len(set(groups[labels == label])) > 1]
    if len(classes) < least:
        needed = "a class" if least == 1 else "two classes"
        raise ValueError(f"this protocol needs {needed} with at least two {unit}")
    return labels, np.flatnonzero(np.isin(labels, classes))


def _split(
    splitter: Any, labels: np.ndarray, kept: np.ndarray, groups: ArrayLike | None = None
) -> list[Split]:
    groups = None if groups is None else np.asarray(groups)[kept]
    return [(kept[train], kept[test]) for train, test in splitter.split(kept, labels[kept], groups)]
