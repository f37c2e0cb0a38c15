"""Labelling each region of a video as time passes."""

from collections import defaultdict
from dataclasses import replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from dtlib.core.cache import record
from dtlib.core.parallel import Workers
from dtlib.model.local import neighbours
from dtlib.model.scanner import STILL, Step
from dtlib.model.trained import SPAN_STEPS
from dtlib.video.tiles import runs
from dtlib.video.time import SPAN, Span, joined

ZOOMS = (1, 1.5, 2, 3, 4)
MAX_ZOOM = 8
SURE = 2 / 3  # a cell that is less sure of its class is unfamiliar


class Regions(NamedTuple):
    """A map: verdicts as arrays of (span, row, column), the spans' times, and the zoom."""

    label: np.ndarray
    probability: np.ndarray
    unfamiliar: np.ndarray
    start_seconds: np.ndarray
    stop_seconds: np.ndarray
    zoom: float


def map_regions(
    model: Any, video: Any, zoom: float | None, workers: Workers, fps: float | None
) -> tuple[list[Span], Regions]:
    """A video's spans of 32 frames, and its map. A training view is 2×2 cells."""
    if zoom is not None and not 1 <= zoom <= MAX_ZOOM:
        raise ValueError(f"zoom must be from 1 to {MAX_ZOOM}, not {zoom}")
    mapper = partial(_scanned, model) if model.scanner else model.mapped  # as format 1 has
    (found,) = replace(workers, on_error=None).map(partial(mapper, zoom, fps), [video])
    codes, chances, flags = np.moveaxis(found["cells"], 1, 0)
    labels, spans = model.classes[codes.astype(int)], found["spans"]
    times = spans["start_seconds"], spans["stop_seconds"]
    regions = Regions(labels, chances, flags > 0, *times, found["zoom"].item())
    return [*map(Span._make, spans.tolist())], regions


def _scanned(model: Any, zoom: float | None, fps: float | None, video: Any) -> np.ndarray:
    """Map at every zoom in one pass, and keep the least whose views each hold one texture."""
    spans, maps, merits = [], defaultdict(list), dict.fromkeys([zoom] if zoom else ZOOMS, 0.0)
    for start, stop, pair in runs(model.scanned(video, fps), SPAN_STEPS):
        spans.append(joined(pair[start - stop :]))
        for zoom in merits:
            sums: Any = sum(_pooled(step, zoom) for step in pair)
            chances, none = sums[..., :-3] + 1e-30, sums[..., -3]
            best, total = chances.max(axis=-1), chances.sum(axis=-1)
            still = sums[..., -2] < STILL * sums[..., -1]
            flags = (best < np.maximum(SURE * total, none / 2)) | still | pair[-1].slow
            maps[zoom].append([chances.argmax(axis=-1), best / total, flags])
            # Cells and views that straddle two textures are unsure. What is still has no say.
            moving = chances * ~still[..., None]
            for parts in moving, neighbours(moving)[::2, ::2]:
                purity = parts.max(axis=-1).sum() / (parts.sum() or 1)
                merits[zoom] += moving.sum() / sums[..., -1].sum() * (purity - 0.04 * zoom)
    zoom = max(merits, key=merits.__getitem__)
    return record(spans=np.array(spans, SPAN), cells=maps[zoom], zoom=float(zoom))


def _pooled(step: Step, zoom: float) -> np.ndarray:
    """Weighted sums for each cell over all its tiles: their probabilities, their motion, and 1."""
    blocks = np.add(step.scales[0].motion.shape, 1)
    sides = [(int(n), round(2 * zoom * n / min(blocks))) for n in blocks]
    total: Any = 0
    for level, (chances, motion) in enumerate(step.scales):
        down, across = (_overlaps(*side, 2**level) for side in sides)
        tiles = np.dstack([chances, motion, np.ones_like(motion)]) * np.sqrt(motion)[..., None]
        total += across @ np.tensordot(down, tiles, 1)
    return total


@cache
def _overlaps(blocks: int, cells: int, stride: int) -> np.ndarray:
    """The weight of each tile in each cell along one axis: most, if it lies inside."""
    edges = np.linspace(0, blocks, cells + 1)[:, None]
    starts = np.arange(blocks // stride - 1) * stride
    shared = np.minimum(edges[1:], starts + 2 * stride) - np.maximum(edges[:-1], starts)
    return shared.clip(0) ** 2 / stride
