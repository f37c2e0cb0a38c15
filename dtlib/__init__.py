"""Dynamic-texture recognition with DPS walks and the dual-tree wavelet Gumbel model.

A clip is a NumPy array of shape (frames, height, width).
"""

from lazy_loader import attach_stub

# Each name in __init__.pyi loads on first use, so that `import dtlib` and `--help` stay instant.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
