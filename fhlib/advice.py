"""Commands for messages, spelled so that they work whether or not this environment is active."""

import os
import shlex
import subprocess
import sys
from importlib.metadata import requires


def command(*arguments: str, module: str = "fhlib") -> str:
    """The line to type in a terminal for `fhlib ARGUMENTS`, or for another module's command."""
    words = [sys.executable, "-m", module, *arguments]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def install_advice(extra: str) -> str:
    """How to add one of fhlib's extras. It names the packages, so it works from any folder."""
    needs = (line.partition(";") for line in requires("fhlib") or ())
    packages = [package.strip() for package, _, condition in needs if extra in condition]
    return f"in a terminal, run: {command('install', *packages, module='pip')}"
