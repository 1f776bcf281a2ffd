"""Find a student's written answers among the cells that were handed out."""

import difflib
from dataclasses import dataclass, replace

from fhlib.classroom.grading.masters import Assignment
from fhlib.classroom.grading.notebook import Cell, Notebook

#: Otter writes these around each question that is marked by hand.
BEGIN, END = "<!-- BEGIN QUESTION -->", "<!-- END QUESTION -->"
PLACEHOLDER = "_Type your answer here, replacing this text._"
GONE = "The question's cell is missing, so its answer was not found. Open the notebook."
MISPLACED = "Nothing stands under the question. This was written elsewhere in the notebook:"


@dataclass(frozen=True)
class Written:
    """What a student wrote for one question."""

    cells: list[Cell]
    #: Why an answer that has no cells may not be blank.
    remark: str = ""

    @property
    def is_blank(self) -> bool:
        """Whether it is sure that nothing was written."""
        return not self.cells and not self.remark


def written_answers(notebook: Notebook, assignment: Assignment) -> dict[str, Written]:
    """For each written question, what is new between it and the next cell that was handed out."""
    given = assignment.student_copy.cells
    known = {line for cell in given for line in cell.lines}
    answers, taken = {}, set[int]()
    for name, prompt in _prompts(assignment).items():
        place = _place(prompt, given, notebook.cells)
        cells = [
            _without(notebook.cells[n], given[prompt].source if n == place[0] else PLACEHOLDER)
            for n in place
        ]
        written = [cell for cell in cells if cell.pictures or set(cell.lines) - known]
        answers[name] = Written(written, "" if place else GONE)
        taken.update(place)
    if all(answer.cells for answer in answers.values()):
        return answers

    # An answer in the wrong place must not pass for a blank one. A line that resembles one of
    # the master's was handed out before the master was edited.
    elsewhere = [
        cell
        for number, cell in enumerate(notebook.cells)
        if number > min(taken, default=-1) and number not in taken and cell.kind != "code"
        if cell.pictures
        or any(not difflib.get_close_matches(line, known, 1) for line in set(cell.lines) - known)
    ]
    return {
        name: Written(elsewhere, answer.remark or MISPLACED)
        if elsewhere and not answer.cells
        else answer
        for name, answer in answers.items()
    }


def _prompts(assignment: Assignment) -> dict[str, int]:
    """The number of the cell that opens each written question in the student copy."""
    given = assignment.student_copy.cells
    opening = (number for number, cell in enumerate(given) if BEGIN in cell.lines)
    return {
        question.name: next(
            number
            for number in opening
            if _heading(given[number]) in ("", *map(_heading, question.prompt[:1]), PLACEHOLDER)
            or not question.prompt
        )
        for question in assignment.questions
        if question.written is not None
    }


def _place(prompt: int, given: tuple[Cell, ...], cells: tuple[Cell, ...]) -> range:
    """The numbers of the question's cell and the answer's cells: by its heading, else by count."""
    heading = _heading(given[prompt])
    starts = [number for number, cell in enumerate(cells) if heading in cell.lines]
    if not starts or sum(heading in cell.lines for cell in given) > 1:
        ours, theirs = ([n for n, c in enumerate(cs) if BEGIN in c.lines] for cs in (given, cells))
        if len(ours) != len(theirs):
            return range(0)
        starts = [theirs[ours.index(prompt)]]
    closing = next(n for n in range(prompt + 1, len(given)) if END in given[n].lines)
    later = {_heading(cell) for cell in given[closing:] if _heading(cell).startswith("#")}
    ends = (
        number
        for number in range(starts[0] + 1, len(cells))
        if END in cells[number].lines or _heading(cells[number]) in later
    )
    return range(starts[0], next(ends, len(cells)))


def _heading(cell: Cell) -> str:
    return next((line for line in cell.lines if line not in (BEGIN, END)), "")


def _without(cell: Cell, handed_out: str) -> Cell:
    """Only the lines that were added: Colab and VS Code let students type into any cell."""
    old, new = handed_out.splitlines(), cell.source.replace(PLACEHOLDER, "").splitlines()
    changes = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    added = [
        line for kind, _, _, start, end in changes if kind != "equal" for line in new[start:end]
    ]
    return replace(cell, source="\n".join(added).strip("\n"))
