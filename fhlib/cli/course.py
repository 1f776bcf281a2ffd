"""A student's copy of the course: make it, see what has a newer version, and fetch that."""

import hashlib
import itertools
import json
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from fhlib.storage import bundled, written_whole

#: In a copy: for each file, the digest of the version that was fetched last.
RECORD = Path(".fhlib", "copied.json")
#: The record that release 82ff15f would have left.
FIRST_RECORD = Path(__file__).with_name("first_release.json")


@dataclass
class Copy:
    """The course in `folder`. Files are named by their path within it, with forward slashes."""

    folder: Path

    def __post_init__(self) -> None:
        self._course = bundled("notebooks").resolve()
        if self.folder.is_relative_to(self._course):
            raise ValueError(f"{self.folder} is inside the installed course; choose another folder")
        paths = (path.relative_to(self._course) for path in sorted(self._course.rglob("*")))
        self._newest = {
            path.as_posix(): _digest(self._course / path)
            for path in paths
            if (self._course / path).is_file()
            and not any(part.startswith((".", "__", "instructor")) for part in path.parts)
        }
        try:
            self._fetched = dict(json.loads((self.folder / RECORD).read_bytes()))
        except (OSError, ValueError, TypeError):  # at worst, files seem changed and so are kept
            self._fetched = json.loads(FIRST_RECORD.read_bytes())

    def fill(self) -> list[str]:
        """Copy the files that the folder lacks, never the instructor's, and list them."""
        missing = [name for name in self._newest if not os.path.lexists(self.folder / name)]
        for name in missing:
            self._copy(name, self.folder / name)
        for name in set(self.outdated()) & set(self.pristine()):
            self._record(name)
        return missing

    def pristine(self) -> list[str]:
        """The files that are exactly the installed ones."""
        return [name for name, new in self._newest.items() if _digest(self.folder / name) == new]

    def outdated(self) -> list[str]:
        """The files of which the installed course has another version."""
        return [name for name, new in self._newest.items() if self._fetched.get(name) != new]

    def update(self, name: str) -> str:
        """Fetch one file's new version, lose nothing of the student's, and say what was done."""
        path = self.folder / name
        if _digest(path) == self._fetched.get(name, ""):
            self._copy(name, path)
            return "updated; you had not changed it"
        if name.startswith("assignments/"):  # the file to hand in must remain the student's
            beside = _free_name(path, "new")
            self._copy(name, beside)
            return f"your work stays here; the new version is {beside.name}"
        kept = path.rename(_free_name(path, "yours"))
        self._copy(name, path)
        return f"updated; yours is now {kept.name}"

    def _copy(self, name: str, target: Path) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        with written_whole(target) as scratch:
            shutil.copyfile(self._course / name, scratch)
        self._record(name)

    def _record(self, name: str) -> None:
        self._fetched[name] = self._newest[name]
        (self.folder / RECORD).parent.mkdir(exist_ok=True)
        with written_whole(self.folder / RECORD) as scratch:
            scratch.write_text(json.dumps(self._fetched, indent=2), encoding="utf-8")


def _digest(path: Path) -> str | None:
    """Git may have given a checkout either kind of line ending."""
    if not path.is_file():
        return None
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()


def _free_name(path: Path, word: str) -> Path:
    """NAME-WORD.ipynb, or else NAME-WORD-2.ipynb and so on."""
    endings = (f"-{number}" if number > 1 else "" for number in itertools.count(1))
    paths = (path.with_stem(f"{path.stem}-{word}{ending}") for ending in endings)
    return next(path for path in paths if not os.path.lexists(path))
