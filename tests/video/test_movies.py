import re
import struct
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from dtlib.video import frame_rate, generate, read, read_frames, read_video, resize, timed_frames
from dtlib.video.formats import MOVIES, is_animated
from tests.video.files import add_sound, write_movie

LOSSLESS = {"qp": "0"}
FINE = {"qmin": "1", "qmax": "2"}
CONTAINERS = {
    "a.mp4": ("libx264", LOSSLESS),
    "a.mov": ("libx264", LOSSLESS),
    "a.avi": ("ffv1", None),
    "a.mkv": ("ffv1", None),
    "a.webm": ("libvpx-vp9", {"lossless": "1"}),
    "a.mpg": ("mpeg1video", FINE),
    "a.ts": ("libx264", LOSSLESS),
}


def error_of(clip, read_back):
    assert read_back.shape == clip.shape
    return np.abs(read_back.astype(float) - clip).max()


def refused(path, cause):
    return pytest.raises(ValueError, match=f"{re.escape(path.name)}.*({cause})")


@pytest.mark.parametrize("name", CONTAINERS)
def test_every_container_gives_the_same_frames(tmp_path, clip, name):
    codec, options = CONTAINERS[name]
    path = write_movie(tmp_path / name, clip, codec, "yuv420p", options=options)
    path = path.rename(tmp_path / f"Mér 海 100%d {name.upper()}")
    assert read_video(str(path)).dtype == np.uint8
    assert error_of(clip, read_video(path)) <= (10 if codec == "mpeg1video" else 1)
    assert frame_rate(path) == 25


def test_a_name_with_a_colon_is_a_file(tmp_path, clip, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_movie(tmp_path / "cam:1.mkv", clip)
    assert error_of(clip, read_video("cam:1.mkv")) == 0


@pytest.mark.parametrize(
    "pixels, levels", [("yuv444p", 1), ("yuv444p", 2), ("yuv420p", 2), ("bgr0", 2)]
)
def test_ranges_and_colour_models_give_the_same_grey(tmp_path, clip, pixels, levels):
    colour = np.stack([clip, clip[::-1], 255 - clip], axis=-1)
    path = write_movie(
        tmp_path / "a.mkv",
        colour,
        pixels=pixels,
        prepare=lambda _, track: setattr(track.codec_context, "color_range", levels),
    )
    assert error_of(colour @ [0.299, 0.587, 0.114], read_video(path)) < 1.6


@pytest.mark.parametrize("bits, pixels", [(10, "yuv420p10le"), (12, "gray12le"), (16, "gray16le")])
def test_deep_video_keeps_its_depth_and_brightness(tmp_path, bits, pixels):
    ramp = np.linspace(0, 65535, 4 * 128 * 128).astype(np.uint16).reshape(4, 128, 128)
    deep = read_video(write_movie(tmp_path / "a.mkv", ramp, pixels=pixels))
    assert deep.dtype == np.uint16
    assert len(np.unique(deep)) > 0.8 * 2**bits  # limited range uses 86% of the levels
    assert error_of(ramp, deep) < 257


@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_the_display_matrix_is_obeyed(tmp_path, clip, turns, mirror):
    def tag(_, track):  # anticlockwise, and then mirrored
        track.set_display_rotation(90 * turns, hflip=mirror)

    path = write_movie(tmp_path / "a.mov", clip, "png", prepare=tag)
    shown = np.rot90(clip, turns, (1, 2))[..., :: -1 if mirror else 1]
    assert error_of(shown, read_video(path)) == 0
    assert read.frame_shape(path) == shown.shape[1:]


@pytest.mark.parametrize("turns, square", [(0, (16, 48)), (1, (48, 16))])
def test_resizing_makes_pixels_square(tmp_path, clip, turns, square):
    def tag(_, track):
        track.codec_context.sample_aspect_ratio = Fraction(2)
        track.set_display_rotation(90 * turns)

    path = write_movie(tmp_path / "a.mp4", clip, "libx264", "yuv420p", prepare=tag)
    assert read_video(path).size == clip.size
    assert read_video(path, side=16).shape[1:] == square


def test_odd_sides(tmp_path, clip):
    odd = clip[:7, :31, :45]
    assert error_of(odd, read_video(write_movie(tmp_path / "a.mkv", odd, pixels="yuv420p"))) <= 1


@pytest.mark.parametrize("claim", [0, 3, 10**9])
def test_the_frame_count_in_the_header_is_not_trusted(tmp_path, clip, claim):
    path = write_movie(tmp_path / "a.avi", clip)
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, data.index(b"avih") + 24, claim)
    struct.pack_into("<I", data, data.index(b"strh") + 40, claim)
    path.write_bytes(data)
    assert error_of(clip, read_video(path)) == 0


