"""What every explorer shares: controls above a canvas of panels, redrawn at each change."""

import os
import textwrap
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import anywidget
import ipywidgets as widgets
import matplotlib as mpl
from IPython.display import display

from fhlib.explore.figures import STYLE, Drawing, to_png
from fhlib.explore.widgets.panels import Panel, Text
from fhlib.methods.base import MissingExtraError

#: Where this variable is set, an explorer shows a still picture in place of its widget.
STILLS_VARIABLE = "FHLIB_STILLS"
STOPPED_NOTICE = Path(__file__).with_name("stopped.html").read_text(encoding="utf-8")
#: In screen pixels. A row of this width fits JupyterLab on a 1366 x 768 screen.
WIDTH, GAP, LINE_HEIGHT = 850, 12, 16

Rows = Sequence[Sequence[Panel]]


class Canvas(anywidget.AnyWidget):
    """Shows rows of HTML panels, a message and a busy sign, and reports clicks on pictures.

    They travel as messages, not as widget state, so no setting of JupyterLab's can save
    somebody's photo into the notebook.
    """

    _esm = Path(__file__).with_name("canvas.js").read_text(encoding="utf-8")
    _css = Path(__file__).with_name("canvas.css").read_text(encoding="utf-8")


class Explorer(ABC):
    """A subclass sets up its own state, hands its controls to `__init__`, and writes `draw`.

    `controls["name"].value = ...` moves a control from Python. `model` and `result` are those
    of the current setting, and None while `message` says why that setting is impossible.
    """

    model: Any = None
    result: Any = None

    def __init__(self, controls: Mapping[str, widgets.Widget]) -> None:
        self.controls = dict(controls)
        self.rows: Rows = []
        self.message = ""
        self._html: list[list[str]] = []
        self.canvas = Canvas()
        self.canvas.on_msg(self._receive)
        bar = widgets.Box(list(self.controls.values()), layout={"flex_flow": "row wrap"})
        self.widget = widgets.VBox([bar.add_class("fh-controls"), self.canvas])
        self._drawing = False
        for control in self.controls.values():
            if control.has_trait("value"):
                control.observe(lambda _: self.refresh(), "value")
        self.refresh()

    @abstractmethod
    def draw(self) -> Rows:
        """Set `model` and `result` from `values`, and return the rows of panels to show."""

    @property
    def values(self) -> dict[str, Any]:
        """Each control's value."""
        return {name: c.value for name, c in self.controls.items() if c.has_trait("value")}

    def refresh(self, change: Callable[[], object] = lambda: None) -> None:
        """Make a change, such as a click's or a button's, and redraw once."""
        if self._drawing:  # `change` or `draw` moved a control
            return
        self._drawing, self.message = True, ""
        self.canvas.send({"busy": True})
        try:
            # A warning from a callback would go to JupyterLab's log, where nobody looks.
            with warnings.catch_warnings(record=True) as caught:
                change()
                rows = self.draw()
            self.rows = [*rows, *([Text(text)] for text in {str(w.message) for w in caught})]
            self._html = [[panel.html() for panel in row] for row in self.rows]
        except (ValueError, MissingExtraError) as error:
            self.message = str(error) or repr(error)
        except BaseException as error:
            self.message = f"{type(error).__name__}: {error}"
            raise
        finally:
            self._drawing = False
            if self.message:
                self.model = self.result = None
            self._send()

    def click(self, x: float, y: float, panel: Panel | None = None) -> None:
        """Click at pixel (x, y) of a picture: by default, the first that takes clicks."""
        panel = panel or next(panel for row in self.rows for panel in row if panel.on_click)
        if handler := panel.on_click:
            self.refresh(lambda: handler(x, y))

    def still(self) -> bytes:
        """The settings and the panels as a PNG."""
        settings = ",   ".join(
            f"{control.description} = {getattr(control, 'label', '') or control.value}"
            for control in self.controls.values()
            if control.has_trait("value") and control.description
        )
        note = self.message or f"A still picture: run this cell for the controls.\n{settings}"
        return to_png(_laid_out([*self.rows, [Text(note)]]))

    def save(self, path: str | os.PathLike[str]) -> Drawing:
        """Save the current view, without the controls, as PDF, SVG or PNG. Returns the figure."""
        if self.message:
            raise ValueError(f"there is no current view to save: {self.message}")
        drawing = _laid_out(self.rows)
        drawing.save(path)
        return drawing

    def _send(self) -> None:
        self.canvas.send({"rows": self._html, "message": self.message, "busy": self._drawing})

    def _receive(self, _canvas: Canvas, event: dict[str, Any], _buffers: object) -> None:
        """A view asks for the panels when it opens, and then reports clicks."""
        if event["kind"] == "open":
            self._send()
        else:
            self.click(event["x"], event["y"], self.rows[event["row"]][event["column"]])

    def _ipython_display_(self) -> None:
        text = {"text/plain": f"<{type(self).__name__}: run this cell in JupyterLab>"}
        if os.environ.get(STILLS_VARIABLE):
            display({"image/png": self.still(), **text}, raw=True)
        else:
            display(self.widget._repr_mimebundle_() | text, {"text/html": STOPPED_NOTICE}, raw=True)


def _laid_out(rows: Rows) -> Drawing:
    """Lay the panels out as the canvas does, in pixels from the top left."""
    drawing = Drawing()
    placed, bottom = [], GAP // 2
    for row in filter(None, rows):
        titles = [_wrapped(panel.title, panel) for panel in row]
        captions = [_wrapped(panel.caption, panel) for panel in row]
        top, left = bottom + LINE_HEIGHT * max(map(len, titles)), GAP
        for panel, title, caption in zip(row, titles, captions, strict=True):
            placed.append((panel, left, top, "\n".join(title), "\n".join(caption)))
            left += panel.extent[0] + GAP
            bottom = max(bottom, top + panel.extent[1] + LINE_HEIGHT * len(caption) + GAP)
    width = max(left + panel.extent[0] for panel, left, *_ in placed) + GAP
    drawing.set_size_inches(width / 100, bottom / 100)
    with mpl.rc_context(STYLE):
        for panel, left, top, title_text, caption_text in placed:
            across, down = panel.extent[0] / width, panel.extent[1] / bottom
            ax = drawing.add_axes((left / width, 1 - top / bottom - down, across, down))
            panel.draw(ax)
            text: Any = {"ha": "center", "parse_math": False}
            middle = left / width + across / 2
            drawing.text(middle, 1 - (top - 3) / bottom, title_text, va="bottom", size=9, **text)
            drawing.text(
                middle, 1 - (top + 4) / bottom - down, caption_text, va="top", size=8, **text
            )
    return drawing


def _wrapped(text: str, panel: Panel) -> list[str]:
    width = max((panel.extent[0] + GAP) // 7, 1)
    return [line for part in text.splitlines() for line in textwrap.wrap(part, width)]
