"""The controls of an explorer: ipywidgets, sized so that three fit across a laptop's notebook.

ipywidgets holds a dragged slider's next value until the kernel has answered the last,
so a slow redraw skips values and builds no backlog.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import ipywidgets as widgets
import traitlets

#: Follows a method's name in a menu.
CAUTIONS = dict.fromkeys(("srcnn", "residual-net"), " (slow to train)")


def slider(label: str, value: float, low: float, high: float, step: float = 1) -> widgets.Widget:
    """A slider over whole numbers if `step` is an int, and otherwise over floats."""
    kind = widgets.IntSlider if isinstance(step, int) else widgets.FloatSlider
    return kind(value=value, min=low, max=high, step=step, **_look(label))


class Ladder(widgets.HBox):
    """A slider over chosen numbers, such as 0 and powers of ten, and a box to type any other."""

    value = traitlets.Any()

    def __init__(self, label: str, value: float, values: Iterable[float]) -> None:
        self.description, self._rungs, self._moving = label, {*values}, False
        look = _look(label) | {"layout": {"width": "204px", "margin": "0"}}
        self.slider = widgets.SelectionSlider(options=[value], readout=False, **look)
        self.box = widgets.FloatText(layout={"width": "76px", "margin": "0"}, tooltip=label)
        super().__init__([self.slider, self.box], layout={"margin": "2px"})
        self.observe(self._show, "value")
        self.value = value
        for part in self.children:
            part.observe(self._take, "value")

    def _take(self, change: traitlets.Bunch) -> None:
        if not self._moving:
            self.value = change.new

    def _show(self, change: traitlets.Bunch) -> None:
        self._moving = True
        try:
            if change.old is None or change.new not in self._rungs:
                self._rungs.add(change.new)
                self.slider.options = sorted(self._rungs)
            self.slider.value = self.box.value = change.new
        finally:
            self._moving = False


def choice(label: str, value: Any, options: Mapping[str, Any] | Iterable[Any]) -> widgets.Widget:
    """A drop-down list of values, or of a dictionary from label to value."""
    options = list(options.items() if isinstance(options, Mapping) else options)
    return widgets.Dropdown(options=options, value=value, **_look(label))


def toggle(label: str, value: bool) -> widgets.Widget:
    """A check box."""
    return widgets.Checkbox(value=value, **_look(label))


def player(position: widgets.IntSlider) -> widgets.Play:
    """A play button for a slider. Moving the slider by hand pauses it."""
    play = widgets.Play(value=position.value, min=position.min, interval=120, show_repeat=False)
    widgets.dlink((position, "max"), (play, "max"))
    interrupted = False  # then a tick that was already on its way must not pull the slider back

    def tick(change: traitlets.Bunch) -> None:
        nonlocal interrupted
        interrupted &= not play.playing
        if not interrupted or play.value == play.min:
            position.value = play.value
        else:
            play.value = position.value

    def move(change: traitlets.Bunch) -> None:
        nonlocal interrupted
        if play.value != position.value:
            interrupted |= play.playing
            play.playing, play.value = False, position.value

    play.observe(tick, "value")
    position.observe(move, "value")
    return play


def _look(label: str) -> dict[str, Any]:
    return {
        "description": label,
        "layout": {"width": "280px"},
        "style": {"description_width": "84px"},
    }
