"""The committed lessons must read well on GitHub, where nothing runs."""

import json
import re
from pathlib import Path

import nbformat
import pytest

LESSONS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
LOCAL_PATH = re.compile(r"(?<![\w.:/~])/(home|Users|root|tmp|opt|work|usr|var)/|\b[A-Z]:\\\\Users")


@pytest.fixture(params=LESSONS, ids=lambda path: path.stem)
def path(request):
    return request.param


@pytest.fixture
def lesson(path):
    return nbformat.read(path, as_version=4)


def cells(lesson, kind):
    return [cell for cell in lesson.cells if cell.cell_type == kind]


def outputs(lesson):
    return [output for cell in cells(lesson, "code") for output in cell.outputs]


def test_the_course_has_no_gaps():
    assert [path.name[:2] for path in LESSONS] == [f"{number:02}" for number in range(11)]


def test_is_small_and_valid(path, lesson):
    assert path.stat().st_size < 1_000_000
    nbformat.validate(lesson)
    assert lesson.metadata.kernelspec.name == "python3"


def test_holds_the_outputs_of_one_clean_run(lesson):
    counts = [cell.execution_count for cell in cells(lesson, "code")]
    assert counts == list(range(1, len(counts) + 1)), "run `make notebooks`"
    assert any("image/png" in output.get("data", {}) for output in outputs(lesson))
    for output in outputs(lesson):
        assert output.output_type != "error" and output.get("name") != "stderr"
        assert " at 0x" not in output.get("data", {}).get("text/plain", "")


def test_holds_stills_and_no_widgets(path, lesson):
    assert "widgets" not in lesson.metadata
    assert "vnd.jupyter.widget" not in path.read_text(encoding="utf-8")
    for data in (output.get("data", {}) for output in outputs(lesson)):
        assert "image/png" in data or "run this cell" not in data.get("text/plain", "")


def test_holds_no_local_path(lesson):
    for output in outputs(lesson):
        output.get("data", {}).pop("image/png", None)
    assert not LOCAL_PATH.search(json.dumps(lesson))


def test_opens_with_goals_and_ends_with_questions(lesson):
    opening = lesson.cells[0].source.lower()
    assert opening.startswith("# ")
    assert all(word in opening for word in ("goals", "prerequisites", "time"))
    prose = "\n".join(cell.source for cell in cells(lesson, "markdown"))
    ending = re.search(r"^#+ [\d. ]*Questions.*", prose, re.MULTILINE | re.DOTALL)
    assert ending and "References" in ending[0]
    assert ending[0].count("<details>") == ending[0].count("</details>") > 0


def test_links_to_other_lessons_lead_somewhere(path, lesson):
    for cell in cells(lesson, "markdown"):
        for link in re.findall(r"\]\(([\w/]+\.ipynb)", cell.source):
            assert (path.parent / link).is_file()
