"""Coursework: self-checks for students, and the grading of what they hand in."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "exercises.hints": ["Mistake"],
        "exercises.selfcheck": ["check", "public_check", "verify"],
        "exercises.watching": ["own_work"],
    },
)
