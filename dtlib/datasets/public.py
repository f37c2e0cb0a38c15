"""UCSD Traffic and scenes30: public videos that are kept whole, and cropped as they are loaded."""

from pathlib import Path

import numpy as np

from dtlib.core.cache import cached
from dtlib.datasets.dataset import SCENE_SIDE, Dataset, tiled
from dtlib.datasets.sources import locate, table
from dtlib.video import read_video
from dtlib.video.tiles import RUN


def ucsd_traffic() -> Dataset:
    """254 clips of one highway, 48 by 48 pixels, grouped by hour, with four official splits."""
    folder = locate("ucsd_traffic", table("ucsd_traffic"))
    _, names, labels = np.loadtxt(folder / "ImageMaster", dtype=str, skiprows=1, unpack=True)
    train, test = (
        [np.array(line.split(","), int) for line in (folder / file).read_text().split()]
        for file in ("EvalSet_train", "EvalSet_test")
    )
    clips = [cached(_road, folder / "video" / f"{name}.avi") for name in names]
    caption = (
        f"Data: UCSD Traffic, {len(clips)} clips labelled by Chan and Vasconcelos "
        "(video: Washington State Department of Transportation)."
    )
    splits = list(zip(train, test, strict=True))
    hours = np.array([name.split("x")[1] for name in names])  # as in cctv052x2004080516x01638
    return Dataset("ucsd_traffic", caption, clips, np.array(labels.tolist()), hours, splits)


def scenes30(tile: int) -> Dataset:
    """Thirty public videos, each cut into five runs of tiles and labelled by its scene."""
    rows = table("scenes30")
    folder = locate("scenes30", rows)
    crop = ("shrink", "top", "left")
    videos = [cached(_scene, folder / row["file"], *(int(row[k]) for k in crop)) for row in rows]
    scenes = np.array([Path(row["file"]).stem for row in rows])
    caption = (
        f"Data: scenes30 in {tile}-pixel tiles, thirty public videos (17 from DynTex, by Péteri, "
        "Fazekas and Huiskes) with model-labelled names and categories."
    )
    categories = np.array([row["category"] for row in rows])
    return tiled(Dataset("scenes30", caption, videos, scenes, scenes, categories=categories), tile)


def _road(path: Path) -> np.ndarray:
    clip = read_video(path, start=1)  # the first frame holds another camera's signal
    return np.rint(_box_means(clip, 4, 12, 28, 48)).astype(np.uint8)


def _scene(path: Path, shrink: int, top: int, left: int) -> np.ndarray:
    means = _box_means(read_video(path, frames=5 * RUN), shrink, top, left, SCENE_SIDE)
    return np.floor(means + 0.5).astype(np.uint8)


def _box_means(clip: np.ndarray, shrink: int, top: int, left: int, side: int) -> np.ndarray:
    """A square of the clip after shrinking it."""
    rows, columns = (slice(start * shrink, (start + side) * shrink) for start in (top, left))
    square = clip[:, rows, columns]
    return np.mean([square[:, y::shrink, x::shrink] for y, x in np.ndindex(shrink, shrink)], axis=0)
