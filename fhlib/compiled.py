"""Compile a numerical loop with Numba, once, and keep the machine code on disk."""

import contextlib
import functools
import os
import shutil
import sys
import time
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from fhlib.fingerprint import PACKAGE, source_digest
from fhlib.progress import StatusLine, notebook_shell
from fhlib.storage import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

#: Another installation may share the cache, so its code goes only after this long unused.
UNUSED_DAYS = 14


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Decorator: `numba.njit(**options)`, cached, and free to run in `fhlib.threads`."""
    options = {"cache": True, "nogil": True, "error_model": "numpy", **options}

    def compile_on_first_call(function: Function) -> Function:
        users_setting = vars(numba.config)["CACHE_DIR"]
        vars(numba.config)["CACHE_DIR"] = _folder()
        try:
            return cast(Function, numba.njit(**options)(function))
        finally:
            vars(numba.config)["CACHE_DIR"] = users_setting

    return compile_on_first_call


@functools.cache
def _folder() -> str:
    """One for each version of the kernels: Numba misses an edit to a file that is only called."""
    checked = "-checked" if vars(numba.config)["BOUNDSCHECK"] else ""  # it misses this too
    folder = cache_folder(f"compiled/{source_digest(PACKAGE / 'kernels')}{checked}")
    with contextlib.suppress(OSError):  # another process may be pruning too
        os.utime(folder)
        for other in folder.parent.iterdir():
            if time.time() - other.stat().st_mtime > UNUSED_DAYS * 86_400:
                shutil.rmtree(other)
    return str(folder)


class _CompileNotice(event.Listener):
    """Explains the pause. Numba raises this event only when its disk cache has no answer."""

    def __init__(self) -> None:
        self.depth = 0
        self.announced: set[str] = set()
        self.line = StatusLine()

    def on_start(self, compilation: event.Event) -> None:
        module = compilation.data["dispatcher"].py_func.__module__ or ""
        if self.depth == 0 and module.startswith("fhlib."):
            notice = f"Compiling {module}: some seconds, the first time only."
            if notebook_shell():
                self.line.write(notice)
            elif module not in self.announced:
                self.announced.add(module)
                print(notice, file=sys.stderr)
        self.depth += 1

    def on_end(self, compilation: event.Event) -> None:
        self.depth -= 1
        if self.depth == 0 and notebook_shell():
            self.line.write("")
            self.line = StatusLine()  # the next notice may belong to another cell


event.register("numba:compile", _CompileNotice())
