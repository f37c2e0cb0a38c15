"""Which law fits a subband best? The contest of paper B's Fig. 2."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import optimize, special, stats

from dtlib.study.variants import fit_gamma
from dtlib.wavelets import BANDS, CELL, block_medians, fit_gumbel, subband_magnitudes

BINS = 20
LAWS = {
    "Gumbel": stats.gumbel_r,
    "gamma": stats.gamma,
    "Weibull": stats.weibull_min,
    "generalised Gaussian": stats.gennorm,
}
CRITERIA = ("χ², equal widths", "χ², equal counts", "likelihood")


def above_zero(values: ArrayLike) -> np.ndarray:
    """Values to 0.001, which hides rounding errors, less the zeros, which two laws cannot take."""
    rounded = np.asarray(values, float).round(3)
    return rounded[rounded > 0]


def fit_laws(x: np.ndarray) -> dict[str, tuple]:
    """SciPy's arguments for each of `LAWS`, by maximum likelihood, for positive samples.

    Gamma and Weibull start at zero, and the generalised Gaussian is centred on the mean.
    """
    logs = np.log(np.abs(x - x.mean()).clip(1e-12))

    def width(power: float) -> float:  # the generalised Gaussian's best scale for this power
        return (power * np.exp(power * logs).mean()) ** (1 / power)

    def cost(power: float) -> float:  # minus its log-likelihood per sample, up to a constant
        return np.log(width(power) / power) + special.gammaln(1 / power) + 1 / power

    power = optimize.minimize_scalar(cost, bounds=(0.1, 8), options={"xatol": 0.005}).x
    shape, scale = fit_gamma(x)
    centre, spread = fit_gumbel(-np.log(x))  # if x is Weibull, then -log x is Gumbel
    weibull = 1 / spread, 0, np.exp(-centre)
    fits = fit_gumbel(x), (shape, 0, scale), weibull, (power, x.mean(), width(power))
    return dict(zip(LAWS, fits, strict=True))


def bin_edges(x: np.ndarray) -> np.ndarray:
    """Bins of equal width, as a histogram is drawn, up to the 99th percentile."""
    return np.linspace(x.min(), np.quantile(x, 0.99), BINS)


def chi_square(x: np.ndarray, cuts: np.ndarray, below: np.ndarray) -> float:
    """Σ (seen - expected)² / (seen + expected) over the shares of the bins that `cuts` divide.

    `below` is a law's share below each cut. Unlike Pearson's, this form is at most 2, so that one
    stray value in a thin tail cannot decide a contest.
    """
    seen = np.bincount(np.searchsorted(cuts, x), minlength=len(cuts) + 1) / len(x)
    expected = np.diff([0, *below, 1])
    return float(np.sum((seen - expected) ** 2 / (seen + expected).clip(1e-12)))


def misfits(values: ArrayLike) -> dict[tuple[str, str], float]:
    """Each (criterion, law)'s score, where lower is better. Empty if there is too little to fit.

    We have not seen the paper's bins, so there are three `CRITERIA`. Bins of equal width are a
    histogram as it is drawn, up to the 99th percentile. Bins of equal count weigh every part of
    the data alike. The likelihood (minus its logarithm, per sample) needs no bins.
    """
    x = np.sort(above_zero(values))
    if len(x) < 5 * BINS or len(np.unique(x)) < BINS:
        return {}
    widths = bin_edges(x)[1:]
    counts = np.unique(np.quantile(x, np.arange(1, BINS) / BINS))
    scores = {}
    for name, fit in fit_laws(x).items():
        chi_squares = [chi_square(x, cuts, LAWS[name].cdf(cuts, *fit)) for cuts in (widths, counts)]
        scores[name] = *chi_squares, -float(LAWS[name].logpdf(x, *fit).mean())
    return {
        (criterion, name): scores[name][k] for k, criterion in enumerate(CRITERIA) for name in LAWS
    }


def subband_misfits(
    clips: Iterable[ArrayLike], bands: int = BANDS, block: Sequence[int] = CELL, seed: int = 0
) -> pd.DataFrame:
    """`misfits` in `bands` random subbands of each of two levels, unless they are nearly empty.

    Rows are (clip, level, band). Columns are (values, criterion, law), where values are "medians"
    or raw "magnitudes". Fewer samples give a larger χ², so we draw as many magnitudes as medians.
    """
    rng, rows = np.random.default_rng(seed), {}
    for number, clip in enumerate(clips):
        for level, magnitudes in enumerate(subband_magnitudes(clip), 1):
            for band in np.sort(rng.choice(BANDS, bands, replace=False)):
                subband = magnitudes[..., band]
                if any(np.less(subband.shape, block)):
                    continue
                medians = block_medians(subband, block)
                drawn = rng.choice(subband.ravel(), len(medians), replace=False)
                if (first := misfits(medians)) and (second := misfits(drawn)):
                    rows[number, level, band] = [*first.values(), *second.values()]
    index = pd.MultiIndex.from_tuples(rows, names=["clip", "level", "band"])
    columns = pd.MultiIndex.from_product([["medians", "magnitudes"], CRITERIA, LAWS])
    return pd.DataFrame(list(rows.values()), index, columns, dtype=float).sort_index(axis=1)
