"""The `fhlib` command."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib.metadata import version

from fhlib.cli import classroom, hallucinate, lab


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command. A user's mistake ends in one line, not a traceback."""
    parser = argparse.ArgumentParser(prog="fhlib", description="Learn and use face hallucination.")
    parser.add_argument("--version", action="version", version=f"fhlib {version('fhlib')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (lab, hallucinate, classroom):
        module.add_commands(commands)
    args = parser.parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console may lack a name's accents
    try:
        return args.run(args)
    except (ValueError, OSError, ImportError) as error:
        print(f"fhlib: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