@pytest.mark.parametrize(
    "name, how",
    [
        ("variable-rate.mkv", {"times": [*range(6), *range(20, 200, 30)]}),
        ("variable-rate.mp4", {"times": [*range(6), *range(20, 200, 30)]}),
        ("late-start.mp4", {"times": range(50, 62)}),
        ("fragments.mp4", {"muxing": {"movflags": "frag_keyframe+empty_moov"}}),
        ("live.mkv", {"muxing": {"live": "1"}}),
        ("longer-sound.mp4", {"prepare": lambda container, _: add_sound(container)}),
        ("longer-sound.mkv", {"prepare": lambda container, _: add_sound(container)}),
    ],
)
def test_unusual_timing_gives_every_frame_once(tmp_path, clip, name, how):
    path = write_movie(tmp_path / name, clip, "libx264", "yuv420p", options=LOSSLESS, **how)
    assert error_of(clip, read_video(path)) <= 1


def test_an_edit_list_trims_as_in_a_player(tmp_path, clip):
    path = tmp_path / "a.mp4"
    write_movie(path, clip, "libx264", "yuv420p", options=LOSSLESS, times=range(-4, 8))
    assert error_of(clip[4:], read_video(path)) <= 1


def test_a_transport_stream_cut_between_frames_is_refused(tmp_path, clip):
    path = write_movie(tmp_path / "a.ts", clip, "libx264", "yuv420p")
    with av.open(str(path)) as container:
        start = list(container.demux())[6].pos
    path.write_bytes(path.read_bytes()[: start + 2])
    with refused(path, "truncated"):
        read_video(path)


def test_a_camera_may_append_its_own_data(tmp_path, clip):
    path = write_movie(tmp_path / "a.mp4", clip, "libx264", "yuv420p")
    path.write_bytes(path.read_bytes() + b"camera notes, not a box")
    assert len(read_video(path)) == len(clip)


def with_cover(path, clip=None):
    with av.open(str(path), "w") as container:
        cover = container.add_stream("mjpeg", width=16, height=16, pix_fmt="yuvj420p")
        cover.disposition = av.stream.Disposition.attached_pic.value
        track = clip is not None and container.add_stream("mpeg4", rate=25, width=48, height=32)
        add_sound(container)
        container.mux(cover.encode(av.VideoFrame(16, 16, "yuvj420p")))
        if track:
            for frame in clip:
                container.mux(track.encode(av.VideoFrame.from_ndarray(frame, "gray")))
            container.mux(track.encode())
    with av.open(str(path)) as container:
        assert len(container.streams.video) == 1 + bool(track)
    return path


def test_cover_art_is_not_the_video(tmp_path, clip):
    assert read_video(with_cover(tmp_path / "a.mp4", clip)).shape == clip.shape
    with refused(tmp_path / "song.mp4", "no video track"):
        read_video(with_cover(tmp_path / "song.mp4"))


