"""From a control's change to the new picture: in Python, and on screen if given --browser."""

import argparse
import itertools
import statistics
import subprocess
import sys
from collections.abc import Iterator

from benchmarks.timing import print_table, seconds
from fhlib.penalties import PENALTIES

SETUP = "import fhlib\ntask = fhlib.pose_task(fhlib.load_faces('orl'))"
#: Explorer, its control and label, the values that the control goes through, and the target in ms.
CASES = [
    *(
        (f"{kind}(task, {method})", "lam", "low rank λ", (0.7, 0.5, 0.3), target)
        for kind, target in (("FaceExplorer", 200), ("PatchExplorer", 100))
        for method in (
            "N2SOPR()",
            *(
                f"N2SOPR({term}={norm!r})"
                for term in ("error", "structure")
                for norm in PENALTIES
                if norm != "nuclear"
            ),
        )
    ),
    ("PatchExplorer(task)", "iteration", "iteration", (10, 20, 30), 100),
    ("Comparison(task)", "noise", "noise σ", [step / 1000 for step in range(1, 200)], 200),
]
IMPORTS = """
from fhlib import N2SOPR
from fhlib.explore import Comparison, FaceExplorer, PatchExplorer"""
STEPS = 8
# Presses an arrow key on a slider, and waits for the frame after the pictures were swapped.
STEP_SCRIPT = """async (slider, key) => {
  const panels = slider.closest(".jp-OutputArea").querySelector(".fh-panels");
  const watched = {childList: true, subtree: true};
  const swapped = new Promise(go => new MutationObserver(go).observe(panels, watched));
  const start = performance.now();
  slider.querySelector(".noUi-handle").dispatchEvent(new KeyboardEvent("keydown", {key}));
  await swapped;
  await new Promise(go => requestAnimationFrame(() => setTimeout(go)));
  return performance.now() - start;
}"""


def in_python() -> Iterator[float]:
    """Solving, drawing and encoding, in ms."""
    names: dict = {}
    exec(SETUP + IMPORTS, names)  # the same code as in the browser
    for explorer, name, _, values, _ in CASES:
        control, cycle = eval(explorer, names).controls[name], itertools.cycle(values)
        yield 1000 * seconds(lambda c=control, v=cycle: c.set_trait("value", next(v)))


def on_screen() -> Iterator[float]:
    """From the key press to the painted frame, in JupyterLab and Chromium, in ms."""
    from tools.jupyterlab import jupyterlab

    with jupyterlab() as lab:
        page = lab.run(SETUP + IMPORTS, *(explorer for explorer, *_ in CASES))
        for cell, (_, name, label, _, _) in enumerate(CASES, 1):
            output = page.locator(".jp-OutputArea").nth(cell)
            output.locator(".fh-row").first.scroll_into_view_if_needed()
            slider = output.locator(".widget-slider", has_text=label)
            key, times = "ArrowRight" if name == "noise" else "ArrowLeft", []
            for _ in range(STEPS):
                page.wait_for_timeout(100)
                times.append(slider.evaluate(STEP_SCRIPT, key))
            yield statistics.median(times)


def first_face() -> float:
    """Seconds for notebook 00's first cell in a new process, with the kernels compiled."""
    code = f"{SETUP}\nfhlib.explore.FaceExplorer(task)"
    return seconds(lambda: subprocess.run([sys.executable, "-c", code], check=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--browser", action="store_true", help="needs Playwright and Chromium")
    columns = {"Python, ms": list(in_python())}
    if parser.parse_known_args()[0].browser:
        columns["on screen, ms"] = list(on_screen())
    rows = [
        (explorer, name, *(f"{time:.0f}" for time in times), target)
        for (explorer, name, _, _, target), *times in zip(CASES, *columns.values(), strict=True)
    ]
    print_table(["explorer", "control", *columns, "target, ms"], rows)
    print(f"Notebook 00's first face, imports included: {first_face():.1f} s (target 5 s)\n")


if __name__ == "__main__":
    main()
