import io
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import dtlib
from dtlib import Descriptor, Nearest, TextureClassifier, benchmark
from dtlib.compare.methods import OPTIONAL, RIVALS
from dtlib.datasets import Dataset
from dtlib.learn.protocols import Protocol, k_fold
from dtlib.video import generate
from tests.plots.test_tables import compiled

LABELS = np.repeat(["waves", "rain", "smoke"], 8)
CLIPS = [generate(name, (16, 32, 32), seed // 2) for seed, name in enumerate(LABELS)]
DATA = Dataset("small", "Data: Péteri's 50%.", CLIPS, LABELS, np.arange(24) // 2)
CALLS = []


@pytest.fixture(autouse=True)
def fresh(tmp_path, monkeypatch):
    monkeypatch.setenv("DTLIB_CACHE", str(tmp_path / "cache"))
    CALLS.clear()


def spreads(clip):
    CALLS.append(clip.tobytes())
    return [np.diff(clip.astype(float), axis=axis).std() for axis in range(3)]


def run(method, data=DATA, **options):
    return benchmark({"mine": method}, data, **{"rivals": [], "timed": False} | options)


class Spreads(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return np.array([spreads(clip) for clip in X])


class Centred(Spreads):
    def fit(self, X, y=None):
        self.seen_ = {clip.tobytes() for clip in X}
        return self

    def transform(self, X):
        seen = {clip.tobytes() in self.seen_ for clip in X}
        assert len(seen) == 1 and len(self.seen_) < 12  # all training clips, or none
        return super().transform(X)


def test_every_rival_runs_and_the_protocol_that_keeps_recordings_apart_is_first():
    table = benchmark({"mine": spreads}, DATA, protocols="unseen video").table
    assert table.index.tolist() == ["mine", *(name for name in RIVALS if name not in OPTIONAL)]
    assert table.features[["mine", "DPS walks", "LBP-TOP"]].tolist() == [3, 180, 768]
    assert (table.accuracy > 50).all() and (table["ms per clip"] > 0).all()
    result = run(spreads)
    assert result.table[["protocol", "recordings"]].to_numpy().tolist() == [
        ["unseen video", "kept apart"],
        ["k-fold", "on both sides"],
        ["leave one out", "on both sides"],
    ]
    for text in (repr(result), result._repr_html_(), result.to_latex()):
        assert "k-fold (recordings on both sides)" in text and "1-NN, auto-scaled" in text


@pytest.mark.parametrize(
    "method",
    [
        spreads,
        Spreads(),
        Descriptor(spreads),
        (spreads, Nearest("city-block", scaled="auto")),
        make_pipeline(Spreads(), "passthrough", Nearest("city-block", scaled="auto")),
    ],
)
def test_each_way_to_give_a_method_describes_each_clip_once(method):
    found = run(method).table
    assert len(CALLS) == len(CLIPS)
    pd.testing.assert_frame_equal(found, run(spreads).table)


def test_what_learns_is_fitted_to_training_clips_alone():
    pipeline = make_pipeline(Descriptor(spreads), PCA(1), LogisticRegression())
    protocol = k_fold(LABELS, 4, 1)
    table = run(pipeline, protocols=protocol).table
    expected = 100 * cross_val_score(pipeline, CLIPS, LABELS, cv=protocol.splits).mean()
    assert (table.accuracy.item(), table.features.item()) == (pytest.approx(expected), 1)
    ragged = replace(DATA, clips=[clip[: 10 + k // 2] for k, clip in enumerate(CLIPS)])
    for data in (DATA, ragged):
        assert run(Centred(), data, protocols="unseen video", timed=True).table.accuracy.item() > 50


def test_only_our_own_or_versioned_results_are_cached(monkeypatch):
    first = benchmark({"mine": Descriptor(spreads, version=1)}, DATA, rivals=["LBP-TOP"]).table
    run(spreads)
    CALLS.clear()
    run(spreads)
    assert len(CALLS) == len(CLIPS)
    CALLS.clear()
    run(Descriptor(spreads, version=2))
    assert len(CALLS) == len(CLIPS)
    monkeypatch.setattr(Protocol, "fits", None)
    monkeypatch.setattr(Protocol, "evaluate", None)
    monkeypatch.setattr(Descriptor, "transform", None)
    again = benchmark({"mine": Descriptor(spreads, version=1)}, DATA, rivals=["LBP-TOP"]).table
    pd.testing.assert_frame_equal(again, first)


def test_a_function_cannot_spoil_the_clips_of_the_others():
    before = [clip.copy() for clip in CLIPS]
    run(lambda clip: clip.fill(0) or 1)
    np.testing.assert_array_equal(CLIPS, before)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (lambda: 1 / 0, "raised ZeroDivisionError"),
        (lambda: [1, np.nan], "feature 1 is NaN"),
        (lambda: [1, 2, 3], "3 features, but the first has 2"),
        (lambda: None, "real numbers, not None"),
        (lambda: [1j, 2], "real numbers"),
    ],
)
def test_a_fault_names_the_method_and_the_clip(fault, cause):
    with pytest.raises(ValueError, match=rf"'mine' failed on small: clip 6 \(from 3\): .*{cause}"):
        run(lambda clip: fault() if np.array_equal(clip, CLIPS[6]) else [0, 1])


@pytest.mark.parametrize(
    ("methods", "options", "cause"),
    [
        (spreads, {}, "must be a dict"),
        ({"mine": 3}, {}, "'mine' must be a function"),
        ({"mine": Spreads}, {}, "add \\(\\)"),
        ({"LBP-TOP": spreads}, {}, "a rival's name"),
        ({}, {"groups": "site"}, "data has no list"),
        ({}, {"rivals": ["LBP"]}, "'LBP-TOP' or"),
        ({}, {"protocols": ["unseen place"]}, "a protocol of small must be 'unseen video'"),
    ],
)
def test_bad_arguments_are_refused(methods, options, cause):
    with pytest.raises(ValueError, match=cause):
        benchmark(methods, DATA, **options)


def test_leads_and_every_export_agree_with_the_table(tmp_path):
    name = "=50% $x$ & a_b"
    methods = {name: spreads, "flat": lambda clip: 0, "twin": spreads}
    result = benchmark(methods, DATA, rivals=["LBP-TOP"], protocols=["unseen video"])
    table, leads = result.table, result.leads(name)
    np.testing.assert_allclose(leads.lead, table.accuracy[name] - table.accuracy[1:], atol=1e-6)
    assert leads.p["flat"] == 3 * leads["uncorrected p"]["flat"] < 0.05
    assert leads.p["twin"] == 1
    saved = pd.read_csv(io.StringIO(result.to_csv(tmp_path / "a.csv")))
    assert saved.method[0] == f"'{name}" and (tmp_path / "a.csv").exists()
    np.testing.assert_allclose(saved.accuracy, table.accuracy)
    [ax] = result.plot().axes
    np.testing.assert_allclose(ax.lines[0].get_xdata().astype(float), table.accuracy)
    latex = result.to_latex()
    assert re.search(rf"flat .* & {leads.p['flat']:.3f} ", latex) and r"Péteri's 50\%" in latex
    compiled(latex, tmp_path)


def test_a_list_keeps_the_groups_of_its_column_apart(tmp_path):
    rows = [(f"{k}.npy", LABELS[3 * k], f"site{k % 2}", k) for k in range(8)]
    for file, label, _, seed in rows:
        np.save(tmp_path / file, generate(label, (16, 64, 64), seed))
    columns = ["file", "label", "site", "patient"]
    pd.DataFrame(rows, columns=columns).to_csv(tmp_path / "list.csv", index=False)
    unseen, *others = run(spreads, tmp_path / "list.csv", groups="site").contests
    assert {len(set(unseen.data.groups[side])) for s in unseen.protocol.splits for side in s} == {1}
    assert {contest.recordings for contest in others} == {"on both sides"}


@pytest.mark.parametrize(("tiles", "given"), [(1, Path), (2, np.ndarray)])
def test_the_default_model_reads_files_that_are_whole_clips(tiles, given, tmp_path, monkeypatch):
    def stages(self, videos):
        assert all(isinstance(video, given) for video in videos)
        return np.arange(24)[:, None], Nearest()

    files = [tmp_path / f"{k // tiles}.npy" for k in range(24)]
    for file in files:
        file.touch()
    monkeypatch.setattr(TextureClassifier, "stages", stages)
    result = run(TextureClassifier(), replace(DATA, files=files))
    assert ("colour" in result.to_latex()) == (given is Path)


def test_rivals_score_on_traffic_as_their_definitions_do(traffic):
    expected = {"LBP-TOP": 94.9, "DT-CWT Gumbel, KL": 94.9}
    found = dtlib.benchmark({}, traffic, rivals=expected, protocols="official splits").table
    # A clip is 0.4 points, and a near tie may fall either way.
    assert found.accuracy.to_dict() == pytest.approx(expected, abs=0.9)


def test_a_subclass_is_scored_by_its_own_code_and_not_by_its_parents_cache():
    class Blind(dtlib.GumbelSignature):
        def transform(self, X):
            return np.zeros((len(X), 1))

    class Stubborn(dtlib.TextureClassifier):
        def fit(self, X, y):
            return self

        def predict(self, X):
            return np.repeat("light", len(X))

    methods = {"parent": dtlib.GumbelSignature(), "blind": Blind(), "stubborn": Stubborn()}
    result = dtlib.benchmark(methods, "generated_traffic", rivals=[], protocols="official splits")
    parent, blind, stubborn = result.table.accuracy
    assert parent > 50 >= blind and stubborn == 50


def test_methods_that_tie_on_every_recording_are_not_shown_to_be_equal():
    result = dtlib.benchmark({"a": np.std, "b": np.std}, "generated_traffic", rivals=[])
    lead, low, high = result.leads("a")[["lead", "low", "high"]].iloc[0]
    assert (lead, low, high) == pytest.approx((0, -4.58, 4.58), abs=0.01)  # Wilson's, for 0 of 80
