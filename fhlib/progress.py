"""Progress bars and passing notices. In a notebook, stderr would show them as red error bands."""

import sys
import threading
import time
from collections.abc import Iterable
from typing import Any

from tqdm import tqdm

#: Work that ends sooner than this shows no bar.
PATIENCE_SECONDS = 1.0


def notebook_shell() -> Any:
    """IPython's shell if this is a notebook's kernel, and otherwise None."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return shell if hasattr(shell, "kernel") else None


class StatusLine:
    """A line of a cell's output that each `write` replaces. Blank text removes it."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self._handle: Any = None

    def write(self, text: str) -> None:
        from IPython.display import display

        content = {"text/plain": text.strip()} if text.strip() else {}
        if self._handle:
            self._handle.update(content, raw=True)
        elif content:
            self._handle = display(content, raw=True, display_id=True)

    def flush(self) -> None:
        """Nothing waits in a buffer."""


def progress(items: Iterable | None = None, *, description: str, **options: Any) -> tqdm:
    """A tqdm bar over `items`; or, in a `with` block, one to `update` by hand up to `total`."""
    if notebook_shell():
        options |= {"file": StatusLine(), "position": 0, "ncols": 90}
    bar = tqdm(items, description, delay=PATIENCE_SECONDS, leave=False, **options)

    def tick() -> None:
        """tqdm alone would draw nothing until the first item is done, however long that takes."""
        while not bar.disable:
            time.sleep(PATIENCE_SECONDS)
            with bar.get_lock():
                if not bar.disable:
                    bar.delay = 0
                    bar.refresh(nolock=True)

    threading.Thread(target=tick, daemon=True).start()
    return bar
