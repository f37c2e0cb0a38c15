"""Seeded moving textures, for machines that have no real video.

The arithmetic is float64, so that processors' last digits do not reach the 8-bit pixels.
"""

from collections.abc import Callable, Sequence

import numpy as np

from dtlib.core.checks import sides, whole_number
from dtlib.video.geometry import MAX_SIDE

MAX_VOXELS = 1 << 24


class _Scene:
    """One take of a texture: its grid, its random numbers, and its own scale and pace."""

    def __init__(self, shape: tuple[int, ...], rng: np.random.Generator) -> None:
        self.shape, self.rng = shape, rng
        self.zoom, self.pace = rng.uniform(0.8, 1.25, 2).tolist()
        self.t, self.y, self.x = np.ix_(*(np.arange(float(n)) for n in shape))

    def noise(self, life: float, height: float, width: float) -> np.ndarray:
        """Smooth noise of unit variance, whose blobs have these extents in frames and pixels."""
        extents = [life / self.pace, height * self.zoom, width * self.zoom]
        cells = [max(4, round(n / extent)) for n, extent in zip(self.shape, extents, strict=True)]
        field = self.rng.standard_normal(cells)
        for n, extent, count in zip(self.shape, extents, cells, strict=True):
            cell, u = np.divmod(np.arange(n) * min(count / n, 1.5 / extent), 1)
            # A cubic B-spline through a coarse grid, which wraps around so that it can flow.
            taps = [(1 - u) ** 3, 4 - 6 * u**2 + 3 * u**3, 1 + 3 * (u + u**2 - u**3), u**3]
            spline = np.zeros((count, n))
            spline[(cell.astype(int) + np.c_[:4]) % count, np.arange(n)] = taps
            field = np.tensordot(field, spline / np.linalg.norm(spline, axis=0), (0, 0))
        return field

    def billows(self, life: float, height: float, width: float) -> np.ndarray:
        """Three octaves of noise: small details are fainter and die sooner."""
        return np.sum([self.noise(life / k**0.5, height / k, width / k) / k for k in (1, 2, 4)], 0)

    def flow(self, field: np.ndarray, down: float, right: float, swirl: float = 0) -> np.ndarray:
        """Carry a field along, in pixels per frame, through eddies that are `swirl` pixels deep."""
        from scipy.ndimage import map_coordinates

        y = self.y - self.pace * down * self.t + swirl * self.noise(8, 12, 12)
        x = self.x - self.pace * right * self.t + swirl * self.noise(8, 12, 12)
        moved = [
            map_coordinates(frame, [rows, columns], order=1, mode="grid-wrap")
            for frame, rows, columns in zip(field, y, x, strict=True)
        ]
        return np.array(moved)


def _waves(s: _Scene) -> np.ndarray:
    swell = np.sin((s.y + 0.2 * s.x) / (2.2 * s.zoom) - 0.45 * s.pace * s.t + s.noise(14, 9, 16))
    chop = s.flow(s.billows(5, 2.5, 8), 0.7, 0.2, 1)
    return 0.42 + 0.12 * swell + 0.08 * chop + 0.2 * np.maximum(swell + 0.5 * chop - 1, 0)


def _flames(s: _Scene) -> np.ndarray:
    heat = 0.25 * s.flow(s.billows(4, 14, 5), -2.5, 0, 2) + 1.4 * s.y / s.shape[1] - 0.35
    return 0.08 + 0.85 * np.tanh(1.6 * np.maximum(heat, 0))


def _smoke(s: _Scene) -> np.ndarray:
    spread = s.shape[2] * (0.5 - 0.3 * s.y / s.shape[1])  # a plume widens as it rises
    off_axis = (s.x - s.shape[2] / 2) / spread + 0.3 * s.flow(s.noise(30, 16, 16), -0.8, 0)
    puffs = 0.5 + 0.13 * s.flow(s.billows(14, 10, 8), -0.8, 0, 2.5)
    return 0.2 + 0.02 * s.billows(200, 14, 14) + puffs * np.exp(-(off_axis**2))


def _rain(s: _Scene) -> np.ndarray:
    streaks = s.flow(s.noise(2, 7, 0.7), 5, 0.3)
    return 0.35 + 0.07 * s.billows(200, 14, 14) + 0.3 * np.maximum(streaks - 1, 0)


