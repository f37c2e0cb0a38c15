"""One method on one data set: what can be done once for each clip, and what for each split."""

import platform
from collections.abc import Callable
from copy import copy
from functools import cached_property
from time import perf_counter
from typing import Any

import joblib
import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline, make_pipeline

from dtlib.compare.methods import Method
from dtlib.core.cache import fingerprint, is_ours, of_our_class, remember
from dtlib.datasets import Dataset
from dtlib.learn.protocols import Protocol, Score
from dtlib.learn.transformer import Descriptor
from dtlib.model.classifier import TextureClassifier

TIMED_CLIPS = 3
WIDE = 10_000  # our histograms of more bins are quicker to count again than to store


class Entry:
    """A method's results on a set. They are cached if all of its code is dtlib's, or versioned.

    `shared` holds the features that other methods have computed on this set. `protocol` lends its
    first split to the measurements that need a fitted model.
    """

    def __init__(self, method: Method, data: Dataset, protocol: Protocol, shared: dict) -> None:
        self.method, self.data, self.protocol, self.shared = method, data, protocol, shared
        self.steps = _steps(method.descriptor) + _steps(method.classifier)
        first, self.descriptor = self.steps[0], None
        if isinstance(first, Descriptor) and of_our_class(first):  # a subclass gets no shortcut
            self.descriptor = copy(first)
        elif not hasattr(first, "fit"):
            self.descriptor = Descriptor(first)
        elif len(self.steps) > 1 and (fitted := self._unchanged_by_fitting(first)) is not None:
            self.descriptor = Descriptor(lambda clip: fitted.transform(clip[None]))
        if self.descriptor:
            del self.steps[0]
        self.whole = type(first) is TextureClassifier
        # It also uses colour and frame rates, which it gets where each clip is a whole file.
        self.reads_files = self.whole and bool(data.whole_files)
        self.videos: Any = data.files if self.reads_files else data.clips
        self.data_key = data.checksum, data.groups, self.reads_files and fingerprint(self.videos)

    def score(self, protocol: Protocol) -> Score:
        """Fit to each split's training clips, and label its test clips."""
        classes = np.unique(protocol.labels)

        def compute() -> np.ndarray:
            rows, head = self._stages
            predicted = protocol.evaluate(head, rows, self.data.groups).predicted
            if predicted.shape != protocol.tests.shape or not np.isin(predicted, classes).all():
                raise ValueError("`predict` must give each clip one of the training labels")
            return np.searchsorted(classes, predicted)

        splits = [np.concatenate([[-1, *map(len, split)], *split]) for split in protocol.splits]
        return Score(protocol, classes[self._remember(compute, protocol.labels, splits)])

    def label(self) -> str:
        """The classifier's short description if it has one, and else its type."""
        last = self.steps[-1]
        short = type(last).__name__ if type(last).__str__ is object.__str__ else str(last)
        return "its own" if self.whole else short

    def size(self) -> float:
        """How many features the classifier is given, or NaN if it takes the clips themselves."""

        def compute() -> float:
            rows, head = self._stages
            if isinstance(head, Pipeline) and getattr(head[-1], "metric", "") != "precomputed":
                return self._fitted()[:-1].transform(rows[:1]).shape[-1]
            described = self.descriptor or self.whole
            return getattr(rows[0], "shape", [np.nan])[-1] if described else np.nan

        return float(self._remember(compute, "size"))

    def seconds(self) -> float:
        """The median time to describe one clip on one worker or, where unknown, to label it."""

        def compute() -> float:
            work: Callable[[Any], Any]
            videos = self.videos
            if self.descriptor:
                task = self.descriptor.task()
                work = lambda clips: task(clips[0].copy())  # noqa: E731
            elif self.whole:
                work = clone(self.steps[0]).set_params(n_jobs=1, cache=False).stages
            else:
                work, videos = self._fitted().predict, self._clips
            laps = []
            for index in np.linspace(0, len(videos) - 1, 1 + TIMED_CLIPS, dtype=int):
                start = perf_counter()
                work(videos[index : index + 1])
                laps.append(perf_counter() - start)
            return float(np.median(laps[1:]))  # the first lap may compile or load

        return float(self._remember(compute, "seconds", platform.node()))

    def _remember(self, compute: Callable[[], Any], *more: Any) -> np.ndarray:
        # The cache refuses a key that holds anyone else's function or estimator.
        task = self.descriptor and self.descriptor.task()
        columns = self.method.columns
        kept = repr(columns) if isinstance(columns, slice) else columns
        key = task, kept, self.steps, self.data_key, more
        return remember(key, lambda: [np.asarray(compute())])[0]

    @cached_property
    def _stages(self) -> tuple[np.ndarray, Any]:
        """What each clip gives on its own, and the estimator that must be fitted to each split."""
        if self.whole:
            return self.steps[0].stages(self.videos)
        head = self.steps[0] if len(self.steps) == 1 else make_pipeline(*self.steps)
        return (self._features()[:, self.method.columns] if self.descriptor else self._clips), head

    def _features(self) -> np.ndarray:
        assert self.descriptor
        key, descriptor = id(self.method.descriptor or self.method.classifier), self.descriptor
        task, clips = descriptor.task(), self.data.clips
        if key not in self.shared:
            if is_ours(task):
                descriptor.set_params(n_jobs=descriptor.n_jobs or -1)
                if np.size(task(clips[0])) > WIDE:
                    return np.asarray(descriptor.transform(clips))
                descriptor.set_params(cache=True)
            # Sets with clips in common share `transform`'s cache. This one spares hashing them all.
            whole = task, self.data.checksum
            [self.shared[key]] = remember(whole, lambda: [np.asarray(descriptor.transform(clips))])
        return self.shared[key]

    @cached_property
    def _clips(self) -> np.ndarray:
        """A copy of the clips: one block if they have one shape, or else an array of arrays."""
        clips = self.data.clips
        if len({clip.shape for clip in clips}) == 1:
            return np.array(clips)
        return np.fromiter(map(np.array, clips), object)

    def _fitted(self) -> Any:
        rows, head = self._stages
        return next(self.protocol.fits(head, rows, self.data.groups))[0]

    def _unchanged_by_fitting(self, transformer: Any) -> Any:
        """The transformer, if it learns nothing: it can then describe each clip once, alone."""
        fresh, train = clone(transformer), self.protocol.splits[0][0]
        fitted = clone(fresh).fit(self._clips[train], self.protocol.labels[train])
        try:
            return fitted if joblib.hash(fitted) == joblib.hash(fresh) else None
        except Exception:  # it cannot be pickled, so we cannot tell
            return None


def _steps(part: Any) -> list[Any]:
    """The steps of a pipeline, however nested, or else the one part."""
    if isinstance(part, Pipeline):
        return [step for _, inner in part.steps for step in _steps(inner)]
    return [] if part is None or isinstance(part, str) else [part]
