import sys
from functools import partial

import numpy as np
import pytest

from dtlib import rivals
from dtlib.learn.rivals import LBPTOP
from tests.naive import gumbel
from tests.naive import rivals as naive

COUNTING = ["lbp_top", "vlbp", "ri_vlbp", "cvlbp", "cndt", "dpsw_top"]
WAVELET = [rivals.dwt_gumbel, rivals.energy, partial(rivals.energy, transform="dwt")]
EVERY = [getattr(rivals, name) for name in COUNTING] + WAVELET


def noise(shape, levels=256):
    return np.random.default_rng(0).integers(0, levels, shape, dtype=np.uint8)


@pytest.mark.parametrize("name", COUNTING)
@pytest.mark.parametrize(
    ("shape", "levels"), [((4, 5, 6), 256), ((5, 4, 3), 12), ((3, 3, 7), 2), ((3, 3, 3), 1)]
)
def test_counting_rivals_match_their_definitions(name, shape, levels):
    clip = noise(shape, levels)
    np.testing.assert_allclose(getattr(rivals, name)(clip), getattr(naive, name)(clip), atol=1e-12)


@pytest.mark.parametrize("name", ["lbp_top", "cvlbp", "cndt"])
def test_floats_of_any_range_match_the_definitions(name):
    clip = np.random.default_rng(0).normal(0, 300, (4, 5, 6)).astype(np.float32)
    np.testing.assert_allclose(getattr(rivals, name)(clip), getattr(naive, name)(clip), atol=1e-12)


def test_a_quarter_turn_does_not_change_ri_vlbp():
    clip = noise((5, 6, 7))
    np.testing.assert_allclose(rivals.ri_vlbp(clip), rivals.ri_vlbp(np.rot90(clip, axes=(1, 2))))


def test_a_sample_equal_to_the_centre_sets_its_bit():
    assert rivals.lbp_top(np.zeros((4, 4, 4))).nonzero()[0].tolist() == [255, 511, 767]


def test_cndt_gives_each_threshold_a_spatial_and_then_a_temporal_degree():
    flicker = np.zeros((4, 4, 4))
    flicker[::2] = 6
    assert rivals.cndt(flicker)[:4].tolist() == [0, 1, 0, 0]


def test_cndt_on_sides_shorter_than_its_radius():
    np.testing.assert_allclose(rivals.cndt(noise((2, 2, 2))), naive.cndt(noise((2, 2, 2))))


@pytest.mark.parametrize("shape", [(16, 24, 20), (17, 19, 22)])
def test_dwt_features_match_their_definitions(shape):
    clip = noise(shape)  # ours run in float32, hence the tolerances
    expected = naive.dwt_gumbel(clip, 2, (1, 2, 2))
    np.testing.assert_allclose(rivals.dwt_gumbel(clip, 2, (1, 2, 2)), expected, rtol=1e-3)
    expected = naive.energy(naive.dwt_subbands(clip, 2))
    np.testing.assert_allclose(rivals.energy(clip, "dwt"), expected, rtol=1e-4)


def test_dwt_halves_each_side():
    shapes = [level.shape for level in rivals.dwt_subbands(noise((16, 24, 19)))]
    assert shapes == [(8, 12, 10, 7), (4, 6, 5, 7)]


def test_dual_tree_energy_matches_dtcwt():
    clip = noise((16, 24, 20))
    subbands = [level[..., band] for level in gumbel.transform(clip, 2) for band in range(28)]
    np.testing.assert_allclose(rivals.energy(clip), naive.energy(subbands), rtol=1e-4)


@pytest.mark.parametrize("rival", EVERY)
def test_depth_and_layout_do_not_matter(rival):
    clip = noise((16, 16, 16))
    rounded = np.float32(clip) * np.float32(1 / 255) * 255
    for same in (clip.astype(np.uint16) * 257, rounded, np.asfortranarray(clip)):
        np.testing.assert_allclose(rival(same), rival(clip), rtol=1e-5)


@pytest.mark.parametrize("rival", WAVELET)
def test_a_flat_clip_has_the_same_finite_features_at_any_grey(rival):
    black, grey = (rival(np.full((16, 16, 16), level, np.uint8)) for level in (0, 200))
    assert np.isfinite(black).all()
    np.testing.assert_allclose(grey, black, atol=1e-3)


@pytest.mark.parametrize("rival", [*EVERY, rivals.network_features])
def test_bad_clips_are_refused(rival):
    with pytest.raises(ValueError, match="NaN"):
        rival(np.full((8, 8, 8), np.nan))
    with pytest.raises(ValueError, match="frames, height, width"):
        rival(np.zeros((8, 8)))


def test_bad_sizes_and_names_are_refused():
    with pytest.raises(ValueError, match="at least 3"):
        rivals.lbp_top(noise((2, 8, 8)))
    with pytest.raises(ValueError, match="block"):
        rivals.dwt_gumbel(noise((4, 4, 4)))
    with pytest.raises(ValueError, match="'dtcwt' or 'dwt'"):
        rivals.energy(noise((8, 8, 8)), "fourier")


def test_lbp_top_as_a_transformer_names_every_feature():
    assert LBPTOP().fit_transform([noise((16, 16, 16))] * 2).shape == (2, 768)
    assert len(set(LBPTOP().get_feature_names_out())) == 768


def test_the_network_names_its_extra_when_that_is_missing(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(ValueError, match="'network' extra"):
        rivals.network_features(noise((8, 8, 8)), "any/model")


def test_the_network_sees_the_middle_slice_of_each_plane(tmp_path):
    torch, library = pytest.importorskip("torch"), pytest.importorskip("transformers")
    torch.manual_seed(0)
    config = library.ResNetConfig(embedding_size=8, hidden_sizes=[16], depths=[1])
    library.ResNetModel(config).save_pretrained(tmp_path)
    clip = noise((8, 10, 12))
    edited = clip.copy()
    edited[0, 5, :6] = 0  # of the three middle slices, only XT holds these voxels
    before, after = (
        rivals.network_features(x, str(tmp_path)).reshape(3, 16) for x in (clip, edited)
    )
    assert (before != after).any(axis=1).tolist() == [False, True, False]
