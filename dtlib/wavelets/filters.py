"""The two sets of filters: Kingsbury's, which he supplies for research only, and a free one."""

from typing import NamedTuple

import numpy as np

from dtlib.core.checks import one_of
from dtlib.core.files import READING_NPY

FILTERS = ("kingsbury", "free")


class Taps(NamedTuple):
    """The filters of a dual-tree transform."""

    lowpass: np.ndarray  # level 1, for both trees: 5 symmetric taps
    highpass: np.ndarray  # level 1, for both trees: 7 symmetric taps
    qshift: np.ndarray  # later levels: one tree's lowpass of 10 taps, which gives the other three


# LeGall and Tabatabai's 5/3 pair (1988), and the result of docs/design_qshift.py.
FREE = Taps(np.array([-1, 2, 6, 2, -1]) / 8, np.array([0, 0, -1, 2, -1, 0, 0]) / 4, np.array([
    0.0053260235, -0.0251386760, -0.1164798516, 0.2614202013, 0.7676894760,
    0.5622316972, 0.0085508823, -0.1003090916, 0.0420202510, 0.0089026504,
]))  # fmt: skip


def filter_taps(filters: str = "kingsbury") -> Taps:
    """The taps of the set "kingsbury" (`near_sym_a` and `qshift_a` of `dtcwt`) or "free"."""
    if one_of("filters", filters, FILTERS) == "free":
        return FREE
    from dtcwt.coeffs import biort, qshift  # only here, so that the free set never touches it

    with READING_NPY:
        (lowpass, _, highpass, _), (later, *_) = biort("near_sym_a"), qshift("qshift_a")
    return Taps(lowpass.ravel(), highpass.ravel(), later.ravel())
