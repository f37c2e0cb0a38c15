import os
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

from dtlib.simd.integers import WIDTH
from dtlib.walks import signature, walk_signature
from tests.naive import walks as naive

CLIP = np.random.default_rng(0).integers(0, 100, (6, 9, 11), dtype=np.uint8)


def assert_as_defined(clip, *args):
    np.testing.assert_array_equal(walk_signature(clip, *args), naive.signature(clip, *args))


def test_the_baseline_agrees_with_the_definition():
    clip = CLIP[:3, :4, :4] // 20
    np.testing.assert_array_equal(naive.signature(clip), naive.signature_by_definition(clip))


@pytest.mark.parametrize("levels", [1, 2, 4, 256, 65536])
def test_tiny_clips_with_any_memories_and_bins(levels):
    rng = np.random.default_rng(levels)
    for _ in range(40):
        clip = rng.integers(0, levels, rng.integers(1, 8, 3))
        clip = clip.astype(np.uint8 if levels <= 256 else np.uint16)
        assert_as_defined(clip)
        assert_as_defined(clip, rng.integers(0, 17, 3).tolist(), int(rng.integers(1, 17)))


@pytest.mark.parametrize("levels", [1, 3, 256])
@pytest.mark.parametrize(
    "shape", [(1, 1, 1), (70, 1, 1), (1, 70, 1), (1, 1, 300), (70, 2, 2), (2, 2, 70), (9, 12, 12)]
)
def test_the_largest_memories_and_bins(shape, levels):
    clip = np.random.default_rng(1).integers(0, levels, shape, dtype=np.uint8)
    assert_as_defined(clip, range(17), 16)


@pytest.mark.parametrize("bins", [1, 2, 16])
@pytest.mark.parametrize("memories", [[0], [1], [7, 1]])
def test_memory_one_is_counted_without_memory_two(memories, bins):
    assert_as_defined(CLIP // 20, memories, bins)


@pytest.mark.parametrize("size", [63, 64, 65, WIDTH - 1, WIDTH, WIDTH + 1, 2 * WIDTH])
def test_spare_lanes_are_not_counted(size):
    line = np.random.default_rng(size).integers(0, 4, size, dtype=np.uint8)
    assert_as_defined(line.reshape(1, 1, -1))
    assert_as_defined(np.tile(line, (2, 2, 1)))


def test_narrow_vectors_agree_and_stay_within_bounds(tmp_path):
    """The kernels as a processor without AVX-512 gets them, with bounds checked."""
    script = f"""
from dtlib.simd.integers import WIDTH
from dtlib.walks import walk_signature
assert WIDTH == 128
print(walk_signature({CLIP.tolist()}).tolist())
"""
    numba = {"CPU_NAME": "generic", "CPU_FEATURES": "", "BOUNDSCHECK": "1", "CACHE_DIR": tmp_path}
    env = os.environ | {f"NUMBA_{name}": str(value) for name, value in numba.items()}
    printed = subprocess.check_output([sys.executable, "-c", script], env=env, text=True)
    assert printed.strip() == str(naive.signature(CLIP).tolist())


def test_flat_areas_beside_texture():
    clip = np.zeros((4, 40, 40), np.uint8)
    clip[:, 20:29, 5:16] = CLIP[:4]
    assert_as_defined(clip)


def test_real_clips(traffic):
    for clip in traffic.clips[::100]:
        assert_as_defined(np.array(clip[:12, :32, :32]))


def test_the_longest_walks_cross_from_piece_to_piece(monkeypatch):
    t, y, x = np.indices((22, 21, 20))
    slope = (t**2 + y**2 + x**2) // 5
    monkeypatch.setattr(signature, "PIECE", (7, 5, 6))
    for clip in [slope.astype(np.uint8), (slope * 0).astype(np.uint8), CLIP]:
        assert_as_defined(clip, [0, 1], 8)
        assert_as_defined(clip, [3, 4], 2)


def test_threads_change_nothing(monkeypatch):
    monkeypatch.setattr(signature, "PIECE", (4, 4, 4))
    monkeypatch.setattr(signature, "THREAD_VOXELS", 1)
    np.testing.assert_array_equal(walk_signature(CLIP, n_jobs=2), naive.signature(CLIP))


def test_working_memory_does_not_grow_with_the_clip():
    def peak(frames):
        clip = np.zeros((frames, 32, 32), np.uint8)
        tracemalloc.start()
        walk_signature(clip, [1], 2)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(1)  # compiles
    assert peak(1536) < 1.5 * peak(384)


def test_subsets_are_slices_of_the_whole():
    whole = walk_signature(CLIP).reshape(2, 2, 9, 5)
    part = walk_signature(CLIP, [7, 2, 7], 3, rules=["max", "min"], graphs=["temporal"])
    np.testing.assert_array_equal(part, whole[::-1, 1, [7, 2, 7], :3].ravel())


@pytest.mark.parametrize(
    "same_order",
    [
        CLIP.astype(np.int8) - 50,
        (CLIP.astype(np.int16) - 50) * 600,
        (CLIP.astype(np.int32) - 50) * 2**25,
        (CLIP.astype(np.int64) - 50) * 2**57,
        CLIP.astype(np.int64) - 2**62,
        CLIP.astype(np.uint64) * 2**57,
        CLIP.astype(np.uint64) + (2**64 - 100),
        CLIP.astype(">u2") * 3,
        CLIP.astype(np.float16) / 4,
        CLIP.astype(np.float32) - 70,
        CLIP / 128 - 0.5,
        CLIP * 2.0**-1070,
        (CLIP - 50.0) * 2.0**1018,
        CLIP.astype(np.longdouble) / 8,
        np.asfortranarray(CLIP),
        np.repeat(CLIP[::-1], 2, axis=2)[::-1, :, ::2],
        np.frombuffer(CLIP.tobytes(), np.uint8).reshape(CLIP.shape),
        CLIP.tolist(),
    ],
)
def test_only_the_order_of_the_weights_matters(same_order):
    np.testing.assert_array_equal(walk_signature(same_order), naive.signature(CLIP))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"clip": CLIP[0]}, "shape"),
        ({"clip": CLIP[:0]}, "empty"),
        ({"clip": CLIP * np.nan}, "NaN"),
        ({"memories": [17]}, "from 0 to 16"),
        ({"memories": [-1]}, "from 0 to 16"),
        ({"memories": range(10**12)}, "from 0 to 16"),
        ({"memories": [1.5]}, "whole number"),
        ({"memories": []}, "memories must be a list"),
        ({"memories": 3}, "memories must be a list"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"n_jobs": 1.5}, "n_jobs"),
        ({"bins": 0}, "from 1 to 16"),
        ({"bins": 17}, "from 1 to 16"),
        ({"rules": "min"}, "rules must be a list"),
        ({"rules": ["mean"]}, "'min' or 'max'"),
        ({"graphs": ["both"]}, "'spatial' or 'temporal'"),
    ],
)
def test_bad_input_is_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        walk_signature(**{"clip": CLIP, **arguments})
