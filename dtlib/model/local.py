"""Local features: what every small tile of a frame shows in 16 frames, at four scales.

Each feature is measured at every pixel. A tile holds their means, weighted by how much each
pixel moves, so that whatever stands still, be it a picture of a fire, adds nothing. A tile is
2×2 blocks of 8×8 pixels, and one starts at every block.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from dtlib.model.statistics import OPPONENTS, cell_products, halved, optical_flow
from dtlib.video.read import LUMA

STEP = 16  # frames
SCANNED = 128  # the frames' shorter side, at the finest scale
_HUES = np.radians([0, 20, 40, 60, 80, 110, 150, 190, 230, 270, 320], dtype="f4")[:, None, None]
COLOURS = 11 + len(_HUES)  # how many features of `_colours` end a tile's row


def local_features(clip: np.ndarray) -> list[np.ndarray]:
    """Tiles of 16 RGB frames from 0 to 255, as (row, column, feature) at each halving of them.

    The features are its motion in grey levels, its dynamics at half its resolution, where fast
    motion shows, and then its own dynamics and colours.
    """
    pixels = np.maximum(clip, 0, dtype=np.float32)
    grey, tints = pixels @ LUMA.astype("f4"), np.array([pixels[::4] @ w for w in OPPONENTS[:2]])
    sums = []  # for each cell of 4×4 pixels
    while min(grey.shape[1:]) >= 8:  # the coarsest scale only lends its dynamics to the one before
        height, width = (n // 4 * 4 for n in grey.shape[1:])
        whole, colours = grey[:, :height, :width], tints[..., :height, :width]
        # The quieter half decides, so that a cut or a switch does not count as motion.
        halves = (_size(half[::2] - half[1::2].mean(axis=0), 1e-3) for half in np.split(whole, 2))
        motion = np.minimum(*halves)
        maps = (1, *_dynamics(whole, motion), *_colours(whole[::4], colours))
        sums.append(halved(np.array([halved(pixel * motion) for pixel in maps])))
        grey, tints = halved(grey), halved(tints)
    pairs = ((_means(halved(own)), _means(coarse[:-COLOURS])) for own, coarse in pairwise(sums))
    return [np.dstack([own[..., :1], coarse[..., 1:], own[..., 1:]]) for own, coarse in pairs]


def _means(blocks: np.ndarray) -> np.ndarray:
    """Each tile's motion and weighted means, from its blocks' motion and weighted sums."""
    tiles = neighbours(np.moveaxis(blocks, 0, -1))
    return np.dstack([tiles[..., :1], tiles[..., 1:] / tiles[..., :1]])


def neighbours(grid: np.ndarray) -> np.ndarray:
    """Means of every 2×2 neighbours along the first two axes, where an axis has two."""
    grid = (grid[1:] + grid[:-1]) / 2 if len(grid) > 1 else grid
    return (grid[:, 1:] + grid[:, :-1]) / 2 if grid.shape[1] > 1 else grid


def _dynamics(grey: np.ndarray, motion: np.ndarray) -> Iterator[np.ndarray]:
    """How each pixel's brightness changes, and how it moves with those around it."""
    swings, change = grey - grey.mean(axis=0), np.diff(grey, axis=0)
    steps, jumps = np.abs(change), grey[2::2] - grey[:-2:2]
    swing, step = _size(swings), _size(change)
    variance, power, energy = (_dot(x, x) + 0.02 for x in (swings, change, jumps))
    # Its size and pace, whether it comes in bursts, and whether it rises faster than it falls.
    yield from (np.log(motion + 0.05), np.log(motion / swing + 0.05))
    yield from (np.log(x / swing) for x in (step, _size(jumps), _size(jumps[1:] + jumps[:-1])))
    yield from (np.log(power / step**2), np.log(variance / swing**2))
    yield from (_dot(change, steps) / power, _dot(swings, np.abs(swings)) / variance)
    yield from (_dot(x[1:], x[:-1]) / power for x in (change, steps))
    yield from (_dot(jumps[2:], jumps[:-2]) / energy, _dot(swings[6:], swings[:-6]) / variance)
    yield np.log((np.ptp(grey, axis=0) + 0.3) / step)

    # Edges: their strength, direction and sharpness, and how much of them stays in place.
    above, below, left, right = _around(middle := grey[1:-1:2])
    y, x, curve = (below - above) / 2, (right - left) / 2, above + below + left + right - 4 * middle
    edge, still_y, still_x = _size(y) + _size(x), y.mean(axis=0), x.mean(axis=0)
    moving = y - still_y, x - still_x
    yield from (np.log(edge), np.log(swing / edge), _size(y) / edge, np.log(_size(curve) / edge))
    yield from (np.log(_size(part) / swing) for part in moving)
    yield (np.abs(still_y) + np.abs(still_x)) / edge
    yield from (np.tanh(part / swing) for part in (still_y, curve.mean(axis=0) / 4))

    # Whether the edges merely swell with the brightness, as a lamp's do, and keep one direction.
    yy, xx = (_dot(part, part) + 0.005 for part in moving)
    glow = middle - middle.mean(axis=0)
    yield sum(_dot(glow, part) ** 2 for part in moving) / (_dot(glow, glow) + 0.02) / (xx + yy)
    yield from (np.sqrt((xx - yy) ** 2 + 4 * _dot(*moving) ** 2) / (xx + yy), yy / (xx + yy))

    # How far a change extends, and where it goes next. Left and right count alike.
    above, below, left, right = _around(jumps)
    others = (above + below) / 2, (left + right) / 2, _enlarged(halved(halved(jumps)))
    *alike, across = (
        _dot(jumps[-len(other) :], other) / (energy + _dot(other, other))
        for other in (*others, (above - below)[:-1], (left - right)[:-1])
    )
    yield from (*alike, np.abs(across))

    # The flow that best explains the change: at a pixel throughout, and in 4×4 at each moment.
    yield from _flow(*optical_flow(x, y, jumps, _dot)[:3])[:-1]
    *flow, weights = optical_flow(x, y, jumps, cell_products)
    flows = _flow(*flow)
    *means, across = (flows * weights).sum(axis=1) / weights.sum(axis=0)
    steady = sum(_dot(part[1:], part[:-1]) for part in flows[-2:])
    yield from _enlarged(np.array([*means, np.hypot(means[-1], across), steady]))


