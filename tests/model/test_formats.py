"""Each released model format still opens, and still gives the verdicts that it gave."""

from pathlib import Path

import numpy as np
import pytest

from dtlib import load_model
from dtlib.cli import main


def drifting(speed, seed):
    """Random stripes that slide. They depend on nothing in dtlib, so they stay as they are."""
    t, y, x = np.indices((16, 32, 32))
    waves = np.random.RandomState(seed).uniform(-1, 1, (8, 3))
    stripes = sum(np.sin(a * (x - speed * t) + b * y + 3 * phase) for a, b, phase in waves)
    return np.rint(128 + 15 * stripes).astype(np.uint8)


def test_format_1():
    model = load_model(Path(__file__).with_name("format_1.npz"))
    verdicts = model.judge([drifting(0.3, seed=100), drifting(2, seed=101)])
    assert verdicts.label.tolist() == ["slow", "fast"]
    assert verdicts.probability.tolist() == pytest.approx([0.917, 0.8385], abs=2e-3)


def tinted(clip):
    return np.rint(clip[..., None] * [1, 0.7, 0.4]).astype(np.uint8)


def test_format_2():
    model = load_model(Path(__file__).with_name("format_2.npz"))
    verdicts = model.judge([drifting(0.3, 100), drifting(2, 101), tinted(drifting(1, 102))])
    assert verdicts.label.tolist() == ["slow", "fast", "fast"]
    assert verdicts.probability.tolist() == pytest.approx([0.9955, 0.9831, 0.812], abs=5e-3)
    assert verdicts.unfamiliar.tolist() == [False, True, True]
    assert model.model_.format == (32, 25)

    halves = np.tile(tinted(np.dstack([drifting(0.3, 100), drifting(2, 101)])), (3, 1, 1, 1))
    regions = model.map(halves, zoom=1)
    assert regions.label[0].tolist() == [["slow", "slow", "fast", "fast"]] * 2
    assert regions.probability.mean() == pytest.approx(0.9666, abs=5e-3)
    events = model.events(halves).set_index("label").probability
    assert events.to_dict() == pytest.approx({"fast": 0.98, "slow": 0.9623}, abs=5e-3)


def test_a_model_whose_index_is_damaged_is_refused_by_the_command(tmp_path, capsys):
    whole = Path(__file__).with_name("format_1.npz").read_bytes()
    (path := tmp_path / "model.npz").write_bytes(whole.replace(b"PK\x01\x02", b"????"))
    assert main(["predict", str(path), "new.mp4"]) == 1
    assert "model.npz is damaged" in capsys.readouterr().err
