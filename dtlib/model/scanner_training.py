"""Teaching the scanner from labelled videos, which do not say where in them a class is."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator
from sklearn.metrics import pairwise_distances_argmin_min

from dtlib.core.cache import record
from dtlib.core.parallel import Workers
from dtlib.learn.protocols import inner_folds
from dtlib.model.augmentation import altered, faked, shrunk
from dtlib.model.local import COLOURS, SCANNED, STEP, local_features
from dtlib.model.scanner import Scanner, forward, in_grey_levels, window_scores
from dtlib.video.windows import Format, sample

MOST_VIDEOS = 400
EXCERPTS = 256  # of two steps. The videos share them, one to eight each
# The share of a video's examples that comes from each scale, from altered copies and from fakes.
SCALES = {"128": 0.07, "64": 0.07, "32": 0.05, "16": 0.03}
SHARES = SCALES | {"altered": 0.55, "faked": 0.23}
NETWORKS, UNITS, POOL, ROUNDS, BATCHES, BATCH = 3, 64, 60000, 8, 6, 256
LENIENCE = 1.5  # taken from the log-odds of none, whose examples are made to be hard
FALSE_ALARMS = 0.03  # the share of other classes' excerpts that may pass a threshold
LEAST_THRESHOLD = 0.22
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
        small = shrunk(clip)
        # Few videos are altered alike, or an alteration would become the mark of a class.
        rng = np.random.default_rng(len(records) if most > 4 else int(np.abs(small[0]).sum()))
        parts = [*map(np.array, steps), _tiles(altered(small, rng)), _tiles(faked(small, rng))]
        records.append(record(**dict(zip(SHARES, map(np.float16, parts), strict=True))))
    return np.array(records)


def fit_scanner(videos: Sequence[np.ndarray], codes: np.ndarray, groups: np.ndarray) -> Scanner:
    """Average three networks. Each leaves out a third of the recordings, to set the thresholds."""
    table = pd.DataFrame({"code": codes, "group": groups, "video": range(len(videos))})
    table = table.assign(record=list(map(list, videos))).explode("record", ignore_index=True)
    table = table.sort_values("code", kind="stable", ignore_index=True)
    # A class with few recordings leaves out excerpts instead.
    few = table.groupby("code").group.transform("nunique") < NETWORKS
    units = pd.factorize(np.where(few, ~table.index, pd.factorize(table.group)[0]))[0]
    folds = inner_folds(table.code.to_numpy(), units, NETWORKS)
    networks, peaks = [], np.zeros((len(table), codes.max() + 1))
    for fold in range(NETWORKS):
        network = _learn(table[folds != fold], np.random.default_rng(fold))
        for row, tiles in table.record[folds.clip(0) == fold].items():  # every excerpt is scored
            scores = (window_scores(*map(network.classify, tiles[name])) for name in SCALES)
            peaks[row] = np.max([score.max(axis=(0, 1)) for score in scores], axis=0)
        networks.append(list(vars(network).values()))
    thresholds = []
    for code, column in enumerate(peaks.T):
        others = table.code != code
        level = max(np.quantile(column[others], 1 - FALSE_ALARMS), LEAST_THRESHOLD)
        thresholds.append(level + (1 - level) / (1 + table.group[others].nunique()))
    hidden, bias, output, offset, centres, whitening, _ = zip(*networks, strict=True)
    wide = np.hstack(hidden), np.hstack(bias), np.vstack(output) / NETWORKS
    means = np.mean(offset, axis=0), np.mean(centres, axis=0), np.mean(whitening, axis=0)
    return Scanner(*wide, *means, np.minimum(thresholds, 0.95))


def _tiles(steps: Iterable[np.ndarray]) -> np.ndarray:
    """All the tiles of some steps, which are described side by side, since that is quicker."""
    grids = local_features(np.concatenate([*steps], 2, dtype=np.float32).clip(0, 255).round())
    return np.vstack([row for grid in grids for row in grid])


def _pool(table: pd.DataFrame, rng: Generator) -> tuple[np.ndarray, ...]:
    """Tiles, drawn by motion, with their classes and videos (-1 for none), and which are real."""
    drawn, owners = [], []
    counts = POOL / table.code.nunique() / table.groupby("code").video.nunique()
    for (code, video), records in table.groupby(["code", "video"]).record:
        for name, share in SHARES.items():
            tiles = np.vstack([r[name].reshape(-1, r[name].shape[-1]) for r in records])
            odds = np.sqrt(tiles[:, 0], dtype=float)
            drawn.append(rng.choice(tiles, int(counts[code] * share) + 1, p=odds / odds.sum()))
            owner = (-1, -1) if name == "faked" else (code, video)
            owners.append(np.tile([*owner, name in SCALES], (len(drawn[-1]), 1)))
    return np.vstack(drawn, dtype=np.float32), *np.vstack(owners).T


def _learn(table: pd.DataFrame, rng: Generator) -> Scanner:
    """One network, and the Gaussian of the tiles that it takes for each class."""
    tiles, codes, videos, real = _pool(table, rng)
    motion, rows = np.hsplit(tiles, [1])
    centre, scale = rows.mean(axis=0), rows.std(axis=0) + 0.02
    rows = (rows - centre) / scale
    if codes.max() < FEW_CLASSES:
        codes = _without_background(rows, codes, real > 0)
    (hidden, bias, output, offset), trust = _descend(rows, motion, codes, videos, rng)
    offset[-1] -= LENIENCE
    centres, whitening = [], []
    for code, recordings in table.groupby("code").group.nunique().items():
        own = codes == code
        some = rng.choice(rows[own], 2000, p=trust[own] / trust[own].sum())
        offsets = some - some.mean(axis=0)
        covariance = offsets.T @ offsets / len(some) + 0.15 * np.eye(len(scale))
        matrix = np.linalg.inv(np.linalg.cholesky(covariance)).T.astype(np.float32)
        # The fewer its recordings, the farther a class's new tiles lie from those that it has.
        limit = (np.median(np.sum((offsets @ matrix) ** 2, axis=1)) + 1) * (1.3 + 8 / recordings)
        centres.append(centre + scale * some.mean(axis=0))
        whitening.append(matrix / scale[:, None] / np.sqrt(limit))
    layer = hidden / scale[:, None], bias - centre / scale @ hidden
    return Scanner(*layer, output, offset, np.array(centres), np.array(whitening), np.empty(0))


def _descend(
    rows: np.ndarray, motion: np.ndarray, codes: np.ndarray, videos: np.ndarray, rng: Generator
) -> tuple[list[np.ndarray], np.ndarray]:
    """Adam on the cross-entropy. Return the weights, and the trust left in each tile's label."""
    targets, odds = np.eye(codes.max() + 2, dtype=np.float32), np.ones(len(rows))
    shapes = (rows.shape[1], UNITS), UNITS, (UNITS, len(targets)), len(targets)
    weights = [0.13 * rng.standard_normal(shape, np.float32) for shape in shapes]
    means, squares = ([np.zeros_like(w) for w in weights] for _ in range(2))
    batches = np.clip(BATCHES * len(targets), 32, 256)
    noise = rng.standard_normal((16 * BATCH, rows.shape[1]), np.float32)  # slow to draw each time
    for turn in range(ROUNDS):
        for batch in rng.choice(len(rows), (batches, BATCH), p=odds / odds.sum()):
            x, y = _blended(rows[batch], motion[batch], codes[batch], rng)
            x += 0.3 * rng.choice(noise, BATCH)
            units, chances = forward(x, *weights)
            error = (chances - targets[y]) / BATCH
            back = error @ weights[2].T * (units > 0)
            slopes = x.T @ back, back.sum(axis=0), units.T @ error, error.sum(axis=0)
            for weight, slope, mean, square in zip(weights, slopes, means, squares, strict=True):
                slope += 2e-4 * weight
                mean += 0.1 * (slope - mean)
                square += 0.01 * (slope**2 - square)
                weight -= 0.004 * (1 - turn / ROUNDS) * mean / (np.sqrt(square) + 1e-8)
        if turn:  # a video's tiles that look like others, as its background may, are drawn less
            chances = forward(rows, *weights)[1]
            odds *= np.where(codes < 0, 1, np.sum(chances * targets[codes], 1) / 0.6).clip(0.3, 1)
            odds /= pd.Series(odds).groupby(videos).transform("mean").to_numpy()
    return weights, odds