def _flow(u: np.ndarray, v: np.ndarray, explained: np.ndarray) -> np.ndarray:
    """The share of the change that a flow explains, its speed, and its heading down and across."""
    speed = np.sqrt(u * u + v * v) + 0.02
    heading = np.array([v, u]) / speed
    return np.array([explained, np.log(speed), *np.abs(heading), *heading])


def _colours(grey: np.ndarray, tints: np.ndarray) -> Iterator[np.ndarray]:
    """Each pixel's brightness and hue, and how its colour follows its brightness."""
    light = grey.mean(axis=0)
    red, yellow = tints.mean(axis=1) / (light + 30)
    saturation, swings = np.sqrt(red * red + yellow * yellow), grey - light
    yield from (light / 128, grey.max(axis=0) / 128, grey.min(axis=0) / 128, np.log(light + 5))
    yield from (red, yellow, np.sqrt(saturation))
    for tint in tints - tints.mean(axis=1, keepdims=True):
        yield np.tanh(_dot(tint, swings) / (_dot(swings, swings) + 1))
        yield np.log(_size(tint, 0.4) / _size(swings, 0.4))
    along = red * np.cos(_HUES) + yellow * np.sin(_HUES)
    yield from np.sqrt((10 * along - 9 * saturation).clip(0))


def _size(values: np.ndarray, floor: float = 0.1) -> np.ndarray:
    return np.abs(values).sum(axis=0) / len(values) + floor


def _dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("tyx,tyx->yx", a, b) / len(a)


def _enlarged(maps: np.ndarray) -> np.ndarray:
    return maps.repeat(4, 1).repeat(4, 2)


def _around(frames: np.ndarray) -> tuple[np.ndarray, ...]:
    """The pixels above, below, left and right. The edges stand in for what lies beyond them."""
    tall = np.hstack([frames[:, :1], frames, frames[:, -1:]])
    wide = np.dstack([frames[..., :1], frames, frames[..., -1:]])
    return tall[:, :-2], tall[:, 2:], wide[..., :-2], wide[..., 2:]
