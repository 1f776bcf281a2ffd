import base64
import io
import json
import shutil

import pytest
from bs4 import BeautifulSoup
from PIL import Image

from fhlib.classroom.grading.markup import as_html
from fhlib.classroom.grading.notebook import Cell, read_notebook
from fhlib.classroom.grading.page import answer_html, page_html
from fhlib.classroom.grading.record import Entry
from fhlib.classroom.grading.written import Written, written_answers
from tests.classroom.notebooks import NAMES, code_cell, master, read, student_copy, text_cell

PROMPT, ANSWER, NEXT = 5, 6, 7  # the cells of the derivation in the student copy
HOSTILE = [
    "<script>document.title = 'run'</script><img src=x onerror=\"document.title = 'run'\">",
    "</article></div></section><style>* { display: none }</style><!--",
    r"$\text{<b onclick='x'>b</b>} \href{javascript:x}{a} \style{top:0}{a} \class{remark}{a}$",
    r"$\text{&lt;b&gt;&#x3C;b>} \color{red;position:fixed}{a} \unicode{x3C}b$",
    '[a](javascript:x) ![$"x"$](http://localhost/x.png) <http://localhost> \ue0000\ue000',
    '```" onclick="x $a$\n<b>\n```\n\n| <b> |\n|---|\n| $<b>$ |\n\n    $a$ <b>',
    r"$\frac{<b>$ $$\begin{x}<b>$$ $\left($ $" + "{" * 5000 + "$",
]


def picture():
    file = io.BytesIO()
    Image.new("L", (3, 2)).save(file, "png")
    return base64.b64encode(file.getvalue()).decode()


@pytest.fixture
def cells():
    return read(student_copy("procrustes"))["cells"]


@pytest.fixture
def found(cells, assignment, tmp_path):
    def derivation():
        path = tmp_path / "a.ipynb"
        path.write_text(json.dumps(read(student_copy("procrustes")) | {"cells": cells}))
        return written_answers(read_notebook(path), assignment)["derivation"]

    return derivation


def sources(answer):
    return [cell.source for cell in answer.cells]


def test_an_untouched_or_emptied_answer_is_blank(cells, found):
    cells.insert(0, text_cell("My name is on top."))
    assert found().is_blank
    cells[ANSWER + 1]["source"] = " \n"
    assert found().is_blank
    del cells[ANSWER + 1]
    assert found().is_blank


def test_an_answer_may_span_cells_and_begin_in_the_question(cells, found):
    cells[PROMPT]["source"] += "\n\n$$\na\n$$"
    cells[ANSWER]["source"] += "\nb"
    cells[NEXT:NEXT] = [
        code_cell("# c"),
        text_cell("## 2. Derive the best rotation (20 points)\nd"),
    ]
    assert [source[-4:].strip() for source in sources(found())] == ["a\n$$", "b", "# c", "s)\nd"]


@pytest.mark.parametrize("damage", ["heading", "markers", "next"])
def test_an_answer_is_found_when_a_landmark_is_gone(damage, cells, found):
    cells[ANSWER]["source"] = "Mine."
    if damage == "heading":
        cells[PROMPT]["source"] = "<!-- BEGIN QUESTION -->"
    elif damage == "markers":
        for cell in cells:
            cell["source"] = cell["source"].split("QUESTION -->\n\n")[-1]
    else:
        del cells[NEXT]
    assert sources(found()) == ["Mine."]


def test_an_answer_in_the_wrong_place_is_not_blank(cells, found):
    cells.append(text_cell("For question 2, take determinants."))
    assert sources(found()) == ["For question 2, take determinants."]
    assert "elsewhere" in found().remark
    del cells[PROMPT], cells[-1]
    assert not found().is_blank and "missing" in found().remark


def test_pictures_are_shown_as_jupyter_and_colab_paste_them(cells, found):
    cells[ANSWER]["attachments"] = {"image.png": {"image/png": picture()}}
    cells[ANSWER]["source"] = f"![a](attachment:image.png) ![b](data:image/png;base64,{picture()})"
    page = BeautifulSoup(answer_html(found()), "html.parser")
    assert [image["src"] for image in page("img")] == [f"data:image/png;base64,{picture()}"] * 2
    assert "base64" not in page.text


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        (r"$a_1 * b_2 * c$ and $ x<y $", ["a1*b2*c", "x<y"]),
        ("so\n$$\na\n- b\n$$", ["a−b"]),
        (r"$$\begin{aligned} a &= b \\ &= c \end{aligned}$$", ["a=b=c"]),
        (r"\begin{equation} a \end{equation} \(b\) \[c\]", ["a", "b", "c"]),
        ("`$a$` costs \\$5 or \\$6\n\n```\n$b$\n```", []),
    ],
)
def test_mathematics_is_found_where_jupyter_finds_it(text, formulas):
    page = BeautifulSoup(as_html([Cell("markdown", text)]), "html.parser")
    assert [formula.text.replace("∗", "*") for formula in page("math")] == formulas


@pytest.mark.parametrize("name", NAMES)
def test_all_the_masters_mathematics_is_understood(name):
    cells = [cell for cell in read_notebook(master(name)).cells if cell.kind == "markdown"]
    page = BeautifulSoup(as_html(cells), "html.parser")
    assert len(page("math")) > 20
    assert not any("\\" in formula.text for formula in page("math"))
    assert page.text.count("$") == 2  # the instructions' own example


@pytest.mark.parametrize("text", HOSTILE, ids=range(len(HOSTILE)))
def test_students_text_stays_text(text):
    page = BeautifulSoup(as_html([Cell("markdown", text), Cell("code", text)]), "html.parser")
    for tag in page():
        assert tag.name[0] == "m" or tag.name in [
            "p",
            "pre",
            "code",
            "table",
            "thead",
            "tbody",
            "tr",
            "th",
            "td",
        ]
        assert not {"href", "style", "class", "src", "onclick", "mathcolor"} & tag.attrs.keys()
    assert page("pre")[-1].text == text


@pytest.mark.slow
def test_the_page_in_a_browser_with_no_network(assignment, tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    texts = [*HOSTILE, r"So $$\frac{a}{b}$$"]
    entries = [
        Entry(text, answers={"derivation": answer_html(Written([Cell("markdown", text)]))})
        for text in texts
    ]
    file = tmp_path / "written.html"
    file.write_text(page_html("procrustes", assignment.questions, entries), encoding="utf-8")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page, requests = browser.new_page(offline=True), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(file.as_uri())
        assert requests == [file.as_uri()] and page.title() == "Written answers: procrustes"
        answers = page.locator("#q0 article")
        assert answers.count() == len(texts) and "<script>" in answers.first.inner_text()
        answers.last.scroll_into_view_if_needed()
        above, below = (answers.last.locator("mi").nth(n).bounding_box() for n in (0, 1))
        assert above["y"] + above["height"] <= below["y"]
        model = page.locator("#q0 aside").bounding_box()
        assert model["x"] + model["width"] < above["x"] and model["y"] + model["height"] > 0
