"""The one look of every figure."""

import seaborn as sns
from IPython import get_ipython
from matplotlib.figure import Figure


def use_theme() -> None:
    """Set the seaborn theme of the notebooks, with colour-blind-safe colours.

    In a notebook, each figure's title also becomes its description, for screen readers.
    """
    if shell := get_ipython():
        shell.display_formatter.mimebundle_formatter.for_type(Figure, _described)
    sns.set_theme(
        style="ticks",
        palette="colorblind",
        font="DejaVu Sans",  # it ships with matplotlib, so figures look the same everywhere
        font_scale=0.85,
        rc={
            "figure.figsize": (9, 3.6),
            "figure.dpi": 96,
            "figure.constrained_layout.use": True,
            "figure.titlesize": 12,
            "figure.titleweight": "bold",
            "axes.spines.top": False,
            "axes.spines.right": False,
            "image.cmap": "gray",
            "image.interpolation": "nearest",
            "legend.frameon": False,
        },
    )


def plain(text: object) -> str:
    """A user's label, escaped so that matplotlib does not read `$x$` as mathematics."""
    return str(text).replace("$", r"\$")


def _described(figure: Figure) -> tuple[dict, dict]:
    titles = [figure.get_suptitle(), *(ax.get_title() for ax in figure.axes)]
    return {}, {"image/png": {"alt": ". ".join(dict.fromkeys(filter(None, titles)))}}
