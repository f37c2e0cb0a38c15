"""Models saved in format 1, which keep their verdicts. They can be applied, but not trained.

Such a model turns a video grey, takes each frame once, and covers it with tiles of 32×64×64. Each
part of a tile's features has a classifier of its own, and their scores are added with weights.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from dtlib.core.cache import record
from dtlib.core.checks import as_clip
from dtlib.model.discriminants import State
from dtlib.model.head import log_softmax
from dtlib.model.local import neighbours
from dtlib.model.trained import Model
from dtlib.rivals import lbp_top, network_features
from dtlib.video import resize, timed_frames
from dtlib.video.read import LUMA, frame_shape
from dtlib.video.time import SPAN, at_rate
from dtlib.video.windows import Window, cut, measure, ticks
from dtlib.walks import walk_signature
from dtlib.wavelets import signature_and_magnitudes, subband_directions

RUN, TILE, TILES_PER_VIDEO = 32, 64, 64  # its own, since they must never change
_HEADS = ("wavelets", "change", "walks", "rings", "direction", "patterns", "network")

# Mirroring t, y or x permutes the four subbands of each of the seven octants.
_OCTANTS = np.unique(np.abs(subband_directions()), axis=0, return_inverse=True)[1].ravel()
_MIRRORED = np.eye(7)[_OCTANTS] / 4
# Turning a ring keeps its number of set bits. Rings with several arcs share a tenth kind.
_BITS = np.arange(256)[:, None] >> np.arange(8) & 1
_RING_KINDS = np.where((np.roll(_BITS, 1, axis=1) != _BITS).sum(axis=1) <= 2, _BITS.sum(axis=1), 9)


@dataclass(frozen=True)
class TileHead:
    """The stored arrays. Its scores are one for each class, and a log distance from training."""

    state: State

    def scores(self, parts: Sequence[np.ndarray]) -> np.ndarray:
        """The scores of one tile, from its features by part."""
        scores, distances = [], []
        for name, row in zip(_HEADS, parts, strict=False):
            centre, axes, known = (self.state[f"{name}.{x}"] for x in ("centre", "axes", "points"))
            point = (np.ravel(row).astype(np.float32) - centre) @ axes
            squares = ((known - point) ** 2).sum(axis=1)
            if name == "patterns":  # linear discriminants: `known` holds the classes' means
                scores.append(-np.log1p(squares))
                continue
            lengths = (np.linalg.norm(known, axis=1) + 1e-6) * (np.linalg.norm(point) + 1e-6)
            kernel = np.exp(5 * (known @ point) / lengths) * self.state[f"{name}.shares"]
            scores.append(np.log(np.add.reduceat(kernel, self.state[f"{name}.starts"])))
            distances.append(np.log1p(squares.min()))
        return np.r_[self.state["weights"] @ np.array(scores), np.mean(distances)]

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        return np.exp(log_softmax(scores[..., :-1]))

    def novelty(self, scores: np.ndarray) -> np.ndarray:
        return np.exp(scores[..., -1] - self.state["limit"])


@dataclass(frozen=True)
class TileModel(Model):
    """A model with a `TileHead`, and the preprocessing that it was trained with."""

    VERSION: ClassVar = 1

    head: Any

    def trial_scores(self) -> np.ndarray:
        centres = (f"{name}.centre" for name in _HEADS[: 6 + bool(self.network)])
        return self.head.scores([self.head.state[centre] for centre in centres])

    def windows(self, video: Any, fps: float | None, zoom: float = 1) -> Iterator[Window]:
        side = round(self.format.side * zoom)
        if not isinstance(video, Path):
            clip = as_clip(video, colour=True)
            return cut(ticks(clip @ LUMA if clip.ndim == 4 else clip, side, None, fps), RUN)
        shape = frame_shape(video, side)
        frames = timed_frames(video, fps=fps or 25)  # FFmpeg would scale a little differently
        small = (frame._replace(pixels=resize(frame.pixels[None], shape)[0]) for frame in frames)
        return cut(at_rate(small, None), RUN)

    def mapped(self, zoom: float | None, fps: float | None, video: Any) -> np.ndarray:
        """The map at `zoom`, or else at the zoom at which the start is most familiar."""

        def novelty(zoom: float) -> float:
            tiles = _cover(next(self.windows(video, fps, zoom)).clip)
            return np.log(self.novelty(self._each(tiles)) + 1e-3).mean()

        finest, spans, cells = max(1, 1.2 * measure(video)[0] / self.format.side), [], []
        zoom = zoom or min((zoom for zoom in (1, 1.5, 2, 3, 4) if zoom <= finest), key=novelty)
        for window in self.windows(video, fps, zoom):
            chances, logs = np.dsplit(self.cells(window.clip), [-1])
            spans.append(window.span)
            cells.append([chances.argmax(axis=-1), chances.max(axis=-1), logs[..., 0] > 0])
        return record(spans=np.array(spans, SPAN), cells=cells, zoom=float(zoom))

    def cells(self, clip: np.ndarray) -> np.ndarray:
        """A map's cells: the probabilities and log novelty of the tiles over each, pooled."""
        side = min(self.format.side, TILE)
        grid = [round(2 * n / side) - 1 for n in clip.shape[1:]]
        evidence = self._each(_cover(clip, side, grid)).reshape(*grid, -1)
        novelty = np.log(self.novelty(evidence) + 1e-3)[..., None]
        tiles = np.dstack([self.probabilities(evidence), novelty, np.ones(grid)])
        sums = neighbours(np.pad(tiles * np.exp(-2 * novelty), [(1, 1), (1, 1), (0, 0)]))
        return sums[..., :-1] / sums[..., -1:]

    def evidence_of(self, windows: Sequence[Window]) -> np.ndarray:
        return self._each([window.clip for window in windows]).sum(axis=0)

    def _each(self, clips: Sequence[np.ndarray]) -> np.ndarray:
        return np.array([sum(map(self._tile_evidence, _cover(clip))) for clip in clips])

    def pooled(self, video: Any, fps: float | None, chosen: Sequence[Window] = ()) -> np.ndarray:
        rng, kept = np.random.default_rng(0), {}
        tiles = (tile for window in self.windows(video, fps) for tile in _cover(window.clip))
        for seen, tile in enumerate(tiles):  # reservoir sampling
            slot = seen if seen < TILES_PER_VIDEO else int(rng.integers(seen + 1))
            if slot < TILES_PER_VIDEO:
                kept[slot] = tile.copy()
        return self._each(list(kept.values())).sum(axis=0)

    def _tile_evidence(self, tile: np.ndarray) -> np.ndarray:
        grey_patterns = lbp_top(tile)  # first, since it refuses pixels that would overflow
        low, span = float(tile.min()), float(tile.max()) - float(tile.min())
        grey = np.subtract(tile, low, dtype=float, order="C") / (span or 1) * 255
        change = np.diff(grey, axis=0).astype(np.float32)
        activity = np.sqrt(np.abs(change))
        rows = change[:, :-1:2] + change[:, 1::2]
        ratios = _subband_ratios(grey.astype(np.float32))
        patterns = np.concatenate([grey_patterns, lbp_top(_as_bytes(change))]).reshape(-1, 256)
        features = [
            ratios @ _MIRRORED,
            _subband_ratios(activity) @ _MIRRORED,
            np.sqrt(walk_signature(_as_bytes(rows[..., :-1:2] + rows[..., 1::2]), (1, 2, 4, 6))),
            np.sqrt(patterns @ np.eye(10)[_RING_KINDS]),
            (ratios - (ratios @ _MIRRORED)[..., _OCTANTS])[:, 2],
            np.sqrt(patterns),
            *([network_features(tile, self.network)] if self.network else []),
        ]
        return np.r_[self.head.scores(features), 0, 1] * (activity.mean() * np.sqrt(span) + 1e-6)


