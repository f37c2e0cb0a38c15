"""Figures, tables and animations that the notebooks share."""

from dtlib.plots.results import confusion
from dtlib.plots.show import animate, say, show_table
from dtlib.plots.theme import plain, use_theme
from dtlib.plots.volumes import filmstrip
