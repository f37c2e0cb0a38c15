"""LBP-TOP, the commonest rival, as a transformer with named columns.

Any other is `Descriptor(function)`, with a function of `dtlib.rivals`.
"""

from functools import partial

from dtlib.learn.transformer import Descriptor
from dtlib.rivals.patterns import PLANES, lbp_top

_NAMES = [f"{plane}_code{code}" for plane in PLANES for code in range(256)]
LBPTOP = partial(Descriptor, lbp_top, names=_NAMES)
