"""wild: everyday textures in 171 public videos, of which a short lossless cut is kept."""

from dataclasses import replace
from io import BytesIO
from itertools import islice
from pathlib import Path

import numpy as np

from dtlib.core.cache import cached
from dtlib.datasets.dataset import SCENE_SIDE, Dataset, tiled
from dtlib.datasets.sources import RemoteFile, locate, table
from dtlib.video import read_video

WILD_FRAMES = 50


def wild() -> Dataset:
    """Whole clips, labelled by category and grouped by recording."""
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