def test_a_gif_with_palettes_and_partial_frames(tmp_path):
    shown = np.full((5, 20, 30, 3), (200, 30, 90), np.uint8)
    for t in range(5):
        shown[t:, 2 * t : 2 * t + 4, 5 * t : 5 * t + 4] = (10, 50 * t, 255)
    first, *rest = map(Image.fromarray, shown)
    first.save(tmp_path / "a.gif", save_all=True, append_images=rest, optimize=True, loop=0)
    with Image.open(tmp_path / "a.gif") as gif:
        gif.seek(2)
        assert gif.dispose_extent != (0, 0, 30, 20)
    assert error_of(shown @ [0.299, 0.587, 0.114], read_video(tmp_path / "a.gif")) <= 1


@pytest.mark.parametrize("share", [0.55, 0.9])
@pytest.mark.parametrize("name", [*CONTAINERS, "index-first.mp4", "a.gif"])
def test_a_truncated_video_is_refused(tmp_path, name, share):
    clip = generate("foliage", (12, 64, 64))
    codec, options = CONTAINERS.get(name, ("libx264", None))
    coding = ("gif", "gray") if name == "a.gif" else (codec, "yuv420p")
    muxing = {"movflags": "faststart"} if name == "index-first.mp4" else None
    path = write_movie(tmp_path / name, clip, *coding, options=options, muxing=muxing)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with refused(path, "truncated"):
        read_video(path)


@pytest.mark.parametrize("suffix", [".mp4", ".txt", ".png", ".tif", ".npy", ".mat"])
@pytest.mark.parametrize("text", ["", "These are my notes.\n" * 50])
@pytest.mark.parametrize("reader", [read_video, frame_rate, lambda path: list(read_frames(path))])
def test_what_is_no_video_is_refused(tmp_path, suffix, text, reader):
    path = tmp_path / f"notes{suffix}"
    path.write_text(text)
    with refused(path, "not a readable video|no video track|Unknown mat file" if text else "empty"):
        reader(path)


def test_sound_alone_is_refused(tmp_path):
    with av.open(str(tmp_path / "a.mp4"), "w") as container:
        add_sound(container)
    with refused(tmp_path / "a.mp4", "no video track"):
        read_video(tmp_path / "a.mp4")


def test_a_change_of_size_is_read_only_when_resizing(tmp_path, clip):
    path = tmp_path / "a.h264"
    parts = [write_movie(path, c, "libx264", "yuv420p").read_bytes() for c in (clip, clip[:, :16])]
    path.write_bytes(b"".join(parts))
    with refused(path, "48×32 uint8 and 48×16.*side="):
        read_video(path)
    assert error_of(resize(clip[:, :16], (16, 24)), read_video(path, side=16)[12:]) < 30
    assert [frame.pixels.shape for frame in timed_frames(path)][11:13] == [(32, 48), (16, 48)]


def test_a_part_can_be_asked_for(tmp_path, clip):
    path = write_movie(tmp_path / "a.mkv", clip)
    assert error_of(clip[3:7], read_video(path, 3, 4)) == 0
    assert error_of(clip[9:], read_video(path, 9, 10**9)) == 0
    with refused(path, "ends before frame 12"):
        read_video(path, start=12)
    for name, value in [("start", -1), ("frames", 0), ("side", 2.5)]:
        with pytest.raises(ValueError, match=f"{name} must be a whole number"):
            read_video(path, **{name: value})
    with pytest.raises(FileNotFoundError, match="absent.mp4"):
        read_video(tmp_path / "absent.mp4")
    with pytest.raises(ValueError, match="expected the path"):
        read_video(clip)


def test_what_cannot_fit_is_refused_with_ways_to_ask_for_less(tmp_path, clip, monkeypatch):
    path = write_movie(tmp_path / "a.mkv", clip)
    monkeypatch.setattr(read, "MAX_BYTES", clip[:11].nbytes)
    with refused(path, "more than 11 frames.*frames=.*side=.*read_frames"):
        read_video(path)
    assert len(read_video(path, start=1)) == len(read_video(path, frames=11)) == 11
    assert len(read_video(path, side=16)) == len(list(read_frames(path))) == 12


