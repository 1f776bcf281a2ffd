"""The check that a student runs, and the same check as a graded test."""

import inspect

import numpy as np

from fhlib.checks import require_choice
from fhlib.classroom.exercises import n2sopr, patches, procrustes, svt, svu_hog
from fhlib.classroom.exercises.answers import Answer, Mistake, own_work

EXERCISES = {
    exercise.__name__: exercise
    for assignment in (patches, procrustes, svt, n2sopr, svu_hog)
    for exercise in assignment.EXERCISES
}


def check(*names: str) -> bool:
    """Try the caller's functions of these names, print a hint for each, and say if all passed."""
    defined = inspect.stack(0)[1].frame.f_globals
    passed = True
    for name in names:
        try:
            verify(name, defined.get(name))
            print(f"{name}: passed")
        except Mistake as mistake:
            print(f"{name}: {mistake}")
            passed = False
    return passed


def verify(name: str, function: object, seed: int = 0) -> Answer:
    """Raise Mistake unless `function` solves exercise `name` on inputs drawn from `seed`.

    Returns the function wrapped by `own_work`, for further tests.
    """
    require_choice("exercise", name, tuple(EXERCISES))
    exercise = EXERCISES[name]
    answer = own_work(function, n2sopr.ALLOWED if exercise in n2sopr.EXERCISES else ())
    exercise(answer, np.random.default_rng(seed))
    return answer
