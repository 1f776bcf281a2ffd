"""Where fhlib's files live, and how to write one without ever leaving half of it."""

import atexit
import functools
import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs


def bundled(name: str) -> Path:
    """The folder `data` or `notebooks`: inside an installed wheel, or at the top of a checkout."""
    package = Path(__file__).parent
    in_wheel = package / "_bundled"
    return (in_wheel if in_wheel.is_dir() else package.parent) / name


def cache_folder(name: str) -> Path:
    """A writable folder under FHLIB_CACHE or the user's cache; a temporary one if neither is."""
    root = os.environ.get("FHLIB_CACHE") or platformdirs.user_cache_dir("fhlib")
    folder = Path(root).expanduser() / name
    if not is_writable(folder):
        folder = _cache_for_this_process() / name
        folder.mkdir(parents=True, exist_ok=True)
    return folder


def is_writable(folder: Path) -> bool:
    """Whether files can be made in `folder`, which is created if need be."""
    # Not tempfile: denied by a Windows access list, it tries some 2^31 other names.
    probe = folder / f".probe-{uuid.uuid4().hex}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        probe.touch(exist_ok=False)
        probe.unlink()
    except OSError:
        return False
    return True


@functools.cache
def _cache_for_this_process() -> Path:
    folder = Path(tempfile.mkdtemp(prefix="fhlib-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Yield a scratch path to write to. It becomes `path` only if the block finishes."""
    scratch = path.with_name(f".partial-{uuid.uuid4().hex}{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
