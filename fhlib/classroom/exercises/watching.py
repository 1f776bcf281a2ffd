"""Call a student's function under watch, and turn whatever goes wrong into a hint."""

import contextlib
import copy
import functools
import sys
import time
from collections.abc import Callable, Iterator
from types import FrameType
from typing import Any

import numpy as np

from fhlib.classroom.exercises.hints import Answer, Mistake

READY_MADE = ("fhlib.", "scipy.linalg._procrustes")
#: Importing, drawing and compiling are no part of an answer: neither their calls nor their time.
ASIDES = ("importlib", "fhlib.explore", "fhlib.classroom", "matplotlib", "IPython", "numba")
SECONDS_PER_CALL = 5.0  # of processor time, so a busy machine costs nobody a mark
NOT_DEFINED = "it is not defined: its cell was deleted, was not run, or has an error"


class _OutOfTime(BaseException):
    """Not an Exception, so that an `except Exception` in the answer does not swallow it."""


def own_work(function: object, allow: tuple[str, ...] = ()) -> Answer:
    """Wrap an answer so that it raises Mistake if it calls fhlib (but for the modules in `allow`),
    fails, does not end, returns nothing or changes its arguments.

    >>> from fhlib.classroom import own_work
    >>> own_work(lambda x: 2 * x)(21)
    42
    """
    if not callable(function):
        raise Mistake(NOT_DEFINED)

    def answer(*arguments: Any) -> Any:
        given = copy.deepcopy(arguments)
        try:
            result = _call_watched(function, given, allow)
        except Mistake:
            raise
        except (Exception, SystemExit) as error:
            shapes = ", ".join(str(a.shape) for a in arguments if isinstance(a, np.ndarray))
            inputs = f", on arrays of shape {shapes}" if shapes else ""
            hint = f"it raises {type(error).__name__}{inputs}: {str(error).strip()}"
            if isinstance(error, ValueError) and _runs_with_thin_svd(function, arguments, allow):
                hint = f"svd makes U and Vt square unless you pass full_matrices=False, so {hint}"
            raise Mistake(hint) from error
        if result is None or result is ...:
            raise Mistake("not answered yet: it returns nothing")
        for before, after in zip(arguments, given, strict=True):
            if isinstance(before, np.ndarray) and before.tobytes() != after.tobytes():
                raise Mistake(
                    "it changes an array that it was given: write a = a + b, not a += b, "
                    "or copy first"
                )
        return result

    return answer


def _call_watched(function: Answer, arguments: tuple, allow: tuple[str, ...]) -> Any:
    watch, debugger = _Watch(allow), sys.gettrace()
    # A check makes up to thousands of calls: nobody wants a picture of each.
    muted = _swapped(
        function, "show", ["fhlib.explore", "fhlib.explore.plots"], lambda _: _draw_nothing
    )
    with muted, np.errstate(all="ignore"):
        sys.settrace(watch.on_call)
        try:
            result = function(*arguments)
        except _OutOfTime:
            raise Mistake(f"it still runs after {SECONDS_PER_CALL:g} s: an endless loop?") from None
        finally:
            sys.settrace(debugger)
    if watch.borrowed:
        raise Mistake(f"it calls {watch.borrowed}, which earns nothing here: write it with NumPy")
    return result


class _Watch:
    """Follows the code that runs, not the names in the source: an alias makes no difference."""

    def __init__(self, allow: tuple[str, ...]) -> None:
        self.allow, self.borrowed = allow, ""
        self.deadline = time.thread_time() + SECONDS_PER_CALL
        #: While an aside or an allowed call runs: when it began, and whether it is an aside.
        self.paused: tuple[float, bool] | None = None

    def on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        if self.paused:
            return None
        module = str(frame.f_globals.get("__name__"))
        if module in self.allow or module.startswith(ASIDES):
            self.paused = time.thread_time(), module not in self.allow
            frame.f_trace_lines = False
            return self.until_return
        if module.startswith(READY_MADE):
            self.borrowed = self.borrowed or module
        return None if module.startswith(("numpy", "scipy", "fhlib.")) else self.on_line

    def until_return(self, frame: FrameType, event: str, argument: Any) -> Any:
        if event == "return" and self.paused:
            (start, is_aside), self.paused = self.paused, None
            self.deadline += time.thread_time() - start if is_aside else 0
        return self.until_return

    def on_line(self, frame: FrameType, event: str, argument: Any) -> Any:
        if time.thread_time() > self.deadline:
            raise _OutOfTime
        return self.on_line


def _draw_nothing(*arguments: Any, **options: Any) -> None:
    pass


def _runs_with_thin_svd(function: Answer, arguments: tuple, allow: tuple[str, ...]) -> bool:
    """Whether the error goes away if `svd` has full_matrices=False for its default."""
    thin = functools.partial(functools.partial, full_matrices=False)
    try:
        with _swapped(function, "svd", ["numpy.linalg", "scipy.linalg"], thin):
            _call_watched(function, copy.deepcopy(arguments), allow)
    except Exception:
        return False
    return True


@contextlib.contextmanager
def _swapped(
    function: Answer, name: str, modules: list[str], substitute: Callable[[Answer], Answer]
) -> Iterator[None]:
    """Substitute the modules' `name`, there and wherever the answer's notebook has imported it."""
    homes = [vars(sys.modules[module]) for module in modules if module in sys.modules]
    spaces = [*homes, getattr(function, "__globals__", vars(sys.modules["__main__"]))]
    pairs = [(home[name], substitute(home[name])) for home in homes if name in home]

    def replace(changes: dict[int, Answer]) -> None:
        for space in spaces:
            space |= {
                key: changes[id(value)] for key, value in space.items() if id(value) in changes
            }

    replace({id(original): stand_in for original, stand_in in pairs})
    try:
        yield
    finally:
        replace({id(stand_in): original for original, stand_in in pairs})
