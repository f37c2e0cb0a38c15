import hashlib
import os
from collections import Counter
from pathlib import Path

import av
import numpy as np
import pytest

from dtlib.datasets import choose, load, public, sources
from dtlib.video import frame_rate, generate
from tests.video.files import write_movie

ROWS = sources.table("wild")
REAL_SOURCES = Path(os.environ.get("DTLIB_DATA", "data"), "wild_sources")


def pixels_digest(path):
    with av.open(str(path)) as container:
        planes = np.array([frame.to_ndarray() for frame in container.decode(video=0)])
    return hashlib.sha256(planes.data).hexdigest()[:16]


def serve(server, monkeypatch, rows, contents):
    by_path = {"/{repository}/{commit}/{path}".format(**row): row["sha256"] for row in rows}
    server.content = lambda path: contents[by_path[path]]
    monkeypatch.setattr(public, "table", lambda _: rows)


def test_the_set_and_its_tiles(wild):
    assert np.shape(wild.clips) == (171, 50, 128, 128) and "model-labelled" in wild.caption
    assert (len(set(wild.labels)), len(set(wild.groups))) == (10, 164)
    assert [pixels_digest(file) for file in wild.files[::19]] == [
        row["pixels_sha256"] for row in ROWS[::19]
    ]
    tiles = load("wild_tiles")
    assert np.shape(tiles.clips) == (684, 50, 50, 50) and tiles.files is None
    np.testing.assert_array_equal(tiles.groups, np.repeat(wild.groups, 4))
    np.testing.assert_array_equal(tiles.clips[4 * 30 + 1], wild.clips[30][:, 7:57, 71:121])


def test_the_stand_ins(bare):
    whole, tiles = choose(None, "wild"), choose(None, "wild_tiles")
    assert whole.generated and tiles.generated and "generated" in tiles.caption
    assert set(Counter(whole.labels).values()) == {5} and whole.files is None
    assert np.shape(tiles.clips) == (4 * len(set(whole.groups)), 50, 50, 50)


def test_sources_are_checked_and_cut_and_only_the_cut_is_kept(server, monkeypatch, tmp_path):
    clip = generate("waves", (104, 34, 44)).repeat(8, axis=1).repeat(8, axis=2)
    content = write_movie(tmp_path / "source.mkv", clip).read_bytes()
    digest = hashlib.sha256(content).hexdigest()
    cut = {"start": "3", "step": "2", "x": "40", "y": "8", "size": "256", "fps": "50"}
    rows = [row | cut | {"sha256": digest} for row in (ROWS[0], ROWS[-1])]
    rows[1] |= {"path": "a b/#1 é?.mp4", "start": "9"}
    serve(server, monkeypatch, rows, {digest: content})
    with pytest.raises(OSError, match="48 frames, not 50"):
        load("wild")
    rows[1]["start"] = "3"
    server.mishaps[2] = 502
    data = load("wild")
    assert len(server.asked) == 4
    assert sorted((sources.CHECKOUT / "data" / "wild").iterdir()) == data.files
    assert frame_rate(data.files[0]) == 25
    expected = clip[3:103:2, 8:264:2, 40:296:2]
    np.testing.assert_allclose(data.clips, [expected] * 2, atol=1)  # through limited-range YUV


def test_real_sources_give_the_recorded_pixels(server, monkeypatch):
    rows = [row for row in ROWS if (REAL_SOURCES / row["sha256"]).is_file()]
    if not rows:
        pytest.skip("DTLIB_DATA has no wild_sources, which are named by their SHA-256")
    serve(server, monkeypatch, rows, {p.name: p.read_bytes() for p in REAL_SOURCES.iterdir()})
    assert [*map(pixels_digest, load("wild").files)] == [row["pixels_sha256"] for row in rows]
