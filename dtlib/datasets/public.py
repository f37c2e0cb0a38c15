"""The notebooks' default sets, which are cut from public videos: UCSD Traffic, scenes30, wild."""

from dataclasses import replace
from io import BytesIO
from itertools import islice
from pathlib import Path

import numpy as np

from dtlib.core.cache import cached
from dtlib.datasets.dataset import SCENE_SIDE, Dataset, tiled
from dtlib.datasets.sources import RemoteFile, locate, table
from dtlib.video import read_video
from dtlib.video.tiles import RUN

WILD_FRAMES = 50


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


def wild() -> Dataset:
    """Everyday textures, grouped by recording. Only a short lossless cut of each video is kept."""
    rows = table("wild")
    folder = locate("wild", rows, _save_cut)
    files = [folder / row["file"] for row in rows]
    clips = [cached(read_video, file) for file in files]
    labels, groups = (np.array([row[key] for row in rows]) for key in ("category", "recording"))
    caption = f"Data: wild, {len(rows)} public videos with model-labelled categories and crops."
    return Dataset("wild", caption, clips, labels, groups, files=files)


def in_cubes(whole: Dataset) -> Dataset:
    """Like DynTex++: a cube of 50 from the middle of each quarter of every clip."""
    quarters = tiled(whole, SCENE_SIDE // 2, WILD_FRAMES)
    return replace(
        quarters,
        name=f"{whole.name}_tiles",
        caption=f"{whole.caption} Each gives four tiles of 50×50×50.",
        clips=[quarter[:, 7:57, 7:57] for quarter in quarters.clips],
        files=None,
    )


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


def _save_cut(row: RemoteFile, content: bytes, path: Path) -> None:
    """Keep every `step`-th frame from `start`, cropped to a square and shrunk, in colour."""
    import av

    start, step = int(row["start"]), int(row["step"])
    shrink = f"{SCENE_SIDE}:{SCENE_SIDE}:flags=area+bitexact+accurate_rnd:out_range=tv"
    shrink += ":in_chroma_loc=center:out_chroma_loc=center"  # or FFmpeg 8 and 9 would differ
    with av.open(BytesIO(content), "r") as source, av.open(str(path), "w") as cut:
        track, graph = source.streams.video[0], av.filter.Graph()
        graph.link_nodes(
            graph.add_buffer(template=track),
            graph.add("crop", "{size}:{size}:{x}:{y}".format(**row)),
            graph.add("scale", shrink),
            graph.add("format", "yuv420p"),
            graph.add("buffersink"),
        ).configure()
        lossless = cut.add_stream("libx264", round(float(row["fps"]) / step), {"qp": "0"})
        codec = lossless.codec_context
        codec.width, codec.height, codec.pix_fmt = SCENE_SIDE, SCENE_SIDE, "yuv420p"
        count = 0
        for frame in islice(source.decode(track), start, start + step * WILD_FRAMES, step):
            graph.vpush(frame)
            planes = graph.vpull().to_ndarray()  # without the source's timestamps and tags
            cut.mux(lossless.encode(av.VideoFrame.from_ndarray(planes, format="yuv420p")))
            count += 1
        cut.mux(lossless.encode())
    if count < WILD_FRAMES:
        raise ValueError(f"it gives {count} frames, not {WILD_FRAMES}")
