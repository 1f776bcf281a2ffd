"""Coursework: self-checks for students, and the commands that set and grade assignments."""

from fhlib.classroom.answers import Mistake, own_work
from fhlib.classroom.selfcheck import check, verify

__all__ = ["Mistake", "check", "own_work", "verify"]
