"""Whatever FFmpeg decodes, as upright frames with their timestamps."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
from av.container import Container, InputContainer
from av.format import Flags
from av.video.reformatter import Interpolation, VideoReformatter
from PIL import Image

from dtlib.video.geometry import resize, scaled_shape
from dtlib.video.time import Stamped

LONGEST_PAUSE = 10.0  # seconds, in formats whose files can be joined end to end, as in FFmpeg
NOT_CODED = 8  # bytes; MPEG-4 says "no new frame" in a packet of no more
TRANSPORTS = {".ts", ".mts", ".m2t", ".m2ts", ".tod"}
JPEG_END, PNG_END = b"\xff\xd9", b"\x60\x82"
TRAILERS = {".gif": b"\0;", ".jpg": JPEG_END, ".jpeg": JPEG_END, ".png": PNG_END, ".apng": PNG_END}
BT709, UNSPECIFIED, YCGCO, BT2020 = 1, 2, 8, 9  # colour matrices, as ITU-T H.273 numbers them
FINE = Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT


def read_movie(
    path: Path, side: int | None, colour: bool, lost: list, near: float = 0, rough: bool = False
) -> Iterator[Stamped]:
    """The frames of a movie or a single image. `lost` grows with each that does not decode."""
    whole = _check_whole(path)
    with _opened(path) as (container, track):
        codec = track.codec_context
        codec.thread_type = "AUTO"
        if codec.width * codec.height > 1 << 22:  # in 4K, each of up to 16 threads takes 20 MB
            codec.thread_count = 3
        if rough:  # deblocking the frames that no other refers to takes a seventh of the time
            codec.options = {"skip_loop_filter": "noref"}
        if near:
            _seek(container, near)
        decoded = _decode(container, track, whole, lost)
        first = next(decoded, None)
        if near:  # the first packets may refer to frames that were skipped
            lost.clear()
        if first is None:
            raise ValueError("not a readable video: no frame of it decodes")
        turned, rows, columns = _orientation(first)
        shown_width = first.width * float(track.sample_aspect_ratio or 1)
        shape = None if side is None else scaled_shape(first.height, shown_width, side)
        deep = max(component.bits for component in first.format.components) > 8
        tools, tick = (VideoReformatter(), VideoReformatter()), _tick(container, track)
        # Careless MP4s stamp frames in decoding order, so that they seem due before they exist.
        early = first.dts is not None and first.pts is not None and first.dts > first.pts
        by_decoding = early or container.format.name == "avi"  # which has no other stamps
        pause = LONGEST_PAUSE if Flags.ts_discont in Flags(container.format.flags) else np.inf
        for frame in chain([first], decoded):
            pixels = _pixels(tools, shape, colour, deep, rough, frame)
            upright = (pixels.swapaxes(0, 1) if turned else pixels)[::rows, ::columns]
            stamp = frame.dts if by_decoding else frame.pts
            time = stamp * tick if tick and stamp is not None else None
            yield Stamped(upright, time, frame.duration * tick, pause)


def count_frames(path: Path, enough: int) -> int:
    """Count packets, up to `enough`, since the header's frame count may be wrong or missing."""
    with _opened(path) as (container, track):
        shown = (1 for packet in container.demux(track) if packet.size and not packet.is_discard)
        return sum(islice(shown, enough))


def entry_points(path: Path, most: int, least_seconds: float) -> list[float]:
    """Times throughout a long movie, up to 5 s from its end, that lead to different key frames."""
    found: dict[int | None, float] = {}
    with suppress(av.FFmpegError, OSError, ValueError), _opened(path) as (container, _):
        if (seconds := (container.duration or 0) / av.time_base) > least_seconds:
            for near in np.linspace(0, seconds - 5, most).tolist():
                _seek(container, near)
                packets = container.demux(container.streams.video)
                found.setdefault(next((p.pos for p in packets if p.is_keyframe), None), near)
    return [near for place, near in found.items() if place is not None]


