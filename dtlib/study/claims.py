"""The papers' claims, the yardstick of each, and the rule that turns evidence into a verdict."""

from typing import NamedTuple

import numpy as np
import pandas as pd

MAIN = "main"  # the methods as the tables run them; each of the others changes one choice of ours


class Claim(NamedTuple):
    """A claim holds if each part of its `yardstick` is above `bar`, or else `below` it."""

    title: str
    text: str
    where: str
    yardstick: str
    bar: float = 0
    below: bool = False


CLAIMS = {
    "A1": Claim(
        "max beats min",
        "Walking to the most different neighbour (max) beats walking to the most alike (min).",
        "Fig. 2",
        "lead of max over min",
    ),
    "A2": Claim(
        "both beat either",
        "Walks to the most alike and to the most different neighbour, together, beat either alone.",
        "Fig. 2",
        "lead of both over each rule",
    ),
    "A3": Claim(
        "memories help",
        "More memory sizes help, and the gain levels off after memory 3.",
        "Fig. 2",
        "gain from memories 1 to 8; gain per memory from 1 to 3, less that from 4 to 8",
    ),
    "A4a": Claim(
        "walks beat CNDT-style",
        "The walks beat CNDT, a graph method (in our reconstruction).",
        "Tables 1, 4",
        "lead of the walks",
    ),
    "A4b": Claim(
        "walks beat DPSW-TOP-style",
        "The walks beat DPSW-TOP, which walks in three planes (in our reconstruction).",
        "Table 4",
        "lead of the walks",
    ),
    "A5": Claim(
        "LBP beats walks",
        "LBP-TOP and RI-VLBP, with far more features, are more accurate than the walks.",
        "Table 4",
        "lead of each over the walks",
    ),
    "A6": Claim(
        "a network beats walks",
        "A neural network on three planes (in our reconstruction) is more accurate than the walks.",
        "Tables 1 to 3",
        "lead of the network",
    ),
    "A7": Claim(
        "linear time",
        "The time grows in proportion to the number of voxels, N.",
        "on its cost",
        "power of N that fits the times",
        bar=1.25,
        below=True,
    ),
    "A8": Claim(
        "20 steps suffice",
        "It is enough to follow each walk for 20 steps.",
        "on its cost",
        "gain from 27 steps, on a corner of each clip",
        bar=2,
        below=True,
    ),
    "B1": Claim(
        "Gumbel fits best",
        "With our blocks and measures of fit, a Gumbel law fits the block medians of most subbands "
        "better than a gamma or a Weibull law. The paper shows this for one subband.",
        "Fig. 2",
        "percent of subbands where it fits better than each",
        bar=50,
    ),
    "B2": Claim(
        "DT-CWT beats DWT",
        "The dual-tree transform (DT-CWT) beats the ordinary one (DWT).",
        "Tables 1 to 3",
        "lead of the DT-CWT, averaged over both kinds of feature",
    ),
    "B3": Claim(
        "Gumbel beats energy-style",
        "The Gumbel model beats each subband's energy (in our reconstruction).",
        "Tables 1 to 3",
        "lead of the Gumbel model, averaged over both transforms",
    ),
    "B4": Claim(
        "at every level",
        "The Gumbel model beats energy (in our reconstruction) at every number of levels.",
        "Tables 4, 5",
        "the same lead, with one, two and three levels",
    ),
    "B5a": Claim(
        "medians beat minima",
        "Block medians classify better than block minima, which are near zero.",
        "with Fig. 3",
        "lead of medians over minima",
    ),
    "B5b": Claim(
        "medians beat maxima",
        "Noise and passing changes disturb block medians less than block maxima.",
        "with Fig. 3",
        "lead of medians over maxima, on noisy and on flashed clips",
    ),
    "B6": Claim(
        "shift invariance",
        "The dual tree's magnitudes hardly change when the picture shifts.",
        "with Fig. 1",
        "percent by which a subband's magnitude varies",
        bar=10,
        below=True,
    ),
}


def ledger(evidence: pd.DataFrame) -> pd.DataFrame:
    """Each claim, what each set says of it under the main reading, and its verdict.

    `evidence` has a `value`, `low` and `high` for each `claim`, `part`, `set` and `reading`.
    """
    rows = {}
    for key, claim in CLAIMS.items():
        own = _findings(evidence, key)
        rows[key] = {"claim": claim.text, "verdict": "", "in the paper": claim.where}
        for name in evidence.set.unique():
            parts = own[(own.set == name) & (own.reading == MAIN)]
            agreed = len(parts) > 0 and parts.supports.all()
            rows[key][name] = "against" if parts.opposes.any() else "for" if agreed else "–"
        found = readings(evidence, key)
        main = found.get(MAIN, "not measured")
        changed = " or ".join(name for name in found if found[name] != main)
        if main not in ("holds", "fails"):
            main = f"undecided: {main}" + f", but that changes with the {changed}" * bool(changed)
        elif changed:
            main = f"undecided: it {main}, but not with another {changed}"
        rows[key]["verdict"] = main
    return pd.DataFrame.from_dict(rows, orient="index")


def readings(evidence: pd.DataFrame, key: str) -> dict[str, str]:
    """A claim's verdict under each reading.

    A part holds if some set supports it and none opposes it, and fails if it is the reverse.
    """
    verdicts = {}
    for name, rows in _findings(evidence, key).groupby("reading", sort=False):
        parts = rows.groupby("part")[["supports", "opposes"]].any()
        if not np.isfinite(rows[["value", "low", "high"]]).all(axis=None):
            verdict = "not measured"
        elif parts.opposes.any():
            verdict = "fails" if (parts.opposes & ~parts.supports).any() else "the sets disagree"
        else:
            verdict = "holds" if parts.supports.all() else "no set can tell"
        verdicts[str(name)] = verdict
    return verdicts


def _findings(evidence: pd.DataFrame, key: str) -> pd.DataFrame:
    """A claim's rows, and whether each whole interval is on the claim's side or on the other."""
    own, claim = evidence[evidence.claim == key], CLAIMS[key]
    ends = (own[["low", "high"]] - claim.bar) * (-1 if claim.below else 1)
    return own.assign(supports=(ends > 0).all(axis=1), opposes=(ends < 0).all(axis=1))
