import warnings
from fractions import Fraction

import av
import numpy as np
import pytest
import tifffile
from PIL import Image

from dtlib.video import frame_rate, generate, read_frames, read_video, timed_frames
from dtlib.video.time import Stamped, clocked
from tests.video.files import write_movie

REORDERED = {"x264-params": "bframes=3:b-adapt=0:scenecut=0"}


def edges(path, **how):
    """Each frame's start, and the last one's stop."""
    _, starts, stops = zip(*timed_frames(path, **how), strict=True)
    assert starts[1:] == stops[:-1]
    return pytest.approx([*starts, stops[-1]], abs=1e-6)


def write_h264(path, clip, **how):
    return write_movie(path, clip, "libx264", "yuv420p", options=REORDERED, **how)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi", "asf", "flv", "ts", "mpg", "h264"])
def test_reordered_frames_are_evenly_timed(tmp_path, clip, suffix):
    path = write_h264(tmp_path / f"a.{suffix}", clip, rate=10)
    assert edges(path, fps=3) == np.arange(13) / 10
    assert frame_rate(path) == 10


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_a_rate_that_changes_after_a_late_start(tmp_path, clip, suffix):
    times = [*range(50, 58), 70, 100, 130, 160]
    path = write_h264(tmp_path / f"a.{suffix}", clip, times=times)
    assert [frame.start for frame in timed_frames(path)] == [(t - 50) / 25 for t in times]
    assert frame_rate(path) == 25


def test_frames_that_an_avi_dropped_leave_a_pause(tmp_path, clip):
    times = [*range(6), *range(10, 16)]
    path = write_movie(tmp_path / "a.avi", clip, "mjpeg", "yuvj420p", times=times)
    assert edges(path) == np.array([*times, 16]) / 25


def test_an_mp4_stamped_in_decoding_order(tmp_path, clip):
    with av.open(str(write_h264(tmp_path / "a.mp4", clip))) as good:
        with av.open(str(tmp_path / "careless.mp4"), "w") as careless:
            track = careless.add_stream_from_template(good.streams[0])
            for time, packet in enumerate(list(good.demux())[:-1]):
                packet.pts = packet.dts = time * packet.duration
                packet.stream = track
                careless.mux(packet)
        assert edges(tmp_path / "careless.mp4") == np.arange(13) / 25


@pytest.mark.parametrize("firsts", [(0, 0), (9000, 100), (100, 9000), (2**33 // 3600 - 6,)])
def test_joined_and_wrapping_transport_streams_keep_time(tmp_path, clip, firsts):
    path = tmp_path / "a.ts"
    parts = [write_h264(path, clip, times=range(t, t + 12)).read_bytes() for t in firsts]
    path.write_bytes(b"".join(parts))
    assert edges(path) == np.arange(12 * len(firsts) + 1) / 25


def test_a_long_pause_of_a_screen_recorder_is_kept(tmp_path, clip):
    path = write_movie(tmp_path / "a.mkv", clip[:3], times=[0, 1, 2500])
    assert edges(path) == [0, 0.04, 100, 100.04]


@pytest.mark.parametrize(
    "stamps, starts",
    [
        ([5, None, None, 9, 10], [0, 1, 2, 4, 5]),
        ([None, None, 7, 9], [0, 1, 2, 4]),
        ([0, 0, 2, 2, 4], [0, 1, 2, 3, 4]),
        ([3, 3, 3, 3], [0, 1, 2, 3]),
        ([0, 1, 1, 2, 3], [0, 1, 2, 2, 3]),
        ([0, 2, 1, 3], [0, 2, 3, 3]),
        ([90, 91, 0, 2], [0, 1, 2, 4]),
    ],
)
def test_faulty_stamps_never_turn_the_clock_back(stamps, starts):
    frames = clocked((Stamped(None, stamp, 1) for stamp in stamps), 25)
    assert [frame.start for frame in frames] == starts


@pytest.mark.parametrize("suffix", ["gif", "png", "webp"])
def test_animations_keep_their_delays(tmp_path, clip, suffix):
    path, (first, *rest) = tmp_path / f"a.{suffix}", map(Image.fromarray, clip[:5])
    first.save(path, save_all=True, append_images=rest, duration=[50, 50, 400, 50, 200])
    assert edges(path) == [0, 0.05, 0.1, 0.5, 0.55, 0.75]
    assert frame_rate(path) == 20


def test_the_rate_is_measured_through_coarse_stamps_and_a_wrong_header(tmp_path):
    clip = np.zeros((60, 16, 16), np.uint8)
    path = write_movie(tmp_path / "a.mkv", clip, rate=Fraction(60000, 1001))
    assert frame_rate(path) == pytest.approx(59.94, abs=0.08)
    assert frame_rate(write_movie(tmp_path / "a.mkv", clip, times=range(0, 300, 5))) == 5


def save_folder(path, clip):
    path.mkdir()
    for number, frame in enumerate(clip):
        Image.fromarray(frame).save(path / f"{number}.png")


def save_hevc(path, clip):
    options = {"x265-params": "vui-timing-info=0:log-level=none"}
    write_movie(path, clip.repeat(4, 1).repeat(4, 2), "libx265", "yuv420p", options=options)


@pytest.mark.parametrize(
    "name, save",
    [
        ("a.npy", np.save),
        ("a.tif", tifffile.imwrite),
        ("frames", save_folder),
        ("a.mjpg", lambda path, clip: write_movie(path, clip, "mjpeg", "yuvj420p")),
        ("a.265", save_hevc),
    ],
)
def test_fps_times_what_has_no_time(tmp_path, clip, name, save):
    save(path := tmp_path / name, clip)
    assert edges(path, fps=8) == np.arange(13) / 8
    assert frame_rate(path) is None
    with pytest.raises(ValueError, match="fps must be a positive number"):
        edges(path, fps=0)


@pytest.fixture(params=["mp4 libx264 yuv420p", "avi mjpeg yuvj420p", "avi mpeg4 yuv420p"])
def zeroed(request, tmp_path):
    """Makes a file of 100 frames with one packet zeroed, and gives that frame's number."""
    suffix, codec, pixels = request.param.split()
    path = write_movie(tmp_path / f"a.{suffix}", generate("foliage", (100, 32, 32)), codec, pixels)

    def zero(index):
        with av.open(str(path)) as container:
            packet = list(container.demux())[index]
        path.write_bytes(path.read_bytes().replace(bytes(packet), bytes(packet.size)))
        return path, round(packet.pts * packet.time_base * 25)

    return zero


def test_a_damaged_frame_is_counted_and_the_rest_keep_their_times(zeroed):
    path, gone = zeroed(56)
    with pytest.warns(UserWarning, match=f"{path.name} is damaged: at least 1 of its frames"):
        assert edges(path) == np.delete(np.arange(101), gone) / 25
    with pytest.warns(UserWarning, match="damaged"):
        assert len(read_video(path, frames=90)) == 90
    with pytest.warns(UserWarning, match="damaged"):
        assert len(list(zip(range(90), read_frames(path), strict=False))) == 90
    with warnings.catch_warnings(action="error"):
        read_video(path, frames=20)


@pytest.mark.parametrize("index", [97, 98, 99])
def test_damage_near_the_end_is_neither_silent_nor_a_cut(zeroed, index):
    path, _ = zeroed(index)
    with pytest.warns(UserWarning, match="damaged") as caught:
        frames = len(read_video(path))
    assert 80 < frames <= 100 - int(str(caught[0].message).split("at least ")[1].split()[0])
