"""Paper A: deterministic partially self-avoiding (DPS) walks on the graphs of a clip."""

from dtlib.walks.distribution import walk_distribution
from dtlib.walks.graph import OFFSETS
from dtlib.walks.signature import walk_signature
from dtlib.walks.trace import Walk, trace_walk
