"""Call a student's function, and turn whatever goes wrong into a hint."""

import copy
import sys
import time
from collections.abc import Callable
from types import FrameType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fhlib.checks import Array

Answer = Callable[..., Any]

READY_MADE = ("fhlib.", "scipy.linalg._procrustes")
SECONDS_PER_CALL = 5.0  # of processor time, so a busy machine costs nobody a mark


class Mistake(AssertionError):
    """An answer is wrong. The message says how."""


class _OutOfTime(BaseException):
    """Not an Exception, so that an `except Exception` in the answer does not swallow it."""


def own_work(function: object, allow: tuple[str, ...] = ()) -> Answer:
    """Wrap an answer so that it raises Mistake if it calls fhlib (but for the modules in `allow`),
    fails, does not end, returns nothing or changes its arguments.
    """
    if not callable(function):
        raise Mistake("it is not defined: its cell was deleted, was not run, or has an error")

    def answer(*arguments: Any) -> Any:
        given = copy.deepcopy(arguments)
        result = _call_watched(function, given, allow)
        require(result is not None and result is not ..., "not answered yet: it returns nothing")
        for before, after in zip(arguments, given, strict=True):
            require(
                not isinstance(before, np.ndarray) or before.tobytes() == after.tobytes(),
                "it changes an array that it was given: write a = a + b, not a += b, or copy first",
            )
        return result

    return answer


def _call_watched(function: Answer, arguments: tuple, allow: tuple[str, ...]) -> Any:
    """Watch the code that runs, not the names in the source: an alias makes no difference."""
    deadline = time.thread_time() + SECONDS_PER_CALL
    borrowed = []

    def on_line(frame: FrameType, event: str, argument: Any) -> Any:
        if time.thread_time() > deadline:
            raise _OutOfTime
        return on_line

    def on_call(frame: FrameType, event: str, argument: Any) -> Any:
        module = str(frame.f_globals.get("__name__"))
        if module.startswith(READY_MADE) and module not in allow:
            borrowed.append(module)
        return None if module.startswith(("numpy", "fhlib.")) else on_line

    debugger = sys.gettrace()
    sys.settrace(on_call)
    try:
        with np.errstate(all="ignore"):
            result = function(*arguments)
    except _OutOfTime:
        raise Mistake(f"it still runs after {SECONDS_PER_CALL:g} s: an endless loop?") from None
    except (Exception, SystemExit) as error:
        shapes = ", ".join(str(a.shape) for a in arguments if isinstance(a, np.ndarray))
        inputs = f", on arrays of shape {shapes}" if shapes else ""
        raise Mistake(f"it raises {type(error).__name__}{inputs}: {error}") from error
    finally:
        sys.settrace(debugger)
    if borrowed:
        raise Mistake(f"it calls {borrowed[0]}, which earns nothing here: write it with NumPy")
    return result


def require(condition: object, hint: str) -> None:
    """Give `hint` unless the condition holds."""
    if not condition:
        raise Mistake(hint)


def diagnose(otherwise: str, symptoms: dict[str, object]) -> Mistake:
    """The first hint whose symptom is present, for an answer that is known to be wrong."""
    return Mistake(next((hint for hint, present in symptoms.items() if present), otherwise))


def close(a: ArrayLike, b: ArrayLike, tolerance: float = 1e-6) -> bool:
    """Whether a and b agree entry by entry."""
    return bool(np.allclose(a, b, rtol=tolerance, atol=tolerance))


def as_array(value: Any, shape: tuple[int, ...] | None, name: str = "the result") -> Array:
    """An answer's result as finite floats, of the shape asked for if there is one."""
    try:
        array = np.asarray(value, dtype=np.float64)
    except (TypeError, ValueError):
        raise Mistake(f"{name} is a {type(value).__name__}; it should be an array") from None
    require(shape in (None, array.shape), f"{name} has shape {array.shape}; it should be {shape}")
    require(np.isfinite(array).all(), f"{name} holds NaN or infinity: is there a division by 0?")
    return array


def as_arrays(values: Any, **shapes: tuple[int, ...]) -> list[Array]:
    """Several results, in the order and of the shapes named."""
    require(
        isinstance(values, tuple | list) and len(values) == len(shapes),
        f"it should return {len(shapes)} values: {', '.join(shapes)}",
    )
    return [as_array(v, shapes[name], name) for v, name in zip(values, shapes, strict=True)]
