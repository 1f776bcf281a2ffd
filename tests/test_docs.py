"""The examples in the docstrings and in docs/ run as they are printed."""

import doctest
import importlib
import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

import fhlib
from fhlib.datasets.faceset import in_pixels

PACKAGE = Path(fhlib.__file__).parent
DOCS = Path(__file__).parents[1] / "docs"
WITH_EXAMPLES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
    for path in sorted(PACKAGE.rglob("*.py"))
    if ">>> " in path.read_text("utf-8")
]
CELEBA = ("lefteye", "righteye", "nose", "leftmouth", "rightmouth")


def snippets(page):
    return re.findall(r"```python\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_docstring_examples(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    module = importlib.import_module(name)
    failed, attempted = doctest.testmod(
        module, extraglobs={"np": np, "fhlib": fhlib}, verbose=False
    )
    assert attempted == Path(module.__file__).read_text("utf-8").count(">>> ")
    assert not failed


def test_the_api_page_names_every_public_name():
    code = " ".join(re.findall(r"`([^`\n]+)`", (DOCS / "api.md").read_text("utf-8")))
    assert {*fhlib.__all__, *fhlib.explore.__all__} - set(re.findall(r"\w+", code)) == set()


def test_no_research_snippet_is_over_ten_lines():
    assert max(len(snippet.splitlines()) for snippet in snippets("research.md")) <= 10


def write_stand_ins(orl):
    """The folders that the research page names: eight people, two small photos each."""
    for folder in ("faces", "LR", "HR", "img_align_celeba"):
        Path(folder).mkdir()
    people, points = [], ["16", " ".join(f"{part}_{axis}" for part in CELEBA for axis in "xy")]
    for person, photos in enumerate(list(orl.by_subject().values())[:8]):
        for number, photo in enumerate(photos[:2]):
            name, image = f"{person}-{number}.jpg", Image.fromarray(photo.read())
            for folder, size in (("faces", (40, 48)), ("HR", (40, 48)), ("LR", (10, 12))):
                image.resize(size).save(Path(folder, name), quality=95)
            image.save(Path("img_align_celeba", name))
            row = in_pixels(photo.landmarks, (112, 92))[[0, 1, 2, 2, 2]].ravel()
            points.append(" ".join([name, *(f"{value:.0f}" for value in row)]))
            people.append(f"{name} {person}")
    Path("identity_CelebA.txt").write_text("\n".join(people))
    Path("list_landmarks_align_celeba.txt").write_text("\n".join(points))


def run_the_rival():
    """It repeats each pixel, so its results are known."""
    Path("outside").mkdir()
    for path in Path("inputs").iterdir():
        enlarged = fhlib.read_pixels(path).repeat(4, axis=0).repeat(4, axis=1)
        Image.fromarray(enlarged).save(f"outside/{path.stem}_out.png")


def test_the_research_page_runs_from_top_to_bottom(orl, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("fhlib.experiments.jobs.MOST_WORKERS", 1)
    write_stand_ins(orl)
    made = {"__name__": "reader"}
    for snippet in snippets("research.md"):
        exec(snippet, made)
        if "write_inputs" in snippet:
            run_the_rival()

    rows = made["table"].groupby("method")
    assert rows.size().to_dict() == dict.fromkeys(made["methods"], 8)
    assert rows.get_group("N2SOPR, l1")["setting"].str.startswith("lam=").all()
    probes = made["occluded"][0].test
    assert (probes.lr[:, 5, 2:7] == 0).all()
    expected = fhlib.psnr(np.kron(probes.lr, np.ones((4, 4))), probes.hr)
    assert_allclose(rows.get_group("Rival")["psnr"][:2], expected, atol=0.02)
    shown = fhlib.psnr(made["view"].result["LcR"], probes.hr[1])
    assert shown == pytest.approx(rows.get_group("LcR")["psnr"].iloc[1])
    for name in ("gains.pdf", "faces.pdf", "damage.pdf"):
        assert Path(name).read_bytes().startswith(b"%PDF")
    assert "Eyes hidden" in Path("gains-with-title.svg").read_text("utf-8")
    assert r"N2SOPR, $\ell_1$ & " in Path("table.tex").read_text("utf-8")

    assert sum(len(task.test) for task in made["pairs"]) == 16
    assert made["aligned"].test_hr.shape == (2, 80, 80)
    assert made["swept"].groupby("damage")["psnr"].mean().nunique() == 4
    assert_allclose(made["results"], made["model"].predict(made["task"].test_lr), atol=1e-9)
    assert made["mine"].groupby("method")["psnr"].mean().nunique() == 6
