"""Two ways to open a photo. Files and typed paths travel in messages, which no notebook stores."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
import traitlets

MAX_BYTES = 400_000_000


class Upload(anywidget.AnyWidget):
    """Calls `on_file(name, content)` when a file has arrived; content is None past the limit."""

    _esm = Path(__file__).with_name("upload.js").read_text(encoding="utf-8")
    max_bytes = traitlets.Int(MAX_BYTES).tag(sync=True)
    description = ""

    def __init__(self, on_file: Callable[[str, bytes | None], None]) -> None:
        super().__init__()
        self._on_file, self._received = on_file, bytearray()
        self.on_msg(lambda _, piece, buffers: self.receive(piece, buffers[0]))

    def receive(self, piece: dict[str, Any], content: bytes) -> None:
        """Take the piece of the file `name`, `size` bytes long, that begins at `start`."""
        if piece["size"] > self.max_bytes:
            self._on_file(piece["name"], None)
            return
        self._received[piece["start"] :] = content
        if len(self._received) == piece["size"]:
            whole, self._received = bytes(self._received), bytearray()
            self._on_file(piece["name"], whole)


class PathBox(anywidget.AnyWidget):
    """Calls `on_path(text)` at every Enter, and when Python sets `value`.

    ipywidgets' own box reports only changes, so it could not open a file for a second time.
    """

    _esm = Path(__file__).with_name("path_box.js").read_text(encoding="utf-8")
    value = traitlets.Unicode().tag(sync=True)
    description = ""

    def __init__(self, on_path: Callable[[str], None]) -> None:
        super().__init__()
        self.on_msg(lambda _, entered, buffers: on_path(entered["path"]))
        self.observe(lambda change: on_path(change.new), "value")
