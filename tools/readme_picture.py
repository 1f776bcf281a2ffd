"""Photograph the face explorer on ORL for the README: python -m tools.readme_picture"""

from pathlib import Path

from tools.jupyterlab import jupyterlab

PICTURE = Path(__file__).parents[1] / "docs" / "explorer.png"
CELL = 'import fhlib\n\nfhlib.explore.FaceExplorer(fhlib.pose_task(fhlib.load_faces("orl")))'


def main() -> None:
    with jupyterlab() as lab:
        page = lab.run(CELL)
        page.locator(".fh-row").first.wait_for()
        page.add_style_tag(
            content=".jp-OutputArea-output > .lm-Widget { width: 872px; padding: 8px }"
        )
        page.locator(".jp-OutputArea-output > .widget-vbox").screenshot(path=PICTURE)


if __name__ == "__main__":
    main()
