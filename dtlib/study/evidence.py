"""Each claim's yardstick, measured on one set under each reading of the methods."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from dtlib.compare.benchmark import benchmark
from dtlib.compare.comparison import Contest
from dtlib.compare.methods import RIVALS, Method
from dtlib.datasets import Dataset
from dtlib.learn.intervals import Interval, interval, lead_interval, resample_mean
from dtlib.learn.neighbours import Nearest
from dtlib.learn.protocols import Protocol, published
from dtlib.study import probes
from dtlib.study.claims import MAIN
from dtlib.study.densities import CRITERIA, subband_misfits
from dtlib.study.disturbances import disturbed
from dtlib.study.walk_tables import walk_methods, walks
from dtlib.study.wavelet_tables import BY_STATISTIC, DEPTHS, effects, wavelet_methods
from dtlib.walks.graph import MEMORIES
from dtlib.walks.signature import walk_names, walk_signature
from dtlib.wavelets import LEVELS

# Each reading's classifier for paper A's graph methods and for paper B's signatures; its seed.
_USUAL = RIVALS["DPS walks"].classifier, RIVALS["DT-CWT Gumbel, KL"].classifier
READINGS = {
    MAIN: (*_USUAL, 0),
    "distance": (Nearest("city-block"), Nearest("city-block"), 0),
    "scaling": (Nearest("Euclidean", scaled=True), Nearest("city-block", scaled=True), 0),
    "seed": (*_USUAL, 1),
}
# The rows for A6 of `evidence_on(data, "microsoft/resnet-50")`, on each of the default sets.
NETWORK_FINDINGS = Path(__file__).with_name("network_findings.csv")

Finding = tuple[str, str, str, Interval]  # claim, part, reading


def evidence_on(data: Dataset, network: str | None = None, seed: int = 0) -> pd.DataFrame:
    """One set's evidence, for `ledger`. With no `network`, A6 is quoted from a run with one."""
    findings = [*_walks(data, network, seed), *_wavelets(data, seed), *_probes(data, seed)]
    rows = [(claim, part, data.name, reading, *found) for claim, part, reading, found in findings]
    evidence = pd.DataFrame(rows, columns=["claim", "part", "set", "reading", *Interval._fields])
    if network is None and data.files is None:  # a user's folder may have a set's name
        quoted = pd.read_csv(NETWORK_FINDINGS, dtype=dict.fromkeys(Interval._fields, float))
        evidence = pd.concat([evidence, quoted[quoted.set == data.name]], ignore_index=True)
    return evidence


def some_clips(data: Dataset, count: int = 30, seed: int = 0) -> list[np.ndarray]:
    """At most `count` random clips, each from another recording, for claims with no classifier."""
    shuffled = pd.Series(data.groups).sample(frac=1, random_state=seed)
    return [data.clips[index] for index in shuffled.drop_duplicates().index[:count]]


def _under(classifier: Nearest, methods: Mapping[Any, Method]) -> dict[Any, Method]:
    return {name: method._replace(classifier=classifier) for name, method in methods.items()}


def _contest(methods: Mapping, data: Dataset, protocol: Protocol, seed: int) -> Contest:
    result = benchmark(methods, data, rivals=[], protocols=protocol, seed=seed, timed=False)
    return result.contests[0]


