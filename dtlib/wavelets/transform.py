"""The 3D dual-tree complex wavelet transform of a clip (paper B)."""

from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from dtlib.wavelets.engine.pyramid import BANDS, LEVELS, Pyramid
from dtlib.wavelets.engine.tile import COMPLEX, MAGNITUDES


def wavelet_subbands(
    clip: ArrayLike, levels: int = LEVELS, *, filters: str = "kingsbury"
) -> list[np.ndarray]:
    """The complex subbands of the dual-tree transform, as `dtcwt.Transform3d` gives them.

    Parameters
    ----------
    clip : array of shape (frames, height, width)
        uint16 is divided by 257, and other types are taken as they are. An odd side gains a copy
        of its last slice. Each side must exceed 2 ** (levels - 1).
    levels : int
        Each level halves the sides, rounding up.
    filters : {"kingsbury", "free"}
        Kingsbury's filters, which he supplies for research only, or dtlib's own, which anyone may
        use. Their subbands are alike in shape and direction, but not in value.

    Returns
    -------
    list of ndarray
        Per level, shape (t, y, x, 28). Each `level[..., band]` is contiguous. The type is
        complex64, or complex128 where the clip's values are too large or small for that.

    Examples
    --------
    >>> [level.shape for level in wavelet_subbands(np.zeros((15, 32, 48)))]
    [(8, 16, 24, 28), (4, 8, 12, 28)]
    """
    pyramid = Pyramid(clip, levels, filters)
    subbands = (level.coefficients.view(np.complex64) for level in pyramid.transform(COMPLEX))
    return [pyramid.bands_last(level) for level in subbands]


def subband_magnitudes(
    clip: ArrayLike, levels: int = LEVELS, *, filters: str = "kingsbury"
) -> list[np.ndarray]:
    """The absolute values of `wavelet_subbands`, in less time and half the memory."""
    pyramid = Pyramid(clip, levels, filters)
    return [pyramid.bands_last(level.coefficients) for level in pyramid.transform(MAGNITUDES)]


def subband_directions() -> np.ndarray:
    """The direction of each subband's nominal centre frequency, the same at every level.

    Each of the 28 rows is a unit vector (ft, fy, fx), with fx > 0. Its subband answers
    cos(ft t + fy y + fx x): stripes that lie across (fy, fx), and drift along it at
    -ft / hypot(fy, fx) pixels a frame.
    """
    # The lowpass centres on π/4 and the highpass on 3π/4. Each octant splits in four by sign.
    octants = np.array([(t, y, x) for x, t, y in product((1, 3), repeat=3)][1:])
    signs = np.array([(t, y, 1) for t, y in product((1, -1), repeat=2)])
    centres = (octants[:, None] * signs).reshape(BANDS, 3)
    return centres / np.linalg.norm(centres, axis=1, keepdims=True)