def _snow(s: _Scene) -> np.ndarray:
    flakes = sum(np.maximum(s.flow(s.noise(30, k, k), 0.6 * k, 0.2, 1) - 1.7, 0) for k in (1, 1.8))
    return 0.35 + 0.07 * s.billows(200, 14, 14) + 0.6 * flakes


def _clouds(s: _Scene) -> np.ndarray:
    return 0.55 + 0.3 * np.tanh(0.7 * s.flow(s.billows(40, 9, 15), 0, 0.6, 0.5))


def _waterfall(s: _Scene) -> np.ndarray:
    return 0.55 + 0.1 * s.noise(200, 60, 4) + 0.12 * s.flow(s.billows(4, 9, 2), 3, 0, 0.5)


def _foliage(s: _Scene) -> np.ndarray:
    leaves = np.tanh(2 * s.billows(200, 2.5, 2.5)) + 0.6 * s.noise(200, 10, 10)
    return 0.42 + 0.16 * s.flow(leaves, 0, 0, 1.5)


def _ripples(s: _Scene) -> np.ndarray:
    rings = np.zeros(s.shape)
    for y, x, phase in s.rng.random((4, 3)) * (*s.shape[1:], 2 * np.pi):
        radius = np.hypot(s.y - y, (s.x - x) / 1.5) / s.zoom
        rings += np.sin(radius - 0.7 * s.pace * s.t + phase) / (1 + (radius / 16) ** 2)
    return 0.48 + 0.15 * rings + 0.05 * s.billows(8, 5, 10)


def _traffic(s: _Scene, share: float | None = None) -> np.ndarray:
    """Lanes seen from above; the greater the `share` of places with a car, the slower they move."""
    share = s.rng.uniform(0.3, 0.8) if share is None else share
    lane, across = np.divmod(s.x / s.zoom + s.rng.uniform(0, 10), 10)
    speeds = 3.5 * s.pace * (1.05 - share) * s.rng.uniform(0.8, 1.2, 64)
    lane = lane.astype(int) % 64
    travelled = s.y / s.zoom - speeds[lane] * s.t + s.rng.uniform(0, 14, 64)[lane]
    place, along = np.divmod(travelled, 14)
    paint = s.rng.uniform(-0.3, 0.5, (64, 64)) * (s.rng.random((64, 64)) < share)
    body = np.clip(3 - abs(across - 5.5), 0, 1) * np.clip(5.5 - abs(along - 7), 0, 1)
    road = 0.4 + 0.02 * s.billows(200, 8, 8) + 0.25 * (across < 1) * (s.y % 10 < 5)
    return road + body * paint[lane, place.astype(int) % 64] * np.where(abs(along - 9) < 1, -0.5, 1)


_ALL = _waves, _flames, _smoke, _rain, _snow, _clouds, _waterfall, _foliage, _ripples, _traffic
_PAINTERS: dict[str, Callable[..., np.ndarray]] = {paint.__name__[1:]: paint for paint in _ALL}
TEXTURES = tuple(_PAINTERS)


def generate(
    name: str, shape: Sequence[int] = (32, 64, 64), seed: int = 0, **settings: float
) -> np.ndarray:
    """Make a uint8 clip of one of `TEXTURES`, of `shape` (frames, height, width).

    Each `seed` is another take, with its own scale, pace, exposure and sensor noise. "traffic" has
    the setting `share`, for how much of the road has cars.
    """
    if name not in TEXTURES:
        raise ValueError(f"there is no texture {name!r}; choose from {', '.join(TEXTURES)}")
    shape = sides("shape", shape, 3, MAX_SIDE)
    if np.prod(shape) > MAX_VOXELS:
        raise ValueError(f"a generated clip has at most {MAX_VOXELS:,} voxels; {shape} is too many")
    rng = np.random.default_rng([whole_number("seed", seed, 0), *name.encode()])
    light = _PAINTERS[name](_Scene(shape, rng), **settings)
    contrast, brightness, grain = rng.uniform([170, 110, 1], [270, 145, 3.5]).tolist()
    levels = brightness + contrast * (light - 0.5) + grain * rng.standard_normal(shape)
    return levels.round().clip(0, 255).astype(np.uint8, order="C")
