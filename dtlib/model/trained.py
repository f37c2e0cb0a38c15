"""A trained model: from a video's windows to verdicts. Applying one needs no scikit-learn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np

from dtlib.core.cache import record, warn
from dtlib.core.checks import whole_number
from dtlib.core.parallel import map_behind, progress
from dtlib.model.features import LENGTH, describe, liveliness
from dtlib.model.head import Head
from dtlib.model.local import STEP
from dtlib.model.scanner import Scanner, Step
from dtlib.video.time import SPAN
from dtlib.video.windows import Format, Window, cut, sample, ticks

SPAN_STEPS = 2  # of the scanner, in a span of a timeline or a map


class Verdict(NamedTuple):
    """What a model makes of a video. Each field is an array if there are several, or spans."""

    label: Any
    probability: Any
    unfamiliar: Any


@dataclass(frozen=True)
class Model:
    """The classes, the format that videos are brought to, and the head that scores their features.

    A window's evidence is a row: the head's scores, whether it is too slow, and 1, all times its
    weight. A sum of such rows is the evidence of a video or a region.
    """

    VERSION: ClassVar = 2  # of its file. A change to the features or the head needs a new one

    classes: np.ndarray
    format: Format
    network: str | None
    head: Head
    recordings: np.ndarray  # digests of those that it was trained on
    scanner: Scanner | None = None  # for maps and events

    def windows(self, video: Any, fps: float | None) -> Iterator[Window]:
        """One window for every 32 frames of a clip or `Path`, in the working format."""
        return cut(ticks(video, *self.format, fps, colour=True), SPAN_STEPS * STEP)

    def evidence(self, videos: Any, slow: Any) -> np.ndarray:
        """Each video's evidence, from its windows' features, and which of all windows are slow."""
        features = np.concatenate(videos)
        slow = np.broadcast_to(slow, len(features))
        rows = np.column_stack([self.head.scores(features), slow, np.ones(len(features))])
        starts = np.cumsum([0, *map(len, videos[:-1])])
        return np.add.reduceat(rows * liveliness(features)[:, None], starts)

    def evidence_of(self, windows: Sequence[Window]) -> np.ndarray:
        """The evidence of some windows together."""
        features = np.array([describe(window.clip, self.network) for window in windows])
        return self.evidence([features], [window.slow for window in windows])[0]

    def pooled(self, video: Any, fps: float | None, chosen: Sequence[Window] = ()) -> np.ndarray:
        """The evidence of a whole video, from a sample of its windows, which may be at hand."""
        total = self.evidence_of(chosen or sample(video, self.format, fps))
        self._warn_if_slow(video, total)
        return total

    def followed(self, video: Any, fps: float | None) -> np.ndarray:
        """The `spans` and the `evidence` of every window of a video."""
        pairs = map_behind(lambda w: (w.span, self.evidence_of([w])), self.windows(video, fps))
        spans, evidence = zip(*pairs, strict=True)
        self._warn_if_slow(video, np.sum(evidence, axis=0))
        return record(spans=np.array([*spans], SPAN), evidence=evidence)

    def scanned(self, video: Any, fps: float | None) -> Iterator[Step]:
        """The scanner's steps through a video."""
        assert self.scanner
        steps = self.scanner.scan(video, self.format.rate, fps)
        tally = np.zeros(2)  # the slow steps and all steps, as in evidence's last two columns
        for step in progress("scan", steps, unit=" steps"):
            tally += step.slow, 1
            yield step
        self._warn_if_slow(video, tally)

    def probabilities(self, evidence: np.ndarray) -> np.ndarray:
        """The probability of each class, along the last axis."""
        return self.head.probabilities(evidence[..., :-2] / evidence[..., -1:])

    def novelty(self, evidence: np.ndarray) -> np.ndarray:
        """How far the evidence is from the training videos. Above 1, it is unfamiliar."""
        return self.head.novelty(evidence[..., :-2] / evidence[..., -1:])

    def verdict(self, evidence: np.ndarray) -> Verdict:
        """The likeliest label, its probability and the flag."""
        chances = self.probabilities(evidence)
        flag = (self.novelty(evidence) > 1) | _mostly_slow(evidence)
        return Verdict(self.classes[chances.argmax(-1)], chances.max(-1), flag)

    def trial_scores(self) -> np.ndarray:
        """Scores that use every stored array of the head, to check a file with."""
        width = max(x.max() + 1 for name, x in self.head.state.items() if name.endswith("columns"))
        rows = np.zeros((2, whole_number("its width", width, 1, 1 << 16) + LENGTH), np.float32)
        rows[1] = 1  # the first is grey, and this one has colour
        return self.head.scores(rows).mean(axis=0)

    def _warn_if_slow(self, video: Any, evidence: np.ndarray) -> None:
        if _mostly_slow(evidence):
            name = "a clip" if isinstance(video, np.ndarray) else video
            rate = f"{self.format.rate:g} frames a second"
            warn(f"{name} is too slow for a model that works at {rate}: distrust its results")


def _mostly_slow(evidence: np.ndarray) -> np.ndarray:
    """Whether most of the evidence comes from footage with too few frames to be judged."""
    return evidence[..., -2] > evidence[..., -1] / 2
