"""Drawing a map of regions with its legend, or the boxes of events, over the frames of a video."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from av import VideoFrame
from matplotlib import get_data_path
from PIL import Image, ImageColor, ImageDraw, ImageFont
from scipy.ndimage import label

from dtlib.model.detection import Event
from dtlib.model.trained import Verdict
from dtlib.video.levels import exposure
from dtlib.video.time import Frame, Span
from dtlib.video.write import Drawn

OKABE_ITO = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"]
# Each further colour is as far as can be from those before it.
FURTHER = "#60f #3f0 #603 #f0f #f06 #060 #9f9 #693 #0fc #009 #639 #f9f #96f"
PALETTE = [ImageColor.getrgb(colour) for colour in OKABE_ITO + FURTHER.split()]
LEGEND, LINE, TINT = 240, 22, 110  # its width, a line's height, and the colours' opacity in 255
LUMA_STEPS = 219  # from black to white, in video


def overlay(
    frames: Iterable[Frame], regions: Iterable[tuple[Span, Verdict]], classes: np.ndarray
) -> Iterator[Drawn]:
    """Yield each frame tinted by class, hatched where unfamiliar, with the legend on its right."""
    frames = _in_bytes(frames)
    # Few colours can be told apart, so among many classes they go to those that appear first.
    order = list(range(len(classes))) if len(classes) <= len(OKABE_ITO) else []
    for span, verdict in regions:
        layer, codes = None, np.searchsorted(classes, verdict.label)
        order += [code for code, _ in Counter(codes.flat).most_common() if code not in order]
        colours = dict(zip(order, cycle(PALETTE)))
        for frame, start, stop in islice(frames, span.stop - span.start):
            layer = layer or _layer(codes, verdict.unfamiliar, classes, colours, frame.shape)
            tints, clear = layer
            planes = tints.copy()  # a grey frame adds only to the luma, which is the top rows
            planes[: len(frame), :-LEGEND] += (frame * clear >> 8).astype(np.uint8)
            yield VideoFrame.from_ndarray(planes, "yuv420p"), start, stop


def outline(frames: Iterable[Frame], events: list[Event], shape: tuple) -> Iterator[Drawn]:
    """Yield each RGB frame with the boxes of its events, which are in pixels of `shape`."""
    colours = dict(zip(sorted({event.label for event in events}), cycle(PALETTE[1:])))
    starts, stops = np.reshape([event[2:4] for event in events], (-1, 2)).T
    for frame, start, stop in _in_bytes(frames):
        picture = Image.fromarray(frame)
        scale, draw = np.tile(np.divide(picture.size, shape[::-1]), 2), _pen(picture)
        for index in np.flatnonzero((starts <= start) & (start < stops)):
            _, name, _, _, x, y, width, height, probability = events[index]
            box = scale * (x, y, x + width, y + height)
            draw.rectangle(box.tolist(), outline=colours[name], width=3)
            text = f"{_short(name)} {probability:.0%}"
            draw.text((box[0] + 6, box[1] + 4), text, stroke_width=2, stroke_fill="#000")
        yield VideoFrame.from_ndarray(np.asarray(picture), "rgb24"), start, stop


def _in_bytes(frames: Iterable[Frame]) -> Iterator[Frame]:
    expose = exposure(steady=False)  # 12 bits in 16, or floats up to 1, would look black
    for frame, start, stop in frames:
        if frame.dtype != np.uint8:
            frame = expose(frame).clip(0, 255).astype(np.uint8)
        height, width = (n // 2 * 2 for n in frame.shape[:2])  # YUV 4:2:0 needs even sides
        yield Frame(frame[:height, :width], start, stop)


def _pen(picture: Image.Image) -> ImageDraw.ImageDraw:
    draw = ImageDraw.Draw(picture)
    draw.font = ImageFont.truetype(Path(get_data_path(), "fonts/ttf/DejaVuSans.ttf"), 14)
    return draw


def _short(label: object) -> str:
    name = " ".join(str(label).split())
    return name if len(name) < 21 else f"{name[:10]}…{name[-9:]}"


def _layer(
    codes: np.ndarray, unfamiliar: np.ndarray, classes: np.ndarray, colours: dict, shape: tuple
) -> tuple[np.ndarray, np.ndarray]:
    """Tints and legend over black, as YUV planes, and the luma that 256 grey levels add to them."""
    height, width = shape
    cells = np.array([[(*colours[code], TINT) for code in row] for row in codes], np.uint8)
    tints, unsure = (
        Image.fromarray(grid).resize((width, height), Image.Resampling.NEAREST)
        for grid in (cells, unfamiliar)
    )
    stripes = np.add(*np.indices(shape, np.int16, sparse=True)) % 12 < 2
    tints.paste((255, 255, 255, 160), Image.fromarray(stripes & unsure))
    layer = Image.new("RGBA", (width + LEGEND, height), "#202020")
    layer.paste(tints)

    draw = _pen(layer)
    shares = np.bincount(codes.ravel(), minlength=len(classes)) / codes.size
    listed, room = sorted(colours), height // LINE - 2
    if len(listed) > room:  # then only the largest of those in view
        listed = sorted(code for code in np.argsort(-shares)[:room] if shares[code])
    for line, code in enumerate(listed):
        name, top = _short(classes[code]), 12 + line * LINE
        draw.rectangle((width + 12, top, width + 28, top + 16), colours[code])
        draw.text((width + 72, top), f"{shares[code]:.0%}", anchor="ra")
        draw.text((width + 80, top), name)
        for u, v in _hearts(codes == code):  # many classes outrun the colours one can tell apart
            draw.text(
                (u * width, v * height), name, anchor="mm", stroke_width=2, stroke_fill="#000"
            )
    draw.text((width + 12, 12 + len(listed) * LINE), "////  unfamiliar or still")
    weighted = np.asarray(layer.convert("RGBa"))
    planes = VideoFrame.from_ndarray(weighted, "rgba").to_ndarray(format="yuv420p")
    return planes, (255 - weighted[:, :width, 3]).astype(np.uint16) * LUMA_STEPS // 255


def _hearts(mask: np.ndarray) -> Iterator[np.ndarray]:
    """A central point (x, y) inside each large patch of `mask`, as shares of the sides."""
    patches, _ = label(mask)
    for patch in np.flatnonzero(np.bincount(patches.ravel())[1:] > 0.04 * mask.size) + 1:
        cells = np.argwhere(patches == patch) + 0.5
        nearest = cells[np.abs(cells - cells.mean(axis=0)).sum(axis=1).argmin()]
        yield (cells.mean(axis=0).clip(nearest - 0.5, nearest + 0.5) / mask.shape)[::-1]
