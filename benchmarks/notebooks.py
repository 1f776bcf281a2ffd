"""How long each lesson takes from a new kernel, with kernels compiled and no cached results."""

import functools
import os
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from benchmarks.timing import print_table, seconds
from fhlib.storage import bundled, cache_folder


def row(path: Path, compiled: Path) -> tuple[str, str]:
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "compiled").symlink_to(compiled)
        client = NotebookClient(nbformat.read(path, 4), resources={"metadata": {"path": scratch}})
        run = functools.partial(client.execute, env={**os.environ, "FHLIB_CACHE": scratch})
        return path.stem, f"{seconds(run):.0f}"


def main() -> None:
    lessons, compiled = sorted(bundled("notebooks").glob("*.ipynb")), cache_folder("compiled")
    print_table(["notebook", "seconds"], (row(path, compiled) for path in lessons))


if __name__ == "__main__":
    main()
