import numpy as np
import pytest
from sklearn.model_selection import cross_val_score

from dtlib import TextureClassifier, load_model
from dtlib.model import training
from dtlib.model.head import Head
from dtlib.video import generate
from tests.model.samples import drifting, takes


@pytest.fixture
def fits(monkeypatch):
    """The group of each video that each head is trained on."""
    seen, fit = [], Head.fit
    monkeypatch.setattr(Head, "fit", lambda *args: seen.append(args[3].tolist()) or fit(*args))
    return seen


def cameras(count=10, files=3):
    """Several files from each of some cameras, with labels that mean nothing but the camera."""
    wholes = [generate("foliage", (20 * files, 32, 32), seed) for seed in range(count)]
    clips = [clip for whole in wholes for clip in np.split(whole, files)]
    return clips, np.repeat(["a", "b"] * (count // 2), files), np.repeat(range(count), files)


def test_each_group_is_held_out_once_and_whole(monkeypatch):
    clips, labels = takes(4)
    groups, seen, fit = np.arange(12) % 6, [], training.FeatureClassifier.fit

    def watched(self, X, y, groups=None):
        seen.append(groups.tolist())
        return fit(self, X, y, groups)

    monkeypatch.setattr(training.FeatureClassifier, "fit", watched)
    table = TextureClassifier().held_out(clips, labels, groups)
    assert table.recording.tolist() == groups.tolist() and table.new_recording.all()
    assert sorted(g for used in seen for g in set(range(6)) - set(used)) == list(range(6))


def test_the_head_validates_by_the_users_groups(fits):
    TextureClassifier().fit(*takes(2), groups=list("abcabc"))
    assert fits == [[0, 1, 2, 0, 1, 2]]


def test_without_groups_the_recordings_are_found_also_inside_scikit_learn(fits):
    clips, labels, camera = cameras()
    table = TextureClassifier().held_out(clips, labels)
    assert table.recording.tolist() == camera.tolist()
    assert np.mean(table.label == table.truth) < 0.8
    fits.clear()
    cross_val_score(TextureClassifier(), clips, labels, cv=[(range(24), range(24, 30))])
    assert fits == [camera[:24].tolist()]


def test_one_camera_is_judged_on_new_clips_under_that_name():
    with pytest.warns(UserWarning, match="too few recordings"):
        table = TextureClassifier().held_out(*takes(3), groups=["one"] * 9)
    assert len(table) == 9 and not table.new_recording.any()


def test_two_groups_are_enough():
    table = TextureClassifier().held_out(*takes(4), groups=["monday"] * 6 + ["tuesday"] * 6)
    assert len(table) == 12 and table.new_recording.all()


@pytest.mark.parametrize(("labels", "tested"), [("aaab", "aaa"), ("abcab", "abab"), ("ab", "")])
def test_a_class_with_one_video_hides_no_other(labels, tested):
    clips = [drifting(1, seed, 16) for seed in range(len(labels))]
    table = TextureClassifier().held_out(clips, list(labels), range(len(labels)))
    assert "".join(table.truth) == tested


def test_copies_count_once_and_may_not_have_two_labels():
    clips, labels = takes(2)
    table = TextureClassifier().held_out(clips[:1] + clips, labels[:1] + labels)
    assert table.index.tolist() == [0, *range(2, 7)] and table.truth.tolist() == labels
    with pytest.raises(ValueError, match=r"clip 0 \('rain'\) and clip 1 \('flames'\)"):
        TextureClassifier().fit(clips[:1] + clips, ["rain", *labels])
    assert load_model().evaluate(clips[:1] + clips[:2], ["fire", "Fire", "a"]).index.tolist() == [
        0,
        2,
    ]


def test_a_class_may_be_named_in_another_case():
    model, clips = load_model(), takes(2)[0][:2]
    assert model.evaluate(clips, ["FIRE", "Steam"]).truth.tolist() == ["fire", "Steam"]
    assert model.events(clips[0], "Fire").equals(model.events(clips[0], "fire"))


@pytest.mark.parametrize("fps", [-5, 0, np.nan, np.inf])
def test_a_bad_rate_is_refused(fps):
    with pytest.raises(ValueError, match="fps must be a positive number"):
        TextureClassifier().fit(*takes(2), fps=fps)


def test_windows_are_bounded_and_rare_classes_are_spared(monkeypatch, fits):
    monkeypatch.setattr(training, "MOST_WINDOWS", 6)
    clips = [np.tile(clip, (2, 1, 1)) for clip in takes()[0]]
    table = TextureClassifier().held_out(clips, ["common"] * 13 + ["rare"] * 2, range(15))
    assert table.truth.tolist() == ["common"] * 4 + ["rare"] * 2
    assert max(map(len, fits)) <= 6


def test_evaluate_knows_a_long_training_video_and_its_mirror_image():
    clips = [
        generate(name, (700, 16, 16), 1).repeat(2, 1).repeat(2, 2) for name in ("waves", "rain")
    ]
    model = TextureClassifier().fit(clips, ["a", "b"])
    assert not model.evaluate([clips[0], clips[1][..., ::-1]], ["a", "b"]).new_recording.any()


def test_evaluate_knows_the_training_recordings_by_their_pictures_and_their_names(tmp_path):
    clips, labels, camera = cameras(6)
    first = np.flatnonzero((np.arange(18) % 3 == 0) & (camera < 4))
    names = np.array(["Ann", "Ben", "Cy", "Di", "Ed", "Flo"])[camera]
    model = TextureClassifier().fit([clips[k] for k in first], labels[first], names[first])
    assert model.evaluate(clips, labels).new_recording.tolist() == (camera >= 4).tolist()
    renamed = model.evaluate(clips[12:], labels[12:], ["ann"] * 3 + ["Flo"] * 3)
    assert renamed.new_recording.tolist() == [False] * 3 + [True] * 3