def _without_background(rows: np.ndarray, codes: np.ndarray, real: np.ndarray) -> np.ndarray:
    """The classes, once each has given up its tiles that lie near those of a less distinct one."""
    rows = rows / (rows[real].std(axis=0) + 0.05)
    rows[:, -COLOURS:] *= 2.5  # they are few, and steadier than the rest
    # A tile that was drawn many times is looked up once.
    _, firsts, twins = np.unique(np.c_[codes, rows.sum(axis=1)], True, True, axis=0)
    some = firsts[codes[firsts] >= 0][:: len(firsts) // 6000 + 1]
    nearest, gaps = codes.copy(), np.zeros(len(codes))
    for code in range(codes.max() + 1):
        own, others = firsts[codes[firsts] == code], some[codes[some] != code]
        index, gaps[own] = pairwise_distances_argmin_min(rows[own], rows[others])
        nearest[own] = codes[others[index]]
    nearest, gaps = nearest[firsts[twins]], gaps[firsts[twins]]
    best = pd.Series(gaps[real]).groupby(codes[real]).quantile(0.97)
    limit, theirs = best.reindex(codes).to_numpy(), best.reindex(nearest).to_numpy()
    return np.where((1.15 * theirs < limit) & (1.4 * gaps < limit), nearest, codes)


def _blended(
    rows: np.ndarray, motion: np.ndarray, codes: np.ndarray, rng: Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Tiles that partly show another. Those that take another class's colours are none."""
    others, area = np.roll(rows, 1, axis=0), (rng.random(motion.shape, np.float32) - 0.5).clip(0)
    theirs = area * np.roll(motion, 1)
    rows = rows + (others - rows) * np.minimum(theirs / (theirs + (1 - area) * motion), 0.5)
    swapped = (rng.random(len(rows)) < 0.15) & (codes != np.roll(codes, 1))
    rows[swapped, -COLOURS:] = others[swapped, -COLOURS:]
    return rows, np.where(swapped, -1, codes)
