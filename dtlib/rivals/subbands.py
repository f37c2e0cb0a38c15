"""Paper B's baselines: the ordinary wavelet transform (DWT), and the energy feature."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from dtlib.core.checks import one_of
from dtlib.video.levels import compact_levels
from dtlib.wavelets import BANDS, CELL, FLOOR, LEVELS, block_medians, fit_gumbel, subband_magnitudes
from dtlib.wavelets.engine.pyramid import check_levels

SUBBANDS = {"dtcwt": BANDS, "dwt": 7}


def dwt_subbands(clip: ArrayLike, levels: int = LEVELS) -> list[np.ndarray]:
    """The real subbands of each level, as (t, y, x, 7), with Daubechies' four-tap filters.

    Borders are mirrored and each level halves each side, as in the dual-tree transform.
    """
    import pywt

    low, subbands = compact_levels(clip, least=1).astype(np.float32), []
    for _ in range(check_levels(low.shape, levels)):
        bands = pywt.dwtn(low, "db2", mode="symmetric")
        low, *details = (bands[key][1:, 1:, 1:] for key in sorted(bands))
        subbands.append(np.moveaxis(np.array(details), 0, -1))
    return subbands


def dwt_gumbel(clip: ArrayLike, levels: int = LEVELS, block: Sequence[int] = CELL) -> np.ndarray:
    """Paper B's (location, scale) for each subband of the DWT."""
    bands = (band for level in dwt_subbands(clip, levels) for band in np.moveaxis(level, -1, 0))
    return np.array([fit_gumbel(block_medians(np.abs(band), block)) for band in bands])


def energy(clip: ArrayLike, transform: str = "dtcwt", levels: int = LEVELS) -> np.ndarray:
    """Energy-style: for each subband, its magnitudes' variance and its energy's entropy in bits.

    `transform` is "dtcwt", the dual tree with 28 subbands a level, or "dwt", the ordinary one with
    7. `clip` and `levels` are as in `dtlib.wavelet_subbands`.
    """
    transform = one_of("transform", transform, SUBBANDS)
    decompose = dwt_subbands if transform == "dwt" else subband_magnitudes
    features = []
    for level in decompose(compact_levels(clip, least=1), levels):
        sizes = np.abs(np.moveaxis(level, -1, 0)).reshape(SUBBANDS[transform], -1)
        power = sizes * sizes
        total = power.sum(axis=1).astype(float)
        variance = np.maximum(total / sizes.shape[1] - sizes.mean(axis=1) ** 2, 0)
        weighted = np.vecdot(power, np.log(power + 1e-30)) / np.log(2)  # log2 is far slower
        entropy = np.log2(total + 1e-30) - weighted / (total + 1e-30)
        # A still subband holds only rounding noise, whose entropy would be as high as a texture's.
        entropy[total < FLOOR**2 * sizes.shape[1]] = 0
        features.append(np.column_stack([variance, entropy]))
    return np.concatenate(features)
