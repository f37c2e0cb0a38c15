"""exp and log Γ on vectors of float64, as polynomials that are good to about 1e-10."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial

from dtlib.simd.floats import fill, shift_bits
from dtlib.simd.jit import kernel
from dtlib.simd.vectors import where

EXP_RANGE = 600.0
_POLE = 2.1  # from t = 0 to 1, log Γ needs a third fewer terms in 1 / (t + _POLE) than in t
_ROUND = 1.5 * 2**52 + 1023  # adding it rounds, and leaves a float's exponent in the lowest bits


def _series(function: Callable[[float], float], low: float, high: float) -> tuple:
    """The eight coefficients of a polynomial that follows `function` from `low` to `high`."""
    fit = Chebyshev.interpolate(np.vectorize(function), 7, (low, high))
    return tuple(fit.convert(kind=Polynomial).coef)


def _pole_series(function: Callable[[float], float]) -> tuple:
    return _series(lambda u: function(1 / u - _POLE), 1 / (1 + _POLE), 1 / _POLE)


def _beyond_stirling(r: float) -> float:
    return math.lgamma(1 + r) - (r + 0.5) * math.log(r) - (1 - r)


# Each leaves out a factor, so that exp(0), Γ(1) and Γ(2) come out exact.
_EXP2 = _series(lambda x: (2**x - 1) / x, -0.5, 0.5)
_BELOW_ONE = _pole_series(lambda t: math.lgamma(1 + t) / (t * (t - 1)))
_ABOVE_ONE = _pole_series(lambda t: _beyond_stirling(1 / t) / (t - 1))


@kernel(forceinline=True)
def _polynomial(coefficients: tuple, x: Any) -> Any:
    total = fill(coefficients[-1])
    for k in range(len(coefficients) - 2, -1, -1):
        total = total * x + coefficients[k]
    return total


@kernel(forceinline=True)
def exp(x: Any) -> Any:
    """exp(x) for x up to `EXP_RANGE`: a series, times a power of two made from its bits."""
    power = max(x, -EXP_RANGE) * (1 / math.log(2))
    rounded = power + _ROUND
    rest = power - (rounded - _ROUND)
    return (1 + rest * _polynomial(_EXP2, rest)) * shift_bits(rounded, 52)


@kernel(forceinline=True)
def log_gammas(ratio: Any, inverse: Any, log: Any) -> tuple:
    """log Γ(1 + ratio) and log Γ(1 + 1 / ratio), given 1 / ratio and log(ratio).

    One of the two is below 1 and the other above, so two series serve both.
    """
    t, r = min(ratio, inverse), max(ratio, inverse)
    u = 1 / (t + _POLE)
    below = t * (t - 1) * _polynomial(_BELOW_ONE, u)
    above = (r + 0.5) * max(log, 0 - log) + (1 - r) + (t - 1) * _polynomial(_ABOVE_ONE, u)
    return where(ratio < 1, below, above), where(inverse < 1, below, above)
