"""Coursework: self-checks for students, and the commands that set and grade assignments."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "exercises.answers": ["Mistake", "own_work"],
        "exercises.selfcheck": ["check", "verify"],
    },
)
