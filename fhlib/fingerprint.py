"""Digests of fhlib's source, so that no cache outlives an edit."""

import hashlib
from pathlib import Path

PACKAGE = Path(__file__).parent


def source_digest(folder: Path = PACKAGE) -> str:
    """A digest of the Python files under `folder`, as they are on disk now."""
    sources = (path.read_bytes() for path in sorted(folder.rglob("*.py")) if path.is_file())
    return hashlib.sha256(b"\0".join(sources)).hexdigest()[:16]


#: The source when fhlib was imported. If the disk has changed since, memory may hold either.
AS_IMPORTED = source_digest()
