"""Run a notebook's statements much as Jupyter would, but with nobody there, and past any error."""

import asyncio
import builtins
import getpass
import math
import random
from collections.abc import Iterable
from typing import Any

import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from fhlib.classroom.grading.statements import Statement

MOST_QUESTIONS = 5


class NobodyAnswers(BaseException):
    """Not an Exception, so that it ends a loop that asks again after any error."""


class Session:
    """A Python for one hand-in. It takes over this process's `input` and `__main__`."""

    def __init__(self, seed: int | None, seed_variable: str | None) -> None:
        self.seed, self.seed_variable = seed, seed_variable
        #: The error of each statement that has failed.
        self.errors: dict[Statement, str] = {}
        self.questions_left = math.inf
        self.shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
        for magic in ("matplotlib", "pip", "conda"):  # nobody looks, and nothing may be installed
            self.shell.register_magic_function(lambda line: None, magic_name=magic)
        builtins.input = getpass.getpass = self._press_enter

    def run(self, statements: Iterable[Statement]) -> dict[str, Any]:
        """The variables that these statements leave, starting from none."""
        self.shell.reset(new_session=False)
        variables, cell = self.shell.user_global_ns, None
        for statement in statements:
            if statement.cell != cell:
                self._seed(variables)
            cell, self.questions_left = statement.cell, MOST_QUESTIONS
            try:
                if isinstance(statement.code, SyntaxError):
                    raise statement.code
                if coroutine := eval(statement.code, variables):  # a top-level `await`
                    asyncio.run(coroutine)
            except BaseException as error:
                message = error.msg if isinstance(error, SyntaxError) else error
                self.errors[statement] = f"cell {cell}: {type(error).__name__}: {message}"
        self.questions_left = math.inf
        return variables

    def _seed(self, variables: dict[str, Any]) -> None:
        """Before each cell, as a master's `seed` asks of otter."""
        if self.seed_variable:
            variables[self.seed_variable] = self.seed
        elif self.seed is not None:
            np.random.seed(self.seed)  # noqa: NPY002
            random.seed(self.seed)

    def _press_enter(self, *prompt: Any, **options: Any) -> str:
        self.questions_left -= 1
        if self.questions_left < 0:
            raise NobodyAnswers("it keeps asking for input")
        return ""