def _cover(clip: np.ndarray, side: int = TILE, counts: Sequence[int] = ()) -> list[np.ndarray]:
    """Square views from border to border: `counts` rows and columns, or else as few as can be."""
    counts = counts or [-(-n // side) for n in clip.shape[1:]]
    starts = (
        np.linspace(0, max(n - side, 0), count, dtype=int)
        for n, count in zip(clip.shape[1:], counts, strict=True)
    )
    return [clip[:, y : y + side, x : x + side] for y, x in product(*starts)]


def _subband_ratios(clip: np.ndarray) -> np.ndarray:
    """Log ratios of Gumbel fits, mean magnitudes and their spreads, as (level, statistic, band)."""
    gumbels, subbands = signature_and_magnitudes(clip, 3, filters="kingsbury")
    levels = []
    for fits, magnitudes in zip(gumbels.reshape(3, -1, 2), subbands, strict=True):
        bands = np.moveaxis(magnitudes, -1, 0)
        places, moments = bands.mean(axis=1), bands.mean(axis=(2, 3))
        root_mean_square = np.sqrt(np.einsum("btyx,btyx->b", bands, bands) / bands[0].size)
        spreads = root_mean_square, places.std(axis=(1, 2)), moments.std(axis=1)
        levels.append([*fits.T, moments.mean(axis=1), *spreads])
    sizes = np.abs(levels)
    logs = np.log(sizes / (sizes[:, 2].mean() or 1) + 0.005)
    return np.hstack([logs[:, :3] - logs[:, :3].mean(), logs[:, 3:] - logs[:, 2:3]])


def _as_bytes(change: np.ndarray) -> np.ndarray:
    steps = np.rint(change * (16 / (change.std() or 1)))
    return np.clip(steps + 128, 0, 255).astype(np.uint8)
