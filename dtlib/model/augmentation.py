"""More examples for the scanner: steps made from an RGB clip, that keep its class or mimic it."""

from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from dtlib.model.local import STEP
from dtlib.model.statistics import halved
from dtlib.video import resize


def shrunk(clip: np.ndarray) -> np.ndarray:
    """The clip at three eighths of its size, which lies between the scanner's own scales."""
    planes = halved(np.moveaxis(clip, -1, 0).astype(np.float32, order="C"))
    return np.stack([resize(p, [n * 3 // 4 for n in p.shape[1:]]) for p in planes], axis=-1)


def altered(clip: np.ndarray, rng: Generator) -> Iterator[np.ndarray]:
    """The same texture at other paces: through haze, before a bright ground, or recoloured."""
    white = max(float(np.quantile(clip[0].max(axis=-1), 0.98)), 1)
    for _ in range(2):
        haze = rng.uniform(0, 0.6)
        yield _relit(_paced(clip, rng), rng) * (1 - haze) + haze * rng.uniform(0, 220)
        step, grain = _paced(clip, rng), _field(clip, rng.uniform(1, 4), rng)[0, ..., None]
        ground = rng.uniform(40, 200) * np.exp(rng.normal(0, 0.15, 3) + grain / 4)
        cover = np.max([*np.split(step, 3, axis=-1)], axis=0) / white
        yield step + (1 - cover).clip(0) * ground
    step = _paced(clip, rng)[..., rng.permutation(3)].clip(0) / white
    gammas = np.exp2(rng.normal(rng.uniform(0, 1.3), 0.55, 3), dtype=np.float32)
    yield step**gammas * rng.uniform(150, 300)


def faked(clip: np.ndarray, rng: Generator) -> Iterator[np.ndarray]:
    """Still pictures of the texture that blink, that sway and drift, or that are noisy."""
    *lamps, swaying, noisy = (_relit(frame, rng) for frame in rng.choice(clip, 4))
    for picture in lamps:
        switch = np.tanh(_field(clip, 2 ** rng.uniform(1, 6), rng) * 2 ** rng.uniform(-1, 2))
        yield picture * (1 + switch[..., None] * rng.uniform(0.4, 1)) * rng.uniform(0.5, 1)
    fine = resize(swaying[None], [4 * n for n in swaying.shape[:2]])[0]  # to move by quarter pixels
    t, *grid = np.indices((STEP, *swaying.shape[:2]), sparse=True)
    sway, drift = 2 ** rng.uniform(-1.5, 2), rng.normal(0, rng.integers(2), 2)
    waves = [sway * _field(clip, 2 ** rng.uniform(1, 6), rng) for _ in grid]
    y, x = (np.rint(4 * (grid[n] + waves[n] + drift[n] * t)).astype(int) for n in (0, 1))
    yield fine[y % fine.shape[0], x % fine.shape[1]]
    yield noisy + 2 ** rng.uniform(-1, 3) * rng.standard_normal((*y.shape, 1))


def _paced(clip: np.ndarray, rng: Generator) -> np.ndarray:
    """A step in slow motion, with the repeated frames of a slow camera, as it is, or hastened."""
    pace = min(rng.choice([0.25, 0.5, 0.6, 1, 1, 1, 2]), len(clip) // STEP)
    times = np.arange(STEP) * pace + rng.integers(len(clip) - np.ceil((STEP - 1) * pace))
    before, after = clip[times.astype(int)], clip[np.ceil(times).astype(int)]
    fade = (times % 1 * (pace <= 0.5)).reshape(-1, 1, 1, 1)
    return before + (after - before) * fade.astype(np.float32)


def _relit(pixels: np.ndarray, rng: Generator) -> np.ndarray:
    light = np.eye(3) * rng.uniform(0.8, 1.5) + rng.normal(0, 0.1, (3, 3))
    return (pixels @ light.astype(np.float32)).clip(0, 255)


def _field(clip: np.ndarray, grain: float, rng: Generator) -> np.ndarray:
    """A step of smooth noise, of variance 1 and a random pace, whose blobs span `grain` pixels."""
    noise = rng.standard_normal((STEP, *clip.shape[1:3]), np.float32)
    for width in 2 ** rng.uniform(-1, 3.5), grain, grain:
        places = np.arange(len(noise))
        blur = np.exp(-((np.subtract.outer(places, places) / width) ** 2).clip(max=20), dtype="f4")
        noise = np.tensordot(noise, blur / np.linalg.norm(blur, axis=0), (0, 0))
    return noise
