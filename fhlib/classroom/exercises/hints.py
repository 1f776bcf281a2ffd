"""Say what is wrong with a result, and name a cause only if the result matches it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fhlib.checks import Array

Answer = Callable[..., Any]


class Mistake(AssertionError):
    """An answer is wrong. The message says how."""


class Symptom(Mistake):
    """A mistake whose cause is not known, so that the student needs an example."""


def require(condition: object, symptom: str, causes: dict[str, object] | None = None) -> None:
    """Unless the condition holds, give the first cause that is present, or else the symptom."""
    if not condition:
        raise diagnose(symptom, causes or {})


def diagnose(symptom: str, causes: dict[str, object]) -> Mistake:
    """The first cause that is present, for an answer that is known to be wrong."""
    return next((Mistake(cause) for cause, present in causes.items() if present), Symptom(symptom))


def close(a: ArrayLike, b: ArrayLike, tolerance: float = 1e-6) -> bool:
    """Whether a and b agree entry by entry."""
    return bool(np.allclose(a, b, rtol=tolerance, atol=tolerance))


def as_array(value: Any, shape: tuple[int, ...] | None, name: str = "the result") -> Array:
    """An answer's result as finite floats, of the shape asked for if there is one."""
    try:
        array = np.asarray(value, dtype=np.float64)
    except (TypeError, ValueError):
        raise Symptom(f"{name} is a {type(value).__name__}; it should be an array") from None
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
