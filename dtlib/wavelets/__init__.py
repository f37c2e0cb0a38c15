"""Paper B: the 3D dual-tree complex wavelet transform, and a Gumbel model of its subbands."""

from dtlib.wavelets.divergence import FLOOR, gumbel_kl, kl_matrix
from dtlib.wavelets.engine.pyramid import BANDS, LEVELS
from dtlib.wavelets.filters import filter_taps
from dtlib.wavelets.gumbel import CELL, block_medians, fit_gumbel
from dtlib.wavelets.signature import gumbel_signature, signature_and_magnitudes
from dtlib.wavelets.transform import subband_directions, subband_magnitudes, wavelet_subbands
