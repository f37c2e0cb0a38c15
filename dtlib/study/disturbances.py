"""Classifiers that learn from clean clips, and are tested on disturbed ones."""

from dataclasses import replace

import numpy as np

from dtlib.datasets import Dataset
from dtlib.learn.protocols import Protocol, k_fold
from dtlib.video.levels import grey_levels


def noise(clip: np.ndarray, rng: np.random.Generator, spread: float = 5) -> np.ndarray:
    """Gaussian noise with a standard deviation of `spread` grey levels."""
    return clip + spread * rng.standard_normal(clip.shape, np.float32)


def specks(clip: np.ndarray, rng: np.random.Generator, percent: float = 0.05) -> np.ndarray:
    """That percentage of the voxels turns white."""
    return np.where(rng.random(clip.shape, np.float32) < percent / 100, 255, clip)


def flash(clip: np.ndarray, rng: np.random.Generator, gain: float = 2) -> np.ndarray:
    """One frame is `gain` times as bright."""
    flashed = clip.copy()
    flashed[rng.integers(len(clip))] *= gain
    return flashed


def disturbed(data: Dataset, seed: int = 0) -> tuple[Dataset, dict[str, Protocol]]:
    """A set with disturbed copies of one of up to four folds, and the protocols to run on it.

    Each protocol trains on the other folds. One tests the "clean" fold, and each of the others its
    copy after one of the functions above, rounded to 8 bits.
    """
    train, test = k_fold(data.labels, 4, repeats=1, seed=seed).splits[0]
    clips, tests, rng = list(data.clips), {"clean": test}, np.random.default_rng(seed)
    for disturb in (noise, specks, flash):
        tests[disturb.__name__] = len(clips) + np.arange(len(test))
        changed = (disturb(grey_levels(data.clips[index]), rng) for index in test)
        clips += [clip.round().clip(0, 255).astype(np.uint8) for clip in changed]
    origins = np.r_[np.arange(len(data.clips)), np.tile(test, len(tests) - 1)]
    labels, groups = data.labels[origins], data.groups[origins]
    whole = Dataset(data.name, data.caption, clips, labels, groups)
    whole = replace(whole, generated=data.generated, grouped=data.grouped)
    return whole, {name: Protocol(name, labels, [(train, tests[name])]) for name in tests}
