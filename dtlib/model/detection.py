"""Events: the scanner's windows that pass a class's threshold, joined over space and time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import ndimage

from dtlib.datasets.labels import as_classes
from dtlib.model.local import neighbours
from dtlib.model.scanner import Step, lasting, window_scores
from dtlib.model.trained import Model
from dtlib.video.read import frame_shape

GAP = 3  # steps for which an event may pause, and still be one


class Event(NamedTuple):
    """A class, seen for a while in a box of the upright video's own pixels."""

    file: str | None
    label: Any
    start_seconds: float
    stop_seconds: float
    x: int
    y: int
    width: int
    height: int
    probability: float


@dataclass(eq=False)
class _Track:
    """An event that may go on: the blocks where it was last, and how much of it each has seen."""

    code: int
    start: float
    stop: float
    step: int
    peak: float
    place: np.ndarray
    heat: np.ndarray

    @property
    def core(self) -> np.ndarray:
        """The blocks that its box must hold."""
        return self.heat >= self.heat.max() / 4


def wanted(model: Model, label: Any) -> list[int]:
    """The number of the class `label`, or those of all, if the model can find events."""
    names = model.classes.tolist()
    if model.scanner is None:
        raise ValueError("a model from an earlier dtlib cannot find events: train it again")
    chosen = names if label is None else as_classes([label], names)
    if chosen[0] not in names:
        known = ", ".join(map(str, names))
        raise ValueError(f"the model has no class {label!r}: its classes are {known}")
    return [*map(names.index, chosen)]


def find_events(model: Any, video: Any, codes: Sequence[int], fps: float | None) -> Iterator[Event]:
    """Yield the events of the classes `codes` in a clip or `Path`, each soon after it ends."""
    file = str(video) if isinstance(video, Path) else None
    shape = frame_shape(video) if file else np.shape(video)[1:3]
    for track in join(model.scanned(video, fps), model.scanner.thresholds, codes):
        (blocks,) = ndimage.find_objects(track.core.astype(int))
        (top, bottom), (left, right) = (
            (round(part.start * side / count), round(part.stop * side / count))
            for part, side, count in zip(blocks, shape, track.heat.shape, strict=True)
        )
        box = left, top, right - left, bottom - top
        label = model.classes[track.code].item()
        yield Event(file, label, track.start, track.stop, *box, track.peak)


def join(steps: Iterator[Step], thresholds: np.ndarray, codes: Sequence[int]) -> Iterator[_Track]:
    """Yield the tracks that pass their thresholds, as they end."""
    tracks: list[_Track] = []
    first = next(steps)  # a video of one step is paired with itself
    for step, (before, after) in enumerate(pairwise(chain([first, next(steps, first)], steps))):
        seconds = before.span.start_seconds, after.span.stop_seconds
        for code, place, heat, peak in _sightings(before, after, thresholds, codes):
            new = _Track(code, *seconds, step, peak, place, heat)
            for old in [old for old in tracks if old.code == code and (old.place & place).any()]:
                tracks.remove(old)
                # What is faint may bridge a pause, but does not say when or where the event is.
                faint = min(thresholds[code], max(old.peak, new.peak) / 2)
                clear = [part for part in (old, new) if part.peak > faint]
                new.start, new.stop = min(t.start for t in clear), max(t.stop for t in clear)
                new.peak, new.heat = max(t.peak for t in clear), np.sum([t.heat for t in clear], 0)
                new.place = new.place | old.place & (step - old.step < 1 or old.core)
            tracks.append(new)
        yield from (t for t in tracks if step - t.step > GAP and t.peak > thresholds[t.code])
        tracks = [track for track in tracks if step - track.step <= GAP]
    yield from (track for track in tracks if track.peak > thresholds[track.code])


def _sightings(
    before: Step, after: Step, thresholds: np.ndarray, codes: Sequence[int]
) -> Iterator[tuple[int, np.ndarray, np.ndarray, float]]:
    """Each connected patch of a class in two steps: its blocks, their heat, and its best score."""
    scales = list(zip(before.scales, after.scales, strict=True))
    scores, finest = [window_scores(*scale) for scale in scales], lasting(*scales[0])
    for code in codes:
        least = thresholds[code] / (2 - thresholds[code])  # an event goes on at half the odds
        if max(score[..., code].max() for score in scores) <= least:
            continue
        # Windows of any size tell whether it is there, and the smallest tiles tell where.
        heat = neighbours(np.pad(finest[..., code] * np.sqrt(after.scales[0].motion), 1, "edge"))
        best = np.max([_by_block(s[..., code], 2**n, heat.shape) for n, s in enumerate(scores)], 0)
        seen = (best > least) & (neighbours(np.pad(finest[..., code], 1, "edge")) > least / 4)
        patches, count = ndimage.label(ndimage.binary_dilation(seen, np.ones((3, 3))))
        for place in (patches == patch + 1 for patch in range(count)):
            yield code, place, heat * (place & seen), float(best[place & seen].max())


def _by_block(scores: np.ndarray, stride: int, shape: tuple[int, ...]) -> np.ndarray:
    """For each block, the best score among the windows that hold it. A window is 3×3 strides."""
    best = ndimage.maximum_filter(np.pad(scores, 1), 3)
    rows, columns = (np.arange(n) // stride for n in shape)
    return best.take(rows, 0, mode="clip").take(columns, 1, mode="clip")
