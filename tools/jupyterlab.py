"""`fhlib lab` as users get it, driven by Chromium: for tests and screenshots."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import nbformat
from jupyter_server.serverapp import list_running_servers
from playwright.sync_api import Page, sync_playwright

WINDOW = {"width": 1366, "height": 768}
PATIENCE_SECONDS = 180
PANEL = "window.jupyterapp?.shell.currentWidget"
#: All that differs from a new user's Jupyter. It lets us run JupyterLab's commands by name.
CONFIGURATION = {"LabApp": {"expose_app_in_browser": True}}


class Lab:
    """A browser page on a student's copy of the `course`, with an empty `folder` in it."""

    def __init__(self, page: Page, home: Path) -> None:
        self.page, self.home = page, home
        self.course, self.folder = home / "course", home / "course" / "scratch"
        self.folder.mkdir(parents=True)
        (home / "config").mkdir()
        (home / "config" / "jupyter_lab_config.json").write_text(json.dumps(CONFIGURATION))

    def start(self) -> None:
        """Run `fhlib lab`, with Jupyter's own folders under `home`, and wait for its address."""
        folders = {f"JUPYTER_{name}_DIR": name.lower() for name in ("CONFIG", "DATA", "RUNTIME")}
        self._server = subprocess.Popen(
            [sys.executable, "-m", "fhlib", "lab", self.course, "--no-browser", "--port", "0"],
            env=os.environ | {name: str(self.home / place) for name, place in folders.items()},
        )
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self._server.poll() is None and time.monotonic() < deadline:
            time.sleep(0.3)
            for running in list_running_servers(str(self.home / "runtime")):
                self.url, self.token = running["url"], running["token"]
                return
        raise RuntimeError("JupyterLab did not start; its errors are above")

    def stop(self) -> None:
        """End the server and its kernels."""
        self._server.terminate()
        self._server.wait()

    def arrive(self, path: str = "") -> Page:
        """Go to an address, by default the one that a user's browser opens, and await a kernel."""
        self.page.goto(f"{self.url}{path}{'&' if '?' in path else '?'}token={self.token}")
        return self.await_kernel()

    def await_kernel(self) -> Page:
        """Wait until the notebook in front is ready to run."""
        self.page.wait_for_function(
            f"{PANEL}?.sessionContext?.session?.kernel?.status === 'idle'", polling=200
        )
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")
        return self.page

    def visit(self, notebook: Path, *, run: bool = True) -> Page:
        """Open a notebook under `course`, alone, and run all its cells."""
        self.arrive(f"lab/tree/{notebook.relative_to(self.course).as_posix()}?reset")
        if run:
            self.command("notebook:run-all-cells")
            for error in self.page.locator("[data-mime-type$='.stderr']").all_inner_texts():
                if "Traceback" in error:
                    raise RuntimeError(f"a cell of {notebook.name} failed:\n{error}")
        return self.page

    def open(self, notebook: Path, *, run: bool = True) -> Page:
        """Visit a copy of any notebook."""
        return self.visit(shutil.copyfile(notebook, self.folder / notebook.name), run=run)

    def run(self, *cells: str, run: bool = True) -> Page:
        """Open and run a new notebook of these code cells."""
        notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        path = self.folder / f"{secrets.token_hex(4)}.ipynb"
        nbformat.write(notebook, path)
        return self.visit(path, run=run)

    def command(self, name: str, **arguments: object) -> None:
        """Run one of JupyterLab's commands, such as "docmanager:save", to its end."""
        # Unlike `evaluate`, this times out, as it must if the command opens a dialog.
        script = "([name, args]) => window.jupyterapp.commands.execute(name, args).then(() => true)"
        self.page.wait_for_function(script, arg=[name, arguments])


@contextmanager
def jupyterlab() -> Iterator[Lab]:
    """Start a new user's server and a browser, and stop both at the end."""
    with (
        tempfile.TemporaryDirectory() as scratch,
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        lab = Lab(browser.new_page(viewport=WINDOW), Path(scratch))
        lab.page.set_default_timeout(1000 * PATIENCE_SECONDS)
        try:
            lab.start()
            yield lab
        finally:
            lab.stop()
