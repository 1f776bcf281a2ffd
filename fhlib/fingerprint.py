"""A digest of the source that a module depends on, so that caches notice an edit."""

import functools
import hashlib
import re
from pathlib import Path

PROJECT = Path(__file__).parent.parent
FHLIB_IMPORT = re.compile(rb"^\s*(?:from|import) (fhlib[\w.]*)(?: import (\([^)]*\)|.*))?", re.M)


@functools.cache
def source_digest(file: Path) -> str:
    """Digest of a file and of every fhlib file that it imports, directly or not.

    It is kept for the life of the process, as the imported code is.
    """
    sources: dict[Path, bytes] = {}
    waiting = [file]
    while waiting:
        path = waiting.pop()
        if path not in sources and path.is_file():
            sources[path] = path.read_bytes()
            waiting += _files_imported_by(sources[path])
    return hashlib.sha256(b"\0".join(sorted(sources.values()))).hexdigest()[:16]


def _files_imported_by(source: bytes) -> list[Path]:
    """Candidates only: in `from package import name`, the name may or may not be a file."""
    files = []
    for module, names in FHLIB_IMPORT.findall(source):
        path = PROJECT.joinpath(*module.decode().split("."))
        files.append(path.with_suffix(".py"))
        if path.is_dir():
            files += [path / f"{name}.py" for name in re.findall(r"\w+", names.decode())]
    return files
