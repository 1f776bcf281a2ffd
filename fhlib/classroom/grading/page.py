"""The page on which the instructor reads the written answers, one question at a time."""

from html import escape
from pathlib import Path

from fhlib.classroom.grading.markup import as_html, as_typed
from fhlib.classroom.grading.masters import Question
from fhlib.classroom.grading.record import Entry
from fhlib.classroom.grading.written import Written

POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
STYLE = Path(__file__).with_name("page.css")


def answer_html(answer: Written) -> str:
    """One answer, as the page shows it."""
    if answer.is_blank:
        return '<p class="remark">Blank.</p>'
    remark = f'<p class="remark">{escape(answer.remark)}</p>' if answer.remark else ""
    source = f"<details><summary>As typed</summary>{as_typed(answer.cells)}</details>"
    return remark + (as_html(answer.cells) + source if answer.cells else "")


def page_html(title: str, questions: list[Question], entries: list[Entry]) -> str:
    """Each written question's model answer, beside the students' answers in the table's order."""
    written = [question for question in questions if question.written is not None]
    links = [f'<a href="#q{n}">{escape(question.name)}</a>' for n, question in enumerate(written)]
    sections = [
        f"""<section id="q{number}">
<aside><h2>{escape(question.name)} <small>{question.written:g} points</small></h2>
<details><summary>The question</summary>{as_html(question.prompt)}</details>
<h3>Model answer and rubric</h3>{as_html(question.solution)}</aside>
<div>{"".join(_article(entry, question) for entry in entries if entry.answers)}</div>
</section>"""
        for number, question in enumerate(written)
    ]
    return f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Written answers: {escape(title)}</title>
<style>{STYLE.read_text(encoding="utf-8")}</style></head>
<body><header><h1>Written answers: {escape(title)}</h1>
<p>Type marks and comments into grades.csv. This page holds the model answers: keep it private.</p>
<nav>{" · ".join(links)}</nav></header>
{"".join(sections)}</body></html>
"""


def _article(entry: Entry, question: Question) -> str:
    late = " · late" if entry.late else ""
    return f"""<article><h3>{escape(entry.student)}
<small>{escape(entry.submission)}{late}</small></h3>
{entry.answers.get(question.name, "")}</article>
"""
