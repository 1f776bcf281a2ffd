"""Compile a numerical loop with Numba, once, and keep the machine code on disk."""

import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from fhlib.fingerprint import source_digest
from fhlib.storage import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Decorator: `numba.njit(**options)`, cached, and free to run in `fhlib.threads`."""

    def compile_on_first_call(function: Function) -> Function:
        # Numba's cache misses an edit to a function called from another file.
        # A folder named after all the source that this file imports does not.
        digest = source_digest(Path(inspect.getfile(function)))
        users_setting = vars(numba.config)["CACHE_DIR"]
        vars(numba.config)["CACHE_DIR"] = str(cache_folder(f"compiled/{digest}"))
        try:
            jit = numba.njit(cache=True, nogil=True, error_model="numpy", **options)
            return cast(Function, jit(function))
        finally:
            vars(numba.config)["CACHE_DIR"] = users_setting

    return compile_on_first_call


class _CompileNotice(event.Listener):
    """Explains the pause. Numba raises this event only when its disk cache has no answer."""

    def __init__(self) -> None:
        self.depth = 0
        self.announced: set[str] = set()

    def on_start(self, compilation: event.Event) -> None:
        module = compilation.data["dispatcher"].py_func.__module__ or ""
        if self.depth == 0 and module.startswith("fhlib.") and module not in self.announced:
            self.announced.add(module)
            print(f"Compiling {module}: some seconds, the first time only.", file=sys.stderr)
        self.depth += 1

    def on_end(self, compilation: event.Event) -> None:
        self.depth -= 1


event.register("numba:compile", _CompileNotice())