@contextmanager
def _opened(path: Path) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    """A file's container, and the video track that a player would show."""
    with path.open("rb") as file:  # FFmpeg could take a name for a URL or a numbered pattern
        # A network camera's stream of JPEGs reads best as if its boundaries were not there.
        kind = "mjpeg" if file.peek().startswith(b"--") else None
        local = {"protocol_whitelist": "file"}  # a playlist must not reach the network
        # Only PyAV 18 minds the encoding of tags, and has an option for it.
        tags: dict = {"metadata_errors": "replace"} if hasattr(Container, "metadata_errors") else {}
        with av.open(file, "r", kind, container_options=local, **tags) as container:
            cover, default = av.stream.Disposition.attached_pic, av.stream.Disposition.default
            tracks = [track for track in container.streams.video if not track.disposition & cover]
            if not tracks or container.format.name == "tty":  # FFmpeg offers to draw plain text
                raise ValueError("the file has no video track")
            yield container, max(tracks, key=lambda track: default in track.disposition)


def _seek(container: InputContainer, seconds: float) -> None:
    container.seek((container.start_time or 0) + round(seconds * av.time_base))


def _tick(container: InputContainer, track: av.VideoStream) -> float:
    """The seconds in one unit of the stamps, or 0 where FFmpeg makes them up."""
    kind = container.format
    bare = Flags.no_timestamps in Flags(kind.flags) or kind.name.endswith("_pipe")
    untimed = kind.name == "image2" or bare and not track.codec_context.framerate
    return 0.0 if untimed else float(track.time_base or 0)


def _decode(
    container: InputContainer, track: av.VideoStream, whole: bool, lost: list
) -> Iterator[av.VideoFrame]:
    """Every frame that decodes. Unless the file is known to be `whole`, a bad ending is a cut."""
    sent, shown = deque[int | None](maxlen=64), deque[int | None](maxlen=128)
    cut, damaged, end = False, False, np.inf
    for packet in container.demux(track):
        if packet.size and not packet.is_discard:
            cut = packet.is_corrupt
            sent.extend([packet.pts] * (packet.size > NOT_CODED))
        try:
            frames = packet.decode()
        except av.FFmpegError:
            frames, damaged = [], bool(shown)
            lost.append(packet.pts)
        for frame in frames:
            shown.append(frame.pts)
            damaged = frame.is_corrupt
            end = np.inf if frame.pts is None else frame.pts + 0.75 * frame.duration
            yield frame
    # PyAV drops the frames that its threads still hold after an error in the last few packets.
    tail = [pts for pts in sent if pts is not None and pts > end and pts not in shown]
    if cut or not whole and (damaged or tail):
        raise ValueError("the file is truncated: its last frame is incomplete")
    lost += tail[len(lost) :]  # the errors may tell of the same frames


def _pixels(
    tools: tuple[VideoReformatter, VideoReformatter],
    shape: tuple[int, int] | None,
    colour: bool,
    deep: bool,
    rough: bool,
    frame: av.VideoFrame,
) -> np.ndarray:
    """Full-range grey or RGB. The `tools` scale and convert, and keep their set-up."""
    scale, convert = (partial(tool.reformat, threads=1) for tool in tools)
    if shape and frame.interlaced_frame:  # swscale would scale each field alone, and leave a comb
        return resize(_pixels(tools, None, colour, deep, rough, frame)[None], shape)[0]
    matrix = frame.colorspace
    if matrix == YCGCO:
        frame = _from_ycgco(frame)
    elif matrix > BT2020:  # swscale refuses the later matrices, which serve the same wide gamut
        frame.colorspace = BT2020
    elif colour and matrix == UNSPECIFIED and (frame.width >= 1280 or frame.height > 576):
        frame.colorspace = BT709  # as players guess
    height, width = shape or (None, None)
    kind = ("rgb48le" if deep else "rgb24") if colour else ("gray16le" if deep else "gray")
    # Means take half the time of a cubic filter, and blur no more once they span two pixels.
    method = Interpolation["AREA" if height and frame.height >= 2 * height else "BICUBIC"]
    how = int(FINE | method) if colour or shape else None
    # Scaling alone has a much quicker path. Grey from these matrices would be scaled as RGB.
    apart = rough or shape and not colour and matrix in (BT709, BT2020)
    if apart and frame.format.name.startswith("yuv"):
        how = None if rough else how
        frame = scale(frame, width, height, interpolation=how or method)
    return convert(frame, width, height, kind, interpolation=how).to_ndarray()


