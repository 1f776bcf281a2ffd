"""A real JupyterLab on the loopback address, driven by Chromium: for tests and screenshots."""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import nbformat
from jupyter_server.serverapp import list_running_servers
from playwright.sync_api import Page, sync_playwright

WINDOW = {"width": 1366, "height": 768}
PATIENCE_SECONDS = 180
PANEL = "window.jupyterapp?.shell.currentWidget"
SETTINGS = """{
  "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"},
  "@jupyterlab/apputils-extension:notification": {"fetchNews": "false"}
}"""


@dataclass
class Lab:
    """A browser page on a server whose root is the scratch `folder`."""

    page: Page
    folder: Path
    url: str
    token: str

    def open(self, notebook: Path, *, run: bool = True) -> Page:
        """Open a copy of a notebook, and run all its cells."""
        shutil.copyfile(notebook, self.folder / notebook.name)
        return self._visit(notebook.name, run)

    def run(self, *cells: str) -> Page:
        """Open and run a new notebook of these code cells."""
        notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        name = f"{secrets.token_hex(4)}.ipynb"
        nbformat.write(notebook, self.folder / name)
        return self._visit(name, run=True)

    def command(self, name: str, **arguments: object) -> None:
        """Run one of JupyterLab's commands, such as "docmanager:save", to its end."""
        script = "async ([name, args]) => { await window.jupyterapp.commands.execute(name, args) }"
        self.page.evaluate(script, [name, arguments])

    def _visit(self, name: str, run: bool) -> Page:
        self.page.goto(f"{self.url}lab/tree/{name}?reset&token={self.token}")
        self.page.wait_for_function(
            f"{PANEL}?.sessionContext?.session?.kernel?.status === 'idle'", polling=200
        )
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")
        if run:
            self.command("notebook:run-all-cells")
            for error in self.page.locator("[data-mime-type$='.stderr']").all_inner_texts():
                if "Traceback" in error:
                    raise RuntimeError(f"a cell of {name} failed:\n{error}")
        return self.page


@contextmanager
def jupyterlab() -> Iterator[Lab]:
    """Start a server with settings of its own and a browser, and stop both at the end."""
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        home, token = Path(scratch), secrets.token_hex()
        for name in ("course", "runtime", "settings"):
            (home / name).mkdir()
        (home / "settings" / "overrides.json").write_text(SETTINGS)
        options = [
            "--ServerApp.ip=127.0.0.1",
            "--ServerApp.port=0",
            "--ServerApp.allow_root=True",
            f"--ServerApp.root_dir={home / 'course'}",
            f"--LabApp.app_settings_dir={home / 'settings'}",
            "--LabApp.expose_app_in_browser=True",
            "--LabApp.extension_manager=readonly",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            "--no-browser",
            "--Application.log_level=ERROR",
            "--LabApp.log_level=ERROR",
        ]
        environment = os.environ | {
            "JUPYTER_TOKEN": token,
            "JUPYTER_CONFIG_DIR": str(home / "config"),
            "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
            "JUPYTER_PREFER_ENV_PATH": "1",
        }
        server = subprocess.Popen([sys.executable, "-m", "jupyterlab", *options], env=environment)
        try:
            with playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser:
                page = browser.new_page(viewport=WINDOW)
                page.set_default_timeout(1000 * PATIENCE_SECONDS)
                yield Lab(page, home / "course", _address(server, home / "runtime"), token)
        finally:
            server.terminate()
            server.wait()


def _address(server: subprocess.Popen, runtime: Path) -> str:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        time.sleep(0.3)
        for running in list_running_servers(str(runtime)):
            return running["url"]
    raise RuntimeError("JupyterLab did not start; its errors are above")
