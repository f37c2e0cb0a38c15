"""Teaching the scanner from labelled videos, which do not say where in them a class is."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import pairwise_distances_argmin_min

from dtlib.core.parallel import Workers
from dtlib.model.local import COLOUR, SCANNED, STEP, local_features
from dtlib.model.scanner import Scanner, in_grey_levels, softmax, window_scores
from dtlib.video import resize
from dtlib.video.windows import Format, sample

MOST_VIDEOS, EXCERPTS = (
    400,
    256,
)  # an excerpt is two steps; the videos share them, one to eight each
# The share of a video's examples that comes from each scale, from altered copies and from fakes.
SCALES = {"128": 0.15, "64": 0.15, "32": 0.12, "16": 0.08}
SHARES = SCALES | {"altered": 0.5, "faked": 0.25}
FOLDS, UNITS, POOL, ROUNDS, BATCHES, BATCH = 3, 64, 48000, 8, 7, 256
FALSE_ALARMS = 0.03  # the share of other classes' excerpts that may pass a threshold
LEAST_THRESHOLD = 0.45
FEW_CLASSES = 4  # among so few, one is often the others' background, as "normal" is


def train_scanner(
    videos: Sequence[Any],
    codes: np.ndarray,
    groups: np.ndarray,
    rate: float | None,
    workers: Workers,
    fps: float | None,
) -> Scanner:
    """Learn from clips or paths, their classes' numbers from 0, and their recordings."""
    task = partial(excerpts, rate, fps, min(max(EXCERPTS // len(videos), 1), 8))
    return fit_scanner(replace(workers, on_error=None).map(task, videos, "tiles"), codes, groups)


def excerpts(rate: float | None, fps: float | None, most: int, video: Any) -> np.ndarray:
    """A record of tiles, with the fields of `SHARES`, for each of some excerpts of a video."""
    clips = [window.clip for window in in_grey_levels(sample(video, Format(SCANNED, rate), fps))]
    clips = [part for clip in clips for part in (clip[: 2 * STEP], clip[-2 * STEP :])]
    records: list[np.ndarray] = []
    for index in np.unique(np.linspace(0, len(clips), 2 * most + 1, dtype=int)[1::2]):
        clip = clips[index][:, : 4 * SCANNED, : 4 * SCANNED]
        steps = zip(local_features(clip[:STEP]), local_features(clip[-STEP:]), strict=True)
        small = resize(clip, [n // 2 for n in clip.shape[1:3]])
        # Few videos are altered alike, or an alteration would become the mark of a class.
        rng = np.random.default_rng(len(records) if most > 4 else int(np.abs(small[0]).sum()))
        copies = [_altered(small, rng) for _ in range(3)]
        parts = [*map(np.array, steps), _tiles(copies), _tiles([*_faked(copies[0][0], rng)])]
        fields = [(name, np.float16, part.shape) for name, part in zip(SHARES, parts, strict=True)]
        records.append(np.array(tuple(parts), fields))
    return np.array(records)


def fit_scanner(videos: Sequence[np.ndarray], codes: np.ndarray, groups: np.ndarray) -> Scanner:
    """Average three networks. Each leaves out a third of the recordings, to set the thresholds."""
    table = pd.DataFrame({"code": codes, "group": groups, "video": range(len(videos))})
    table = table.assign(record=list(map(list, videos))).explode("record", ignore_index=True)
    table = table.sort_values("code", kind="stable", ignore_index=True)
    # A class with few recordings leaves out excerpts instead, or nothing if it has just one.
    few = table.groupby("code").group.transform("nunique") < FOLDS
    table["fold"] = np.where(few, table.index, pd.factorize(table.group)[0]) % FOLDS
    needed = table.groupby("code").fold.transform("nunique") == 1
    networks, peaks = [], np.zeros((len(table), codes.max() + 1))
    for fold in range(FOLDS):
        network = _learn(table[(table.fold != fold) | needed], np.random.default_rng(fold))
        for row, record in table.record[table.fold == fold].items():
            scores = (window_scores(*map(network.classify, record[name])) for name in SCALES)
            peaks[row] = np.max([score.max(axis=(0, 1)) for score in scores], axis=0)
        networks.append(list(vars(network).values()))
    thresholds = []
    for code, column in enumerate(peaks.T):
        others = table.code != code
        level = max(np.quantile(column[others], 1 - FALSE_ALARMS), LEAST_THRESHOLD)
        thresholds.append(level + (1 - level) / (1 + table.group[others].nunique()))
    hidden, bias, output, offset, _ = zip(*networks, strict=True)
    mean = np.vstack(output) / FOLDS, np.mean(offset, axis=0)
    return Scanner(np.hstack(hidden), np.hstack(bias), *mean, np.minimum(thresholds, 0.95))


def _altered(clip: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One step at another pace, in other light, and through haze."""
    pace = min(rng.choice([0.5, 0.75, 1, 1, 1, 2]), len(clip) // STEP)
    frames = (np.arange(STEP) * pace).astype(int)
    light = np.eye(3) * rng.uniform(0.8, 1.5) + rng.normal(0, 0.1, (3, 3))
    lit = clip[frames + rng.integers(len(clip) - frames[-1])] @ light.astype(np.float32)
    haze = rng.uniform(0, 0.6)
    return np.rint(lit.clip(0, 255) * (1 - haze) + haze * rng.uniform(0, 220))


def _faked(picture: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Steps that only look like a class: a picture of it that blinks, shakes or is noisy."""
    patch, hold = rng.choice([4, 8, 16, 64]), rng.integers(1, 7)
    t, y, x = np.ogrid[:STEP, : picture.shape[0], : picture.shape[1]]
    dimming = rng.random((STEP, 64, 64, 1)).round(rng.choice([0, 2])) * rng.uniform(0.4, 1)
    yield picture * (1 - dimming[(t + rng.integers(hold)) // hold, y // patch, x // patch])
    shifts = rng.normal(rng.normal(0, 1, 2), 0.7, (STEP, 2)).cumsum(axis=0).round().astype(int)
    yield np.array([np.roll(picture, shift, (0, 1)) for shift in shifts])
    yield picture + 2 ** rng.uniform(-1, 3) * rng.standard_normal((STEP, y.size, x.size, 1))


def _tiles(steps: list[np.ndarray]) -> np.ndarray:
    return np.vstack([row for step in steps for grid in local_features(step) for row in grid])


def _pool(table: pd.DataFrame, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
    """Tiles, with their classes (-1 for none) and videos. Those that move more are drawn more."""
    drawn = []
    for (code, video), records in table.groupby(["code", "video"]).record:
        count = POOL / table.code.nunique() / table.video[table.code == code].nunique()
        for name, share in SHARES.items():
            tiles = np.vstack([r[name].reshape(-1, r[name].shape[-1]) for r in records])
            weights = np.sqrt(tiles[:, 0], dtype=float)
            tiles = rng.choice(tiles, int(count * share) + 1, p=weights / weights.sum())
            drawn.append(
                (tiles, *np.full((len(tiles), 2), -1 if name == "faked" else (code, video)).T)
            )
    return tuple(map(np.concatenate, zip(*drawn, strict=True)))


def _learn(table: pd.DataFrame, rng: np.random.Generator) -> Scanner:
    """One network, by Adam on the cross-entropy."""
    tiles, codes, videos = _pool(table, rng)
    motion, rows = np.hsplit(tiles.astype(np.float32), [1])
    centre, scale = rows.mean(axis=0), rows.std(axis=0) + 0.02
    rows, targets = (rows - centre) / scale, np.eye(codes.max() + 2, dtype=np.float32)
    if codes.max() < FEW_CLASSES:
        codes = _without_background(rows, codes)
    shapes = (len(scale), UNITS), UNITS, (UNITS, len(targets)), len(targets)
    weights = hidden, bias, output, offset = [
        0.13 * rng.standard_normal(s, np.float32) for s in shapes
    ]
    means, squares = ([np.zeros_like(w) for w in weights] for _ in range(2))
    trust, batches = np.ones(len(rows)), np.clip(BATCHES * len(targets), 32, 256)
    for turn in range(ROUNDS):
        odds = (
            trust
            * (np.bincount(videos + 1) / np.bincount(videos + 1, trust).clip(1e-9))[videos + 1]
        )
        for batch in rng.choice(len(rows), (batches, BATCH), p=odds / odds.sum()):
            x, y = _blended(rows[batch], motion[batch], codes[batch], rng)
            units = np.maximum(x @ hidden + bias, 0)
            error = (softmax(units @ output + offset) - targets[y]) / BATCH
            back = error @ output.T * (units > 0)
            slopes = x.T @ back, back.sum(axis=0), units.T @ error, error.sum(axis=0)
            for weight, slope, mean, square in zip(weights, slopes, means, squares, strict=True):
                slope += 2e-4 * weight
                mean += 0.1 * (slope - mean)
                square += 0.01 * (slope**2 - square)
                weight -= 0.004 * (1 - turn / ROUNDS / 1.5) * mean / (np.sqrt(square) + 1e-8)
        network = Scanner(
            hidden / scale[:, None], bias - centre / scale @ hidden, output, offset, np.empty(0)
        )
        # A video's tiles that other classes share, such as its background, are drawn ever less.
        chances = network.classify(tiles).chances[:, :-1] + 1e-9
        own = chances[range(len(codes)), codes] / chances.sum(axis=1)
        trust *= np.where((codes < 0) | (turn == 0), 1, (own / 0.6).clip(0.3, 1))
    return network


def _without_background(rows: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """The classes, once each has given up its tiles that lie near those of a less distinct one."""
    some, nearest, gaps = np.flatnonzero(codes >= 0)[::16], codes.copy(), np.zeros(len(codes))
    for code in range(codes.max() + 1):
        own, others = codes == code, some[codes[some] != code]
        index, gaps[own] = pairwise_distances_argmin_min(rows[own], rows[others])
        nearest[own] = codes[others[index]]
    best = pd.Series(gaps).groupby(codes).quantile(0.97)
    limit, theirs = best[codes].to_numpy(), best[nearest].to_numpy()
    return np.where((1.15 * theirs < limit) & (1.4 * gaps < limit), nearest, codes)


def _blended(
    rows: np.ndarray, motion: np.ndarray, codes: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Tiles that partly show another. Those with another class's colours, or far out, are none."""
    others, lot = np.roll(rows, 1, axis=0), rng.random(len(rows))
    area = rng.uniform(-0.5, 0.5, motion.shape).clip(0).astype(np.float32)
    theirs = area * np.roll(motion, 1)
    rows = rows + (others - rows) * np.minimum(theirs / (theirs + (1 - area) * motion), 0.5)
    swapped, far = (lot < 0.12) & (codes != np.roll(codes, 1)), lot > 0.95
    rows[swapped, COLOUR - 1 :] = others[swapped, COLOUR - 1 :]
    rows += np.where(far, 2, 0.3)[:, None] * rng.standard_normal(rows.shape, np.float32)
    return rows, np.where(swapped | far, -1, codes)