def _walks(data: Dataset, network: str | None, seed: int) -> Iterator[Finding]:
    rows = walk_methods(network=network)
    graphs = {name: rows[name] for name in ("DPS walks", "CNDT-style", "DPSW-TOP-style")}
    graphs |= {"min": walks(rules=["min"]), "max": walks(rules=["max"])}
    graphs |= {"to 0": walks(memory=0), "to 3": walks(memory=3)}
    others = {name: rows[name] for name in ("LBP-TOP", "RI-VLBP", "DT-CNN-style") if name in rows}
    corners = replace(data, clips=[clip[:16, :32, :32] for clip in data.clips])
    longer = Method(partial(walk_signature, bins=12))  # its last bin needs 27 steps
    steps = {
        27: longer,
        20: longer._replace(columns=np.isin(walk_names(bins=12), walk_names()).ravel()),
    }
    for reading, (nearest, _, shift) in READINGS.items():
        protocol = published(data, "A", seed + shift)
        contest = _contest(_under(nearest, graphs) | others, data, protocol, seed + shift)
        s = contest.draws | _contest(_under(nearest, steps), corners, protocol, seed + shift).draws
        full = s["DPS walks"]
        leads = {
            ("A1", "max"): s["max"] - s["min"],
            ("A2", "over min"): full - s["min"],
            ("A2", "over max"): full - s["max"],
            ("A3", "gain"): full - s["to 0"],
            ("A3", "levelling"): (s["to 3"] - s["to 0"]) / 3
            - (full - s["to 3"]) / len(MEMORIES[4:]),
            ("A4a", "walks"): full - s["CNDT-style"],
            ("A4b", "walks"): full - s["DPSW-TOP-style"],
            ("A5", "LBP-TOP"): s["LBP-TOP"] - full,
            ("A5", "RI-VLBP"): s["RI-VLBP"] - full,
            **({("A6", "network"): s["DT-CNN-style"] - full} if network else {}),
            ("A8", "27 steps"): s[27] - s[20],
        }
        for (claim, part), lead in leads.items():
            yield claim, part, reading, lead_interval(lead, contest.count)


def _wavelets(data: Dataset, seed: int) -> Iterator[Finding]:
    rows = {
        (n, name.removesuffix(", KL")): method
        for n in DEPTHS
        for name, method in wavelet_methods(n).items()
        if "city-block" not in name
    }
    gumbels = {key: method for key, method in rows.items() if "Gumbel" in key[1]}
    for reading, (_, nearest, shift) in READINGS.items():
        protocol = published(data, "B", seed + shift)
        methods = rows | _under(nearest, gumbels | BY_STATISTIC)
        contest = _contest(methods, data, protocol, seed + shift)
        s = contest.draws
        gains = {n: effects({name: s[m, name] for m, name in rows if m == n}) for n in DEPTHS}
        leads = {
            ("B2", "DT-CWT"): gains[LEVELS][0],
            ("B3", "Gumbel"): gains[LEVELS][1],
            **{("B4", f"levels: {n}"): gains[n][1] for n in DEPTHS},
            ("B5a", "medians"): s["median"] - s["minimum"],
        }
        for (claim, part), lead in leads.items():
            yield claim, part, reading, lead_interval(lead, contest.count)
        shaken, tests = disturbed(data, seed + shift)
        for name in ["noise", "flash"] + ["specks"] * (reading == MAIN):
            contest = _contest(_under(nearest, BY_STATISTIC), shaken, tests[name], seed + shift)
            found = lead_interval(contest.draws["median"] - contest.draws["maximum"], contest.count)
            if name != "specks":
                yield "B5b", name, reading, found
            if name != "noise" and reading == MAIN:  # the paper names no kind of noise
                yield "B5b", name.replace("specks", "noise"), "kind of noise", found


def _probes(data: Dataset, seed: int) -> Iterator[Finding]:
    clips = some_clips(data, seed=seed)
    power = probes.growth(probes.walk_seconds(clips[0], laps=2))
    yield "A7", "power", MAIN, Interval(power, power, power)

    small, large = (subband_misfits(clips, 3, (n, n, n), seed)["medians"] for n in (2, 4))
    fits = {MAIN: small[CRITERIA[0]], "binning": small[CRITERIA[1]]}
    fits |= {"measure of fit": small[CRITERIA[2]], "block size": large[CRITERIA[0]]}
    for reading, misfit in fits.items():
        for law in ("gamma", "Weibull"):
            won = 100.0 * (misfit["Gumbel"] < misfit[law])
            yield "B1", law, reading, _mean(won, won.index.get_level_values("clip"), seed)

    swings = pd.DataFrame(map(probes.shift_swings, clips)).query("DWT > 0")  # not flat patches
    yield "B6", "DT-CWT", MAIN, _mean(swings["DT-CWT"], swings.index, seed)


def _mean(values: pd.Series, recordings: pd.Index, seed: int) -> Interval:
    if recordings.nunique() < 2:
        return Interval(np.nan, np.nan, np.nan)
    return interval(resample_mean(values, recordings, seed), recordings.nunique())