def _from_ycgco(frame: av.VideoFrame) -> av.VideoFrame:
    frame.colorspace = UNSPECIFIED
    planes = frame.to_ndarray(format="yuv444p16le", channel_last=True, dst_color_range="JPEG")
    y, cg, co = np.moveaxis(planes - (0, 32768, 32768), -1, 0)
    rgb = np.dstack([y - cg + co, y + cg, y - cg - co]).clip(0, 65535)
    return av.VideoFrame.from_ndarray(rgb.astype(np.uint16), "rgb48le")


def _orientation(frame: av.VideoFrame) -> tuple[bool, int, int]:
    """From the display matrix: whether to transpose, then the steps along rows and columns."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return False, 1, 1
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    turned = abs(b) > abs(a)  # a player shows the pixel (x, y) at (ax + cy, bx + dy)
    down, right = (b, c) if turned else (d, a)
    return turned, -1 if down < 0 else 1, -1 if right < 0 else 1


def _check_whole(path: Path) -> bool:
    """Refuse a cut file, which FFmpeg would end early without a word. True if surely whole.

    Frame counts and durations cannot expose one, since edit lists, variable frame rates and
    careless writers make them wrong in whole files too.
    """
    with path.open("rb") as file:
        promised, size = _promised_bytes(file), path.stat().st_size
        file.seek(max(0, size - 2))
        ending = file.read()
    if promised > size + 8:  # some AVI writers count a chunk's own header twice
        raise ValueError(f"the file is truncated: it has {size:,} of at least {promised:,} bytes")
    suffix = path.suffix.lower()
    if suffix in TRANSPORTS and all(size % n for n in (188, 192, 204)):
        raise ValueError("the file is truncated: it ends inside a transport packet")
    if ending != TRAILERS.get(suffix, ending):  # some whole images lack it, or go on after it
        with Image.open(path) as image:
            image.seek(getattr(image, "n_frames", 1) - 1)
            image.load()
    return promised >= size or suffix.endswith("png")  # to which phones append their own data


def _promised_bytes(file: BinaryIO) -> int:
    """The least size that the container declares."""
    head = file.read(256)
    if head.startswith(b"\x1a\x45\xdf\xa3"):  # Matroska and WebM: the size of the Segment
        before, tag, rest = head.partition(b"\x18\x53\x80\x67")
        width = 9 - int.from_bytes(rest[:1]).bit_length()
        unknown = (1 << 7 * width) - 1
        size = int.from_bytes(rest[:width]) & unknown
        return 0 if size == unknown else len(before + tag) + width + size
    end = 0
    while head[:4] == b"RIFF" and head[4:8] != b"\xff" * 4:  # AVI; all ones means unknown
        end += 8 + int.from_bytes(head[4:8], "little")
        file.seek(end)
        head = file.read(8)
    while head[4:8] in (b"ftyp", b"moov", b"mdat", b"moof", b"free", b"wide", b"uuid", b"sidx"):
        size = int.from_bytes(head[:4])  # MP4 and MOV are a chain of boxes
        size = int.from_bytes(head[8:16]) if size == 1 else size
        end += size
        if not 8 <= size < 1 << 48:
            break
        file.seek(end)
        head = file.read(16)
    return end
