"""The check that a student runs, and the same check as a graded test."""

import inspect
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from fhlib.checks import require_choice
from fhlib.classroom.exercises import n2sopr, patches, procrustes, svt, svu_hog
from fhlib.classroom.exercises.hints import Answer, Mistake, Symptom, close
from fhlib.classroom.exercises.watching import NOT_DEFINED, own_work

EXERCISES = {
    exercise.__name__: exercise
    for assignment in (patches, procrustes, svt, n2sopr, svu_hog)
    for exercise in assignment.EXERCISES
}
#: For each exercise, small inputs with their results to three decimals.
EXAMPLES = json.loads(Path(__file__).with_name("examples.json").read_bytes())
#: The variable in which a notebook keeps the checks that it brought along.
OWN_CHECKS = "_fhlib_checks"

Test = Callable[[Any], object]


class Verdict(int):
    """True or False, which Jupyter does not print under the hints."""

    def __repr__(self) -> str:
        return repr(bool(self))

    def _ipython_display_(self) -> None:
        pass


def check(*names: str) -> Verdict:
    """Try the caller's functions of these names, print a hint for each, and say if all passed.

    >>> from fhlib.classroom import check
    >>> def shrink(M, t): ...
    >>> passed = check("shrink")
    shrink: not answered yet: it returns nothing
    """
    notebook = inspect.stack(0)[1].frame.f_globals
    passed = True
    for name in names:
        hint = _hint(name, notebook)
        print(f"{name}: {hint or 'passed'}")
        passed &= not hint
    return Verdict(passed)


def public_check(name: str) -> Callable[[Test], Test]:
    """Make the decorated test what `check(name)` runs in this notebook. It gets the answer, and
    the message of its first failed assertion is the hint.

    >>> from fhlib.classroom import check, own_work, public_check
    >>> @public_check("double")
    ... def try_double(double):
    ...     assert own_work(double)(3) == 6, "double(3) should be 6"
    >>> double = lambda x: x + 2
    >>> passed = check("double")
    double: double(3) should be 6
    """
    if not isinstance(name, str):
        raise TypeError('write @public_check("NAME"), with the name of the answer')
    checks = inspect.stack(0)[1].frame.f_globals.setdefault(OWN_CHECKS, {})

    def register(test: Test) -> Test:
        checks[name] = test
        return test

    return register


def verify(name: str, function: object, seed: int = 0) -> Answer:
    """Raise Mistake unless `function` solves exercise `name` on inputs drawn from `seed`.

    Returns the function wrapped by `own_work`, for further tests.
    """
    require_choice("exercise", name, tuple(EXERCISES))
    exercise = EXERCISES[name]
    answer = own_work(function, n2sopr.ALLOWED if exercise in n2sopr.EXERCISES else ())
    try:
        exercise(answer, np.random.default_rng(seed))
    except Symptom as symptom:
        raise Mistake(f"{symptom}.\n{_example(name, answer)}") from None
    return answer


def _hint(name: str, notebook: dict[str, Any]) -> str:
    """What is wrong with the notebook's answer; "" if nothing is."""
    test = notebook.get(OWN_CHECKS, {}).get(name)
    if test is None and name not in EXERCISES:
        return "there is no check of this name: is it misspelt, or has its cell not been run?"
    if name not in notebook:
        return NOT_DEFINED
    try:
        if test:
            test(notebook[name])
        else:
            verify(name, notebook[name])
    except AssertionError as mistake:
        return str(mistake) or "the result is not what the check expects"
    except Exception as error:
        return f"the check stops with {type(error).__name__}: {error}"
    return ""


def _example(name: str, answer: Answer) -> str:
    """The first of the exercise's examples that the answer gets wrong, or else one to study."""
    lines = []
    for example in EXAMPLES[name]:
        inputs = [np.array(a) if isinstance(a, list) else a for a in example["inputs"]]
        call = ", ".join(
            f"np.array({a})" if isinstance(a, list) else str(a) for a in example["inputs"]
        )
        expected = example["results"]
        lines.append(f"For example, {name}({call}) should give {', '.join(map(str, expected))}")
        try:
            result = answer(*inputs)
            parts = [np.asarray(part, float) for part in (result if expected[1:] else [result])]
        except (Mistake, TypeError, ValueError):
            return f"{lines[-1]}."
        if len(parts) != len(expected) or not all(
            part.shape == np.shape(right) and close(part, right, 1e-3)
            for part, right in zip(parts, expected, strict=True)
        ):
            yours = ", ".join(str((part.round(3) + 0).tolist()) for part in parts)
            return f"{lines[-1]}, but yours gives {yours}."
    return f"{lines[0]}. Yours gets this one right: try other shapes and values."