def colours(clip):
    return np.stack([clip, clip[::-1], 255 - clip], axis=-1)


def tagged(**tags):
    return lambda _, track: [setattr(track.codec_context, *tag) for tag in tags.items()]


@pytest.mark.parametrize("pixels", ["yuv444p", "yuv444p10le"])
@pytest.mark.parametrize("levels", [1, 2])
@pytest.mark.parametrize("matrix", [1, 6, 9])
def test_colours_follow_the_matrix_and_the_range(tmp_path, clip, matrix, levels, pixels):
    tags = tagged(colorspace=matrix, color_range=levels)
    path = write_movie(tmp_path / "a.mkv", colours(clip), pixels=pixels, prepare=tags)
    found = read_video(path, colour=True)
    assert found.dtype == (np.uint8 if pixels == "yuv444p" else np.uint16)
    assert error_of(colours(clip), found / (1 if pixels == "yuv444p" else 257)) <= 3


def test_high_definition_without_a_tag_is_bt709(tmp_path):
    red = np.tile(np.array([63, 102, 240], np.uint8).reshape(3, 1, 1), (1, 16, 1280))
    path = write_planes(tmp_path / "a.mkv", [red])
    np.testing.assert_allclose(read_video(path, colour=True)[0, 0, 0], (255, 0, 0), atol=2)


def write_planes(path, frames, **tags):
    with av.open(str(path), "w") as container:
        track = container.add_stream("ffv1", 25)
        _, height, width = frames[0].shape
        tagged(height=height, width=width, pix_fmt="yuv444p", **tags)(container, track)
        for planes in frames:
            container.mux(track.encode(av.VideoFrame.from_ndarray(planes, "yuv444p")))
        container.mux(track.encode())
    return path


def test_ycgco(tmp_path, clip):
    rgb = colours(clip)
    forward = np.array([[1, 2, 1], [-1, 2, -1], [2, 0, -2]]) / 4
    planes = np.moveaxis(np.rint(rgb @ forward.T + (0, 128, 128)).clip(0, 255), -1, 1)
    path = write_planes(
        tmp_path / "a.mkv", planes.astype(np.uint8, order="C"), colorspace=8, color_range=2
    )
    assert error_of(rgb, read_video(path, colour=True)) <= 3
    assert error_of(rgb @ [0.299, 0.587, 0.114], read_video(path)) <= 2


def test_colour_is_turned_too_and_grey_gets_three_channels(tmp_path, clip):
    def turn(_, track):
        track.set_display_rotation(90)

    path = write_movie(tmp_path / "a.mov", colours(clip), "png", "rgb24", prepare=turn)
    assert error_of(np.rot90(colours(clip), 1, (1, 2)), read_video(path, colour=True)) == 0
    path = write_movie(tmp_path / "a.mkv", clip)
    assert error_of(np.stack([clip] * 3, -1), read_video(path, colour=True)) == 0


