"""Which results may be reused, and under what key.

Only fhlib's own code is known well enough. A user's may read a file, a global or a random number,
so it runs afresh, unless the user names the run and so vouches that nothing has changed.
"""

import hashlib
import sys
import zipfile
from collections.abc import Iterator
from functools import cache, partial
from importlib import metadata
from types import FunctionType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fhlib import fingerprint
from fhlib.storage import cache_folder, written_whole

#: True reuses the results of fhlib's own methods, a name also those of yours, and False none.
Cache = bool | str
#: Columns of a table.
Result = dict[str, NDArray]

LIBRARIES = ("numpy", "scipy", "numba", "scikit-learn", "scikit-image", "torch")
PLAIN = (type(None), bool, int, float, str)


def code_version() -> str | None:
    """What fhlib's results depend on besides their inputs. None once its source has been edited."""
    if fingerprint.source_digest() != fingerprint.AS_IMPORTED:
        return None
    return repr([fingerprint.AS_IMPORTED, *map(_version, LIBRARIES)])


class Description:
    """The data and parameters in a job, as `text`, and what else the job holds."""

    def __init__(self, job: object, array_digests: dict[int, tuple[NDArray, str]]) -> None:
        self.holds_users_code = self.reads_files = False
        self._digests = array_digests  # jobs share their faces, and hashing those takes time
        self.text = repr(list(self._parts(job)))

    def _parts(self, value: Any) -> Iterator[object]:
        kind = type(value)
        if kind in PLAIN or isinstance(value, np.generic):
            yield value
        elif kind is np.ndarray and not value.dtype.hasobject:
            if id(value) not in self._digests:
                self._digests[id(value)] = value, hashlib.sha256(value.tobytes()).hexdigest()
            yield value.dtype.str, value.shape, self._digests[id(value)][1]
        elif kind in (list, tuple):
            yield [part for item in value for part in self._parts(item)]
        elif kind is dict:
            yield from self._parts(list(value.items()))
        elif kind is partial:
            yield from self._parts((value.func, value.args, value.keywords))
        else:
            code = value if kind is FunctionType else kind
            is_ours = _is_ours(code)
            self.holds_users_code |= not is_ours
            self.reads_files |= getattr(value, "reads_files", False) is True
            yield code.__module__, code.__qualname__
            if is_ours:
                yield from self._parts(vars(value))
            elif hasattr(kind, "get_params"):
                yield from self._parts(value.get_params(deep=False))


def key_of(*parts: object) -> str:
    """A file name for a result."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def read(key: str) -> Result | None:
    """The stored result, or None if it is missing or damaged."""
    try:
        with (cache_folder("results") / f"{key}.npz").open("rb") as file, np.load(file) as columns:
            return dict(columns)
    except (OSError, ValueError, EOFError, zipfile.BadZipFile):
        return None


def write(key: str, result: Result) -> None:
    """Store a result, whole or not at all."""
    with written_whole(cache_folder("results") / f"{key}.npz") as scratch:
        np.savez(scratch, **result)  # type: ignore[arg-type]


def _is_ours(code: type | FunctionType) -> bool:
    """Whether fhlib defines it under this name, and nobody has patched a method into it."""
    module = str(code.__module__)
    if not module.startswith("fhlib."):
        return False
    owners = [kind for kind in getattr(code, "__mro__", ()) if kind.__module__.startswith("fhlib.")]
    members = [member for owner in owners for member in vars(owner).values()]
    homes = {str(m.__module__).split(".")[0] for m in members if isinstance(m, FunctionType)}
    is_listed = getattr(sys.modules.get(module), code.__qualname__, None) is code
    return is_listed and homes <= {"fhlib", "sklearn", "dataclasses"}


@cache
def _version(library: str) -> str:
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        return ""
