"""The explorers in a real JupyterLab, with a real mouse."""

import re

import pytest

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=60_000)
pytestmark = pytest.mark.slow

SETUP = "import fhlib\ntask = fhlib.pose_task(fhlib.load_faces('orl'))\n"
# Each redraw waits for a file, so the test decides how slow the kernel is.
GATED = """
import pathlib, time
from fhlib.explore.widgets import inputs
from fhlib.explore.widgets.explorer import Explorer
from fhlib.explore.widgets.panels import Text

class Gated(Explorer):
    seen = []
    def draw(self):
        self.seen.append(self.values["n"])
        while pathlib.Path("closed").exists():
            time.sleep(0.02)
        return [[Text(f"at {self.seen[-1]} after {len(self.seen)} redraws")]]

Gated({"n": inputs.slider("n", 0, 0, 100)})
"""
# The bar and the notice must show while the first job, or the compiler, is still waiting.
WAITING = """
import pathlib, time
import numba.extending
import fhlib.compiled
from fhlib.progress import progress

def wait_for(name):
    while not pathlib.Path(name).exists():
        time.sleep(0.02)

for _ in progress(range(2), description="Scoring"):
    wait_for("scored")

@numba.extending.overload(wait_for)
def while_compiling(name):
    wait_for("compiled")
    return lambda name: None

def loop():
    wait_for("")

loop.__module__ = "fhlib.loops"
numba.njit(loop)()
print("finished")
"""


def type_into(page, label, text):
    box = page.locator(".widget-hbox", has_text=label).locator("input[type=number]").first
    box.fill(text)
    box.press("Enter")


def drag(page, label, to, steps=1):
    """Drag a slider to a fraction of its track."""
    slider = page.locator(".widget-slider", has_text=label).first
    slider.locator(".noUi-handle").hover()
    track = slider.locator(".noUi-base").bounding_box()
    page.mouse.down()
    page.mouse.move(track["x"] + to * track["width"], track["y"], steps=steps)
    page.mouse.up()


def test_notebook_00_shows_a_face_on_its_first_screen_that_answers_the_mouse(lab):
    page = lab.visit(lab.course / "00_start_here.ipynb")
    face = page.locator("img[alt=N2SOPR]")
    face.wait_for()
    page.locator(".jp-Cell").first.scroll_into_view_if_needed()
    expect(face).to_be_in_viewport(ratio=1)

    patch = page.locator("img[alt='HR patch']")
    before = patch.get_attribute("src")
    page.locator(".fh-click").first.click(position={"x": 8 * 9.5, "y": 8 * 15.5})
    expect(page.get_by_text("row 7, col 4")).to_be_visible()
    expect(patch).not_to_have_attribute("src", before)

    before = face.get_attribute("src")
    drag(page, "low rank", to=0, steps=10)
    expect(face).not_to_have_attribute("src", before)


def test_a_fast_drag_shows_busy_and_builds_no_backlog(lab):
    page = lab.run(GATED)
    expect(page.locator(".fh-text")).to_have_text("at 0 after 1 redraws")
    expect(page.locator(".fh-busy")).to_be_hidden()
    (lab.folder / "closed").touch()
    drag(page, "n", to=1.1, steps=40)
    expect(page.locator(".fh-busy")).to_be_visible()
    (lab.folder / "closed").unlink()
    # The first value of the drag and the last: the 38 between are skipped.
    expect(page.locator(".fh-text")).to_have_text("at 100 after 3 redraws")
    expect(page.locator(".fh-busy")).to_be_hidden()


def test_the_patch_explorer_fits_plays_and_explains_an_impossible_setting(lab):
    page = lab.run(SETUP + "fhlib.explore.PatchExplorer(task)")
    expect(page.locator(".fh-row")).to_have_count(4)
    window = page.locator(".jp-NotebookPanel .jp-WindowedPanel-outer").bounding_box()
    assert page.locator(".jp-OutputArea").first.bounding_box()["height"] < window["height"]

    status = page.locator(".fh-text").first
    last = status.inner_text()
    page.locator(".widget-play button").first.click()
    expect(status).not_to_have_text(last)
    expect(status).to_have_text(last)

    play = page.locator(".widget-play button").first
    play.click()
    expect(status).not_to_have_text(last)
    page.locator(".widget-slider", has_text="iteration").locator(".noUi-base").click()  # halfway
    expect(play.locator(".fa-play")).to_be_visible()  # the hand has paused the player
    expect(status).to_contain_text(re.compile(r"Iteration 3[12] of 62"))
    page.wait_for_timeout(1000)  # eight of the player's ticks
    expect(status).to_contain_text(re.compile(r"Iteration 3[12] of 62"), timeout=1)

    type_into(page, "first μ", "10")
    expect(page.get_by_text("ADMM stalled")).to_be_in_viewport(ratio=1)

    drag(page, "overlap", to=1)
    expect(page.locator(".fh-message")).to_contain_text("overlap")
    drag(page, "overlap", to=0)
    expect(page.locator(".fh-message")).to_be_empty()

    lab.command("docmanager:save")
    saved = max(lab.folder.glob("*.ipynb"), key=lambda path: path.stat().st_mtime).read_text()
    assert "widget-view" in saved and "image/png" not in saved


def test_a_typed_number_takes_effect(lab):
    page = lab.run(SETUP + "fhlib.explore.Comparison(task, ['bicubic'])")
    type_into(page, "error scale", "0.07")
    expect(page.get_by_text("±0.07")).to_be_visible()


def test_bars_and_notices_come_early_are_not_red_and_go(lab):
    page = lab.run(WAITING, run=False)
    page.locator(".jp-CodeCell .cm-content").click()
    page.keyboard.press("Control+Enter")
    output = page.locator(".jp-OutputArea").first
    for text, gate in (("0/2", "scored"), ("Compiling fhlib.loops", "compiled")):
        expect(output).to_contain_text(text)
        expect(output.locator("[data-mime-type$='.stderr']")).to_have_count(0)
        (lab.folder / gate).touch()
    expect(output).to_have_text("finished")
