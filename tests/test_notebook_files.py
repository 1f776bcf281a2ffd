"""The committed lessons must read well on GitHub, where nothing runs, and in a copy."""

import ast
import json
import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from IPython.core.inputtransformer2 import TransformerManager

from fhlib.cli.course import Copy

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


def prose_of(path):
    return "\n".join(cell.source for cell in cells(nbformat.read(path, 4), "markdown"))


def outputs(lesson):
    return [output for cell in cells(lesson, "code") for output in cell.outputs]


def test_the_course_has_no_gaps_and_its_map_lists_every_lesson():
    assert [path.name[:2] for path in LESSONS] == [f"{number:02}" for number in range(13)]
    listed = re.findall(r"^\| \[.*?\]\((.*?)\)", prose_of(LESSONS[0]), re.MULTILINE)
    assert listed == [path.name for path in LESSONS[1:]]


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


def test_every_assertion_says_what_differs(lesson):
    python = (TransformerManager().transform_cell(cell.source) for cell in cells(lesson, "code"))
    nodes = (node for source in python for node in ast.walk(ast.parse(source)))
    assert not [ast.unparse(n) for n in nodes if isinstance(n, ast.Assert) and n.msg is None]


def links(path):
    """Each local link of a notebook, as the file and the heading that it points to."""
    text = re.sub(r"```.*?```|`.*?`|\$\$.*?\$\$|\$.*?\$", "code", prose_of(path), flags=re.DOTALL)
    parts = (urlsplit(unquote(link)) for link in re.findall(r"\]\((\S+?)\)", text))
    return [
        ((path.parent / (part.path or path.name)).resolve(), part.fragment)
        for part in parts
        if not part.scheme
    ]


def dead_links(folder):
    def leads_somewhere(target, heading):
        if not (target.exists() and target.is_relative_to(folder)):
            return False
        titles = re.findall(r"^#+ (.*)", prose_of(target), re.MULTILINE) if heading else []
        return not heading or heading in [title.replace(" ", "-") for title in titles]

    return [
        f"{path.name}: {target.name}#{heading}"
        for path in sorted(folder.rglob("*.ipynb"))
        for target, heading in links(path)
        if not leads_somewhere(target, heading)
    ]


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    Copy(folder).fill()
    return folder


def test_every_link_works_within_a_students_copy(copy):
    assert dead_links(copy) == []


def test_dead_links_are_found(tmp_path):
    text = "## 1. A title\n[a](#1.-A-title) [b](#2.-Gone) [c](gone.ipynb) [d](..) $[e](f)$"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(text)])
    nbformat.write(notebook, tmp_path / "a.ipynb")
    dead = ["a.ipynb#2.-Gone", "gone.ipynb#", f"{tmp_path.parent.name}#"]
    assert dead_links(tmp_path) == [f"a.ipynb: {link}" for link in dead]


def test_no_notebook_sends_students_to_the_docs_which_their_copy_lacks(copy):
    assert not [path.name for path in copy.rglob("*.ipynb") if "docs/" in prose_of(path)]


def test_a_lesson_links_to_each_assignment(copy):
    lessons = sorted(copy.glob("*.ipynb"))[1:]  # the map alone is not enough
    linked = {target for lesson in lessons for target, _ in links(lesson)}
    assert set(copy.glob("assignments/*")) <= linked


def test_the_files_that_lessons_name_exist(path):
    named = re.findall(r"`(fhlib/[\w/]+\.py)`", prose_of(path))
    assert [name for name in named if not (path.parents[1] / name).is_file()] == []
