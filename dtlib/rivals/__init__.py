"""The methods that the papers compare with, each a function from a clip to its features."""

from dtlib.rivals.network import network_features
from dtlib.rivals.patterns import cvlbp, lbp_top, ri_vlbp, vlbp
from dtlib.rivals.subbands import dwt_gumbel, dwt_subbands, energy
from dtlib.rivals.voxel_graphs import cndt, dpsw_top
