"""The scanner behind maps and events: a small neural network that classifies every local tile."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from dtlib.core.parallel import map_behind
from dtlib.model.head import log_softmax
from dtlib.model.local import SCANNED, STEP, local_features, neighbours
from dtlib.video.levels import exposure
from dtlib.video.time import Span
from dtlib.video.windows import Window, cut, ticks

STILL = 0.15  # grey levels of motion, under which a tile shows no texture at all
DOUBT = 5  # the odds that a tile is foreign to its class are this power of its squared distance
ALIKE = 0.25  # the mean squared difference of hidden units, within which tiles look alike


class Scale(NamedTuple):
    """Tiles of one size, by row and column: each class's probability, then that of none."""

    chances: np.ndarray
    motion: np.ndarray


class Step(NamedTuple):
    """What the scanner makes of 16 frames, from its finest scale to its coarsest."""

    scales: list[Scale]
    span: Span
    slow: bool


@dataclass(frozen=True)
class Scanner:
    """One hidden layer, where each class's tiles lie, and the probability that makes an event.

    Those tiles lie round the class's centre and, once whitened, mostly within a distance of 1.
    """

    hidden: np.ndarray
    hidden_bias: np.ndarray
    output: np.ndarray
    output_bias: np.ndarray
    centres: np.ndarray
    whitening: np.ndarray
    thresholds: np.ndarray

    def scan(self, video: Any, rate: float | None, fps: float | None) -> Iterator[Step]:
        """A step for every 16 frames of a clip or `Path`, at `rate` to the second."""
        windows = in_grey_levels(cut(ticks(video, SCANNED, rate, fps, True), STEP))
        return map_behind(
            lambda w: Step([*map(self.classify, local_features(w.clip))], w.span, w.slow), windows
        )

    def classify(self, tiles: np.ndarray) -> Scale:
        """The probabilities of one step's tiles, whose local features lie along the last axis."""
        motion, rows = np.hsplit(tiles.reshape(-1, tiles.shape[-1]).astype(np.float32), [1])
        units, chances = forward(rows, self.hidden, self.hidden_bias, self.output, self.output_bias)
        # A network is sure even of what it never saw, so distance must count however sure it is.
        best = chances[:, :-1].argmax(axis=1)
        for code in np.unique(best):
            offsets = (rows[best == code] - self.centres[code]) @ self.whitening[code]
            chances[best == code] /= 1 + np.sum(offsets**2, axis=1)[:, None].clip(0.01, 99) ** DOUBT
        chances[:, -1] = 1 - chances[:, :-1].sum(axis=1)
        for start in range(0, len(rows), 1000):  # a very wide frame has too many pairs
            part = slice(start, start + 1000)
            chances[part] = _votes(units[part], motion[part, 0]) @ chances[part]
        return Scale(chances.reshape(*tiles.shape[:-1], -1), tiles[..., 0])

    def check(self, classes: int) -> None:
        """Refuse stored arrays that do not make a scanner of so many classes."""
        chances = self.classify(local_features(np.zeros((STEP, 16, 16, 3)))[0]).chances
        sizes = {chances.size - 1, *self.thresholds.shape, len(self.centres), len(self.whitening)}
        finite = all(np.isfinite(part).all() for part in (chances, *vars(self).values()))
        if not (sizes == {classes} and finite and (self.thresholds > 0).all()):
            raise ValueError("its parts do not agree")


def forward(rows: np.ndarray, *weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The network's hidden units, and its probabilities."""
    hidden, hidden_bias, output, output_bias = weights
    units = np.maximum(rows @ hidden + hidden_bias, 0)
    return units, np.exp(log_softmax(units @ output + output_bias).clip(-40))  # denormals are slow


def _votes(units: np.ndarray, motion: np.ndarray) -> np.ndarray:
    """Row by row, the weights of the tiles that look like one, which outvote its chance errors."""
    products = units @ units.T / (ALIKE * units.shape[1])
    gaps = products.diagonal() + products.diagonal()[:, None] - 2 * products
    votes = np.exp(-gaps.clip(0, 25)) * np.sqrt(motion)
    return votes / votes.sum(axis=1, keepdims=True)


def lasting(before: Scale, after: Scale) -> np.ndarray:
    """Each class's probability in each tile, in the lesser of two steps, or 0 if it is still."""
    moving = np.minimum(before.motion, after.motion) > STILL
    return np.minimum(before.chances, after.chances)[..., :-1] * moving[..., None]


def window_scores(before: Scale, after: Scale) -> np.ndarray:
    """The evidence for an event, in each window of 2×2 overlapping tiles and two steps."""
    return neighbours(lasting(before, after)) * (min(after.motion.shape) > 1)  # one row is too few


def in_grey_levels(windows: Iterable[Window]) -> Iterator[Window]:
    """The windows as RGB from 0 to 255."""
    expose = exposure(steady=True)
    for window in windows:
        clip = expose(window.clip)
        yield window._replace(clip=clip if clip.ndim == 4 else clip[..., None].repeat(3, -1))
