"""Named sets and users' folders become clips with labels, groups and splits."""

from dtlib.datasets.catalogue import NAMES, choose, load, present
from dtlib.datasets.dataset import Dataset
from dtlib.datasets.listing import list_videos
