"""`python -m fhlib`, for when the `fhlib` command is not on the PATH."""

from fhlib.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
