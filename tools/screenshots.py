"""Photograph notebooks in JupyterLab, one 1366 x 768 screen after another.

Usage: python -m tools.screenshots FOLDER NOTEBOOK ... [--run] [--dark]
"""

import argparse
from pathlib import Path

from playwright.sync_api import Page

from tools.jupyterlab import jupyterlab

SCROLLER = ".jp-NotebookPanel:not(.lm-mod-hidden) .jp-WindowedPanel-outer"
OVERLAP_PIXELS = 40


def photograph(page: Page, folder: Path, name: str) -> int:
    """Save the open notebook's screens as NAME-01.png and so on, and count them."""
    scroller = page.locator(SCROLLER)
    page.wait_for_timeout(2000)  # mathematics is typeset after the page has loaded
    height, screen = scroller.evaluate(
        "el => [[...el.querySelectorAll('.jp-Cell')].reduce((h, c) => h + c.offsetHeight, 0),"
        " el.clientHeight]"
    )
    tops = range(0, height, screen - OVERLAP_PIXELS)
    for number, top in enumerate(tops, 1):
        scroller.evaluate("(el, top) => el.scrollTo(0, top)", top)
        page.wait_for_timeout(300)
        page.screenshot(path=folder / f"{name}-{number:02}.png")
    return len(tops)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("notebooks", nargs="+", type=Path)
    parser.add_argument("--run", action="store_true", help="run the cells, to see live explorers")
    parser.add_argument("--dark", action="store_true", help="use the dark theme")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    with jupyterlab() as lab:
        for notebook in args.notebooks:
            page = lab.open(notebook, run=args.run)
            if args.dark:
                lab.command("apputils:change-theme", theme="JupyterLab Dark")
            print(f"{notebook.name}: {photograph(page, args.folder, notebook.stem)} screens")


if __name__ == "__main__":
    main()
