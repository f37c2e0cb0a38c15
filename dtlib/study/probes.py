"""Measurements other than accuracy on clean clips: time, fit, and change under a disturbance."""

from functools import partial
from time import perf_counter
from timeit import timeit

import numpy as np
import pandas as pd

from dtlib.rivals import dwt_subbands
from dtlib.video.levels import grey_levels
from dtlib.walks import walk_signature
from dtlib.wavelets import FLOOR, subband_magnitudes


def walk_seconds(clip: np.ndarray, laps: int = 5) -> pd.Series:
    """Seconds for a signature, by N, with the clip mirrored to sizes 64 times apart.

    Each is the best of `laps`. The sizes take turns, and every lap covers as many voxels, so that
    a busy machine slows them all alike.
    """
    shapes = [(16, 32, 32), (16, 64, 64), (64, 64, 64), (64, 128, 128)]
    whole = np.pad(clip, [(0, side) for side in shapes[-1]], "symmetric")
    parts = [whole[:t, :y, :x].copy() for t, y, x in shapes]

    def lap(part: np.ndarray) -> float:
        runs = parts[-1].size // part.size
        return timeit(partial(walk_signature, part), timer=perf_counter, number=runs) / runs

    return pd.DataFrame({part.size: lap(part) for part in parts} for _ in range(laps)).min()


def growth(seconds: pd.Series) -> float:
    """The power of N that fits `walk_seconds` best."""
    if not (seconds > 0).all():
        raise ValueError(f"the clock is too coarse to time the walks: it gave {seconds.tolist()}")
    return float(np.polyfit(np.log(seconds.index), np.log(seconds), 1)[0])


def shift_swings(clip: np.ndarray) -> pd.Series:
    """How much level 2's magnitudes vary as a patch of the clip shifts: s.d. in percent of mean.

    The patch stands alone: over a whole texture, any transform's swings would average out.
    """
    patch = grey_levels(clip[:8, :8, :8])
    volume = np.pad(patch - patch.mean(), 12)
    shifted = [np.roll(volume, shift, axis=(0, 1, 2)) for shift in range(4)]
    swings = {}
    for name, transform in {"DT-CWT": subband_magnitudes, "DWT": dwt_subbands}.items():
        sizes = np.sqrt([(transform(moved, 2)[-1] ** 2).sum((0, 1, 2)) for moved in shifted])
        swings[name] = 100 * np.mean(sizes.std(axis=0) / sizes.mean(axis=0).clip(FLOOR))
    return pd.Series(swings, dtype=float)