@pytest.mark.parametrize("colour", [False, True])
@pytest.mark.parametrize(
    "tags, options", [({}, {}), ({"colorspace": 1}, {}), ({}, {"x264-params": "tff=1"})]
)
def test_a_movie_shrinks_as_its_array_would(tmp_path, tags, options, colour):
    clip = colours(generate("foliage", (4, 128, 192)) // 2 + 40)
    clip[:, ::2] += 30  # the two fields differ, as in motion
    clip[..., 2] //= 2
    how = {"options": {"qp": "4"} | options, "prepare": tagged(**tags)}
    path = write_movie(tmp_path / "a.mp4", clip, "libx264", "yuv420p", **how)
    expected = resize(read_video(path, colour=colour), (32, 48))
    assert np.abs(read_video(path, side=32, colour=colour) - expected.astype(float)).mean() < 2


@pytest.mark.parametrize("colour", [False, True])
@pytest.mark.parametrize("pixels", ["yuv420p", "yuv422p10le", "bgr0"])
@pytest.mark.parametrize("tags", [{}, {"colorspace": 1, "color_range": 2}])
def test_rough_frames_look_like_fine_ones(tmp_path, tags, pixels, colour):
    clip = colours(resize(generate("clouds", (2, 32, 48)), (256, 384)))
    path = write_movie(tmp_path / "a.mkv", clip, pixels=pixels, prepare=tagged(**tags))
    fine, rough = (next(timed_frames(path, 115, colour=colour, rough=r))[0] for r in (False, True))
    assert rough.dtype == fine.dtype
    assert np.abs(rough - fine.astype(float)).mean() < 0.01 * np.iinfo(fine.dtype).max


@pytest.mark.parametrize(
    "name, codec, kind",
    [
        ("a.264", "libx264", "h264"),
        ("a.mjpg", "mjpeg", "mjpeg"),
        ("network-camera.mjpg", "mjpeg", "mpjpeg"),
        ("a.MOD", "mpeg2video", "vob"),
        ("a.tod", "mpeg2video", "mpegts"),
        ("a.m2t", "mpeg2video", "mpegts"),
        ("a.m2v", "mpeg2video", "mpeg2video"),
        ("a.m1v", "mpeg1video", "mpeg1video"),
        ("a.f4v", "libx264", "f4v"),
        ("a.3g2", "mpeg4", "3g2"),
        ("a.qt", "mpeg4", "mov"),
        ("a.ogg", "libvpx", "ogg"),
        ("a.ivf", "libvpx", "ivf"),
        ("a.nut", "ffv1", "nut"),
    ],
)
def test_the_suffixes_of_cameras_and_recorders(tmp_path, clip, name, codec, kind):
    pixels = "yuvj420p" if codec == "mjpeg" else "yuv420p"
    path = write_movie(tmp_path / name, clip, codec, pixels, format=kind)
    assert path.suffix.lower() in MOVIES
    assert np.abs(read_video(path) - clip.astype(float)).mean() < 10


@pytest.mark.parametrize("name", ["a.webp", "a.png", "a.apng"])
def test_animated_images(tmp_path, clip, name):
    path, (first, *rest) = tmp_path / name, map(Image.fromarray, colours(clip))
    first.save(path, lossless=True)
    assert not is_animated(path) and len(read_video(path)) == 1
    first.save(path, save_all=True, append_images=rest, lossless=True)
    assert is_animated(path) or path.suffix in MOVIES
    assert error_of(colours(clip), read_video(path, colour=True)) == 0
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with refused(path, "truncated"):
        read_video(path)


@pytest.mark.parametrize("default, frames", [("preview", 1), ("clip", 12), (None, 12)])
def test_of_two_tracks_the_default_one_is_read(tmp_path, clip, default, frames):
    def preview(container, track):
        other = container.add_stream("mpeg4", 25, width=16, height=16)
        other.disposition, track.disposition = int(default == "preview"), int(default == "clip")
        container.mux([*other.encode(av.VideoFrame(16, 16, "yuv420p")), *other.encode()])

    assert len(read_video(write_movie(tmp_path / "a.mkv", clip, prepare=preview))) == frames


def test_tags_need_not_be_utf8(tmp_path, clip):
    def tag(container, track):
        container.metadata["title"] = track.metadata["title"] = "caf?!"

    path = write_movie(tmp_path / "a.avi", clip, prepare=tag)
    assert b"caf?!" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"caf?!", b"caf\xe9!"))
    assert error_of(clip, read_video(path)) == 0


@pytest.mark.parametrize("name", ["50%d.jpg", "%03d.png", "100%.bmp"])
def test_a_percent_sign_is_no_pattern(tmp_path, clip, name):
    Image.fromarray(clip[0]).save(tmp_path / name, quality=100)
    assert error_of(clip[:1], read_video(tmp_path / name)) <= 2


def test_a_whole_avi_that_ends_in_a_packet_with_no_frame_is_read(data_root):
    assert len(read_video(data_root / "scenes30/highway.avi", side=8)) == 1699
