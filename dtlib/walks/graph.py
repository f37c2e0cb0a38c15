"""The two graphs of a clip (paper A, eq. 1-3), and the choices that define a walk on them."""

from itertools import product

import numpy as np

_STEPS = np.array(list(product((-1, 0, 1), repeat=3)))

#: Each graph's steps (dt, dy, dx), in the order that breaks ties.
OFFSETS = {
    "spatial": _STEPS[(_STEPS[:, 0] == 0) & _STEPS.any(axis=1)],  # eq. 1
    "temporal": _STEPS[_STEPS[:, 0] != 0],  # eq. 2
}
RULES = ("min", "max")
MEMORIES, BINS = tuple(range(9)), 5  # those of paper A's signature
MAX_MEMORY = MAX_BINS = 16
