"""Generated sets with the structure of the real ones, for machines that have no data."""

import numpy as np

from dtlib.core.cache import cached
from dtlib.datasets.dataset import SCENE_SIDE, Dataset, tiled
from dtlib.datasets.public import WILD_FRAMES
from dtlib.video.textures import TEXTURES, generate
from dtlib.video.tiles import RUN

SHARES = {"heavy": (0.65, 0.95), "medium": (0.45, 0.7), "light": (0.15, 0.5)}


def generated_scenes(tile: int) -> Dataset:
    """Like scenes30: each take of a texture is a scene, and the texture is its category."""
    videos, textures, scenes = _takes(2, 5 * RUN)  # one take can be held out whole
    caption = f"Data: {len(scenes)} generated scenes in {tile}-pixel tiles, not real video."
    whole = Dataset("generated", caption, videos, scenes, scenes, None, textures, generated=True)
    return tiled(whole, tile)


def generated_wild() -> Dataset:
    """Like wild: whole clips labelled by texture, with a take of each for each of five folds."""
    videos, textures, takes = _takes(5, WILD_FRAMES)
    caption = f"Data: {len(videos)} generated clips of everyday textures, not real video."
    return Dataset("generated_wild", caption, videos, textures, takes, generated=True)


def generated_traffic() -> Dataset:
    """Like UCSD Traffic: three unequal classes that shade into each other, and four splits."""
    labels = np.repeat(list(SHARES), [20, 20, 40])
    shares = np.random.default_rng(0).uniform(*np.transpose([SHARES[name] for name in labels]))
    clips = list(cached(_roads, shares))
    index = np.arange(len(clips))
    splits = [(index[index % 4 != k], index[k::4]) for k in range(4)]
    caption = f"Data: {len(clips)} generated clips of traffic, not real video."
    groups = np.array([f"road-{k}" for k in index])
    return Dataset("generated_traffic", caption, clips, labels, groups, splits, generated=True)


def _roads(shares: np.ndarray) -> np.ndarray:
    return np.array([generate("traffic", (48, 48, 48), k, share=s) for k, s in enumerate(shares)])


def _takes(count: int, frames: int) -> tuple[list, np.ndarray, np.ndarray]:
    """The clips of `count` takes of six textures, with the texture and the name of each."""
    textures, shape = TEXTURES[:6], (frames, SCENE_SIDE, SCENE_SIDE)
    takes = [(texture, take) for texture in textures for take in range(count)]
    videos = [cached(generate, texture, shape, take) for texture, take in takes]
    return videos, np.repeat(textures, count), np.array([f"{name}-{k + 1}" for name, k in takes])
