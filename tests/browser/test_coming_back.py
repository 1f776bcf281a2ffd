"""A student's first visit and return, through `fhlib lab`: save, reload, restart, go on."""

import re

import nbformat
import pytest

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=60_000)
pytestmark = pytest.mark.slow

RESUME = "Restart Kernel and Run up to Selected Cell"
NOTE = "# my own note"


def shown(page, selector):
    return page.locator(f".jp-NotebookPanel:not(.lm-mod-hidden) {selector}")


def resume_at(page, cell):
    """Follow the advice, with the mouse."""
    cell.locator(".jp-InputPrompt").click()
    page.get_by_role("menuitem", name="Kernel", exact=True).click()
    page.get_by_role("menuitem", name=RESUME).click()
    page.get_by_role("button", name="Confirm Kernel Restart").click()


def save_and_close(lab):
    lab.command("docmanager:save")
    lab.page.wait_for_timeout(2000)  # JupyterLab stores its layout after a pause
    lab.page.goto("about:blank")


def test_a_lesson_survives_a_reload_and_a_restart_and_goes_on(lab):
    page = lab.arrive()
    face, notice = shown(page, "img[alt=N2SOPR]"), shown(page, ".fh-stopped").first
    shown(page, ".jp-CodeCell .cm-content").first.click()
    page.keyboard.press("Control+Home")
    page.keyboard.press("End")
    page.keyboard.type(f"  {NOTE}")
    page.keyboard.press("Control+Enter")
    expect(face).to_be_in_viewport(ratio=1)
    expect(notice).to_be_hidden()
    expect(page.locator(".Toastify__toast")).to_have_count(0)
    expect(shown(page, "[data-mime-type$='.stderr']")).to_have_count(0)

    save_and_close(lab)
    lab.arrive("lab")
    expect(face).to_be_visible()  # only in a trusted notebook
    expect(notice).to_be_hidden()

    lab.command("docmanager:open", path="05_n2sopr_step_by_step.ipynb")
    lab.await_kernel()
    save_and_close(lab)
    lab.stop()
    lab.start()
    lab.arrive()
    expect(page.locator(".lm-TabBar-tab.jp-mod-current")).to_contain_text("05_n2sopr")

    # Lesson 05 says where to pause, and how to go on from there.
    advice = shown(page, ".jp-MarkdownCell").filter(has_text="Five ways to break it")
    expect(advice).to_contain_text(RESUME)
    section = shown(page, ".jp-CodeCell").filter(has_text="first_Q=Q")
    resume_at(page, section)
    expect(section.locator(".jp-InputPrompt")).to_have_text("[*]:")
    expect(section.locator(".jp-InputPrompt")).to_have_text(re.compile(r"\d"))
    expect(section.locator("img")).to_have_count(1)
    expect(shown(page, "[data-mime-type$='.stderr']")).to_have_count(0)

    page.locator(".lm-TabBar-tab", has_text="00_start_here").click()
    expect(notice).to_be_visible()
    expect(notice).to_contain_text(RESUME)
    expect(page.get_by_text("model not found")).to_be_hidden()
    resume_at(page, shown(page, ".jp-CodeCell").first)
    expect(face).to_be_visible()
    expect(notice).to_be_hidden()
    assert NOTE in nbformat.read(lab.course / "00_start_here.ipynb", 4).cells[1].source

    lab.page.evaluate("window.jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(notice).to_be_visible()
    assert [path.name for path in (lab.home / "config").rglob("*.*")] == ["jupyter_lab_config.json"]
