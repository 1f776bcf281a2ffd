"""The controls of an explorer: ipywidgets, sized so that three fit across a laptop's notebook.

ipywidgets holds a dragged slider's next value until the kernel has answered the last,
so a slow redraw skips values and builds no backlog.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import ipywidgets as widgets


def slider(label: str, value: float, low: float, high: float, step: float = 1) -> widgets.Widget:
    """A slider over whole numbers if `step` is an int, and otherwise over floats."""
    kind = widgets.IntSlider if isinstance(step, int) else widgets.FloatSlider
    return kind(value=value, min=low, max=high, step=step, **_look(label))


def ladder(label: str, value: float, values: Iterable[float]) -> widgets.Widget:
    """A slider over chosen numbers, such as 0 and powers of ten. `value` joins them."""
    options = [(f"{number:g}", number) for number in sorted({*values, value})]
    return widgets.SelectionSlider(options=options, value=value, **_look(label))


def choice(label: str, value: Any, options: Mapping[str, Any] | Iterable[Any]) -> widgets.Widget:
    """A drop-down list of values, or of a dictionary from label to value."""
    options = list(options.items() if isinstance(options, Mapping) else options)
    return widgets.Dropdown(options=options, value=value, **_look(label))


def toggle(label: str, value: bool) -> widgets.Widget:
    """A check box."""
    return widgets.Checkbox(value=value, **_look(label))


def _look(label: str) -> dict[str, Any]:
    return {
        "description": label,
        "layout": {"width": "280px"},
        "style": {"description_width": "84px"},
    }
