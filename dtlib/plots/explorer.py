"""Turn a function that draws a figure into a widget with controls."""

import io
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets
from matplotlib.figure import Figure


class Explorer(widgets.VBox):
    """`picture(**values)` below a menu for each list, and a slider for each (value, low, high)."""

    def __init__(self, picture: Callable[..., Figure], **choices: list | tuple) -> None:
        image = widgets.Image(layout={"max_width": "100%", "align_self": "flex-start"})
        controls = [
            widgets.Dropdown(options=options, description=name)
            if isinstance(options, list)
            else widgets.IntSlider(*options, description=name, continuous_update=False)
            for name, options in choices.items()
        ]

        def redraw(_change: Any = None) -> None:
            values = {control.description: control.value for control in controls}
            picture(**values).savefig(file := io.BytesIO(), format="png")
            image.value = file.getvalue()

        for control in controls:
            control.observe(redraw, "value")
        redraw()
        super().__init__([widgets.HBox(controls, layout={"flex_flow": "row wrap"}), image])

    def __repr__(self) -> str:
        return "The controls work in JupyterLab."  # what a saved notebook shows in their place
