"""The statistics behind each block of `features.describe`, on grey levels from 0 to 255."""

from collections.abc import Callable

import numpy as np

from dtlib.simd.jit import kernel
from dtlib.video.read import LUMA
from dtlib.wavelets import signature_and_magnitudes, subband_directions

DEPTH = 3  # levels of the wavelet transform
OPPONENTS = np.array([[1, -1, 0], [0.5, 0.5, -1], [-0.5, 1, -0.5], [1, 0, -1]], np.float32)

# Mirroring t, y or x permutes the four subbands of each of the seven octants. Their mean ignores
# direction, and their three balances tell up from down, left from right, and the two diagonals.
_T, _Y, _ = np.sign(subband_directions()).T
_KINDS, _OCTANT = np.unique(np.abs(subband_directions()), axis=0, return_inverse=True)
_MEAN = np.eye(7, dtype=np.float32)[:, _OCTANT.ravel()] / 4
_BALANCES = _MEAN * np.array([_T * _Y, _T, _Y])[:, None]


def subband_statistics(clip: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Log statistics of each octant of subbands, and apart from them its signed balances."""
    fits, subbands = signature_and_magnitudes(clip, DEPTH, filters="free")
    gumbels, features, drifts = fits.reshape(DEPTH, -1, 2), [], []
    for level, magnitudes in enumerate(subbands):
        faint = 0.1 * 2**level  # about the size of rounding errors
        bands = np.moveaxis(magnitudes, -1, 0)
        octants = np.tensordot(_MEAN, bands, 1)
        places = octants.mean(axis=1)
        moving = places[_KINDS[:, 0] > 0.5].mean(axis=0) + 1e-3
        size, local, logs = (np.log(x + faint) for x in (places.mean((1, 2)), places, octants))
        spreads = places.std(axis=(1, 2)), octants.std(axis=1).mean(axis=(1, 2))
        shapes = np.log(np.vstack([np.abs(_MEAN @ gumbels[level]).T, *spreads]) + faint) - size
        balances = np.tensordot(_BALANCES, bands.mean(axis=1), 1) / (places + faint)
        balances = balances.reshape(-1, *moving.shape)
        # How fast the magnitudes themselves vary along t, y and x: a second-order scattering.
        rough = [np.abs(np.diff(logs, axis=axis)).mean(axis=(1, 2, 3)) for axis in (1, 2, 3)]
        features += [size, size - size.mean(), *shapes]
        features.append(_mean_and_sd(local - local.mean(axis=0), moving))
        features.append(np.log(0.02 + np.r_[*rough, _mean(np.abs(balances), moving)]))
        drifts.append(_mean(balances, moving))
    return np.concatenate(features), np.concatenate(drifts)


def flow_statistics(clip: np.ndarray, lag: int) -> tuple[np.ndarray, np.ndarray]:
    """Statistics of Lucas and Kanade's optical flow in cells of 4×4, and its mean heading."""
    stride = max(1, (len(clip) - lag) // 10)
    before, after = clip[:-lag:stride], clip[lag::stride]
    y, x = np.diff(before + after, axis=1), np.diff(before + after, axis=2)
    y, x, t = (y[..., 1:] + y[..., :-1]) / 4, (x[:, 1:] + x[:, :-1]) / 4, after - before
    t = (t[:, 1:, 1:] + t[:, 1:, :-1] + t[:, :-1, 1:] + t[:, :-1, :-1]) / 4
    u, v, explained, moving = optical_flow(x, y, t, cell_products)
    speed = np.hypot(u, v) + 0.01
    heading = np.array([u, v]) / speed
    maps = np.array([np.log(speed) / 4, explained, heading[1], *np.abs(heading)])
    across, down = (heading * moving).sum(axis=1) / moving.sum(axis=0)
    steady = np.array([np.hypot(across, down), np.abs(across), down])
    agreements = [
        np.sum(np.multiply(*_apart(heading, axis + 1, n)) * _apart(moving, axis, n)[0])
        / (_apart(moving, axis, n)[0].sum() or 1)
        for axis, n in ((0, 1), (0, 2), (1, 1), (2, 1))
    ]
    overall = _mean(heading, moving)
    trusted = _mean(maps, moving * (explained + 0.01))
    cells = _mean_and_sd(maps, moving), trusted, _quantiles(maps[:2])
    steadiness = _mean_and_sd(steady, moving.mean(axis=0))
    return np.r_[*cells, steadiness, np.abs(overall), agreements], overall


def optical_flow(x: np.ndarray, y: np.ndarray, t: np.ndarray, mean: Callable) -> tuple:
    """Lucas and Kanade's flow across and down, the share of the change that it explains, and the
    size of that change. `mean(a, b)` averages the product of two of the gradients.
    """
    xx, yy, xy, xt, yt, tt = map(mean, (x, y, x, x, y, t), (x, y, y, t, t, t))
    xx, yy = np.array([xx, yy]) + 0.05 * (xx + yy + 1)  # damping, for cells with one edge or none
    u, v = np.array([xy * yt - yy * xt, xy * xt - xx * yt]) / (xx * yy - xy * xy)
    return u, v, -(u * xt + v * yt) / (tt + 0.02), np.sqrt(tt) + 1e-3


def cell_products(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The mean of a × b in each cell of 4×4 pixels."""
    return halved(halved(a * b))


def difference_moments(some: np.ndarray, clip: np.ndarray) -> list[tuple[float, ...]]:
    """The size, sparseness and two skews of nine differences. Flakes are sparse and bright."""
    moving, step = some - clip.mean(axis=0), len(clip) // len(some)
    rows = [np.diff(x, n, axis) for x in (some, moving) for n, axis in ((2, 1), (2, 2), (1, 1))]
    change = np.diff(clip, axis=0)
    rows += [moving, change[::step], change[1::step] - change[:-1:step]]
    return [_moments(values.ravel()) for values in rows]


@kernel(fastmath={"reassoc"})  # sums in any order, so that they vectorise
def _moments(values: np.ndarray) -> tuple[float, ...]:
    size = power = skew = sign = 0.0
    for i in range(len(values)):
        value, magnitude = values[i], abs(values[i])
        size, power, skew = size + magnitude, power + value * value, skew + value * magnitude
        sign += value / (magnitude + np.float32(0.5))
    n = len(values)
    size, power = size / n + 0.05, power / n + 0.05**2
    return np.log(size), np.log(np.sqrt(power) / size), skew / n / power, 3 * sign / n


def edge_statistics(clip: np.ndarray) -> np.ndarray:
    """The strength and orientation of edges, everywhere and where things move."""
    some = clip[::4]
    y, x = (
        np.abs(some[:, 1:, 1:] - by).mean(axis=0) for by in (some[:, :-1, 1:], some[:, 1:, :-1])
    )
    maps = np.array([np.log(y + x + 0.1) / 2, np.log((y + 0.1) / (x + 0.1))])
    moving = np.abs(some - some.mean(axis=0)).mean(axis=0)[1:, 1:] + 0.01
    return np.r_[_quantiles(maps), _mean_and_sd(maps, moving)]


def brightness_statistics(clip: np.ndarray) -> np.ndarray:
    some = clip[None, ::4] / 85
    lit = _mean_and_sd(some, np.abs(some[0] - some[0].mean(axis=0)) + 1e-4)
    return np.r_[_quantiles(some, 5), lit, some.mean(), some.std(), lit[0] - some.mean()]


def change_correlations(clip: np.ndarray) -> list[list[float]]:
    """How far a change extends along t, y and x, and whether it falls or rises."""
    change = np.diff(clip, axis=0)
    change /= np.sqrt(np.abs(change) + 0.3)  # the root keeps a few strong edges from ruling
    power = np.mean(change * change) + 1e-3

    def alike(a: np.ndarray, b: np.ndarray) -> float:
        return np.einsum("tyx,tyx->", a, b) / (a.size * power)

    return [
        [alike(*_apart(change, axis, n)) for axis in range(3)]
        + [alike(change[1:, n:], change[:-1, :-n]) - alike(change[:-1, n:], change[1:, :-n])]
        for n in (1, 2, 4)
    ]


def colour_statistics(rgb: np.ndarray) -> np.ndarray:
    """Opponent colours: overall, where it is moving, bright or dark, and as grey levels vary."""
    grey, opponents = np.tensordot(LUMA.astype("f4"), rgb, 1), np.tensordot(OPPONENTS, rgb, 1)
    tints = opponents / (grey + 30)
    hue, saturation = np.arctan2(tints[1], tints[0]), np.hypot(tints[0], tints[1])
    tints, moving = np.concatenate([tints, saturation[None]]), grey - grey.mean(axis=0)
    signed = [_quantiles(tints, 5), _mean_and_sd(tints, np.abs(moving) + 0.01)]
    signed += [_mean(tints, grey**3 + 1), _mean(tints, (grey + 10) ** -2)]
    ratios = []
    for colours, greys in (
        (opponents[:3] - opponents[:3].mean(axis=1, keepdims=True), moving),
        (np.diff(opponents[:3], axis=2), np.diff(grey, axis=1)),
    ):
        signed.append(np.mean(colours * greys, axis=(1, 2, 3)) / (np.mean(greys**2) + 0.01))
        ratios.append((np.abs(colours).mean(axis=(1, 2, 3)) + 0.05) / (np.abs(greys).mean() + 0.05))
    # Many hues lie at exactly 45°, between two bins, where processors' last digits would decide.
    bins = np.rint(hue * (6 / np.pi) + 1e-3).astype(int).ravel() % 12
    signed.append(np.bincount(bins, np.minimum(saturation, 0.3).ravel(), 12) * (4 / hue.size))
    values = np.concatenate(signed)
    return np.r_[np.sign(values) * np.sqrt(np.abs(values)), np.log(ratios).ravel() / 3]


def halved(clip: np.ndarray) -> np.ndarray:
    """Means of 2×2 pixels, which also quiet the noise of sensor and codec."""
    frames = np.ascontiguousarray(clip, np.result_type(clip, 1.0))
    means = _halved(frames.reshape(-1, *clip.shape[-2:]))
    return means.reshape(clip.shape[:-2] + means.shape[1:])


@kernel()
def _halved(frames: np.ndarray) -> np.ndarray:
    means = np.empty((len(frames), frames.shape[1] // 2, frames.shape[2] // 2), frames.dtype)
    for t, y in np.ndindex(means.shape[:2]):
        above, below, row = frames[t, 2 * y], frames[t, 2 * y + 1], means[t, y]
        for x in range(len(row)):
            row[x] = ((above[2 * x] + below[2 * x]) + (above[2 * x + 1] + below[2 * x + 1])) / 4
    return means


def _apart(values: np.ndarray, axis: int, n: int) -> tuple[np.ndarray, np.ndarray]:
    """Two views whose items lie `n` apart along an axis."""
    whole = (slice(None),) * axis
    return values[*whole, n:], values[*whole, :-n]


def _mean(maps: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return maps.reshape(len(maps), -1) @ weights.ravel() / weights.sum()


def _mean_and_sd(maps: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each map's weighted mean, then each one's standard deviation."""
    means = _mean(maps, weights)
    return np.r_[means, np.sqrt(np.maximum(_mean(maps * maps, weights) - means**2, 0))]


def _quantiles(maps: np.ndarray, count: int = 3) -> np.ndarray:
    shares = np.array({3: (0.1, 0.5, 0.9), 5: (0.02, 0.15, 0.5, 0.85, 0.98)}[count])
    ordered = np.sort(maps.reshape(len(maps), -1))  # several times faster than np.quantile
    return ordered[:, np.rint(shares * (ordered.shape[1] - 1)).astype(int)].ravel()
