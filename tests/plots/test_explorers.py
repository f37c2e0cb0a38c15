import numpy as np
import pytest
from matplotlib.figure import Figure

from dtlib.plots import confusion, walks, wavelets
from dtlib.walks import trace_walk
from dtlib.wavelets import subband_magnitudes

CLIP = np.random.default_rng(0).integers(0, 256, (9, 12, 16), dtype=np.uint8)


@pytest.mark.parametrize(
    ("make", "changes"),
    [
        (
            lambda: walks.walk_explorer(CLIP, (4, 6, 8)),
            {"t": 0, "y": 11, "x": 15, "graph": "spatial", "rule": "max", "memory": 4},
        ),
        (
            lambda: wavelets.subband_explorer({"noise": CLIP, "$flat^$": 0 * CLIP}),
            {"level": 3, "band": 27, "texture": "$flat^$"},
        ),
    ],
    ids=["walk", "subband"],
)
def test_every_control_redraws_the_picture(make, changes):
    panel, image = make().children
    controls = {control.description: control for control in panel.children}
    assert controls.keys() == changes.keys()
    pictures = {bytes(image.value)}
    for name, value in changes.items():
        controls[name].value = value
        pictures.add(bytes(image.value))
    assert len(pictures) == 1 + len(changes)


@pytest.mark.parametrize("memory", [2, 8], ids=["attractor", "dead end"])
def test_a_trail_closes_only_an_attractor(memory):
    walk = trace_walk(CLIP[:1, :2, :3], (0, 0, 0), memory=memory)
    ax = Figure().subplots()
    walks.trail(ax, walk)
    transient, attractor, _ = (line.get_xydata()[:, ::-1].tolist() for line in ax.lines)
    places = walk.path[:, 1:].tolist()
    lap = places[walk.transient :]
    assert bool(lap) == (memory == 2)
    assert transient == places[: walk.transient + 1]
    assert attractor == lap + lap[:1]


@pytest.mark.parametrize("band", [1, 6, 11, 20])
def test_stripes_with_a_bands_stated_motion_excite_that_band(band):
    heading, speed = wavelets.motion(band)
    t, y, x = np.indices((24, 24, 24))
    ahead = x * np.cos(np.radians(heading)) - y * np.sin(np.radians(heading))  # y runs downwards
    stripes = np.cos(2 * np.pi * 0.19 / max(speed, 1) * (ahead - speed * t))
    assert subband_magnitudes(stripes, 2)[1].mean(axis=(0, 1, 2)).argmax() == band


def test_a_confusion_matrix_has_a_row_for_each_true_class():
    ax = Figure().subplots()
    confusion(ax, ["fire", "fire", "sea"], ["fire", "sea", "sea"])
    assert [count.get_text() for count in ax.texts] == ["1", "1", "0", "1"]
