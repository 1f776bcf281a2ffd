"""List the files in a folder as people have it: nested, and littered by their systems."""

import os
from pathlib import Path

LITTER = ("__macosx", "thumbs.db", "desktop.ini")


def list_files(folder: Path) -> tuple[list[Path], list[str]]:
    """The files at any depth, in order of name, and a line for each that was left out."""
    files, skipped, visited = [], [], set()

    def report(error: OSError) -> None:
        skipped.append(f"{error.filename}: {error.strerror}")

    for parent, subfolders, names in os.walk(folder, onerror=report, followlinks=True):
        subfolders.sort()
        if (real := Path(parent).resolve()) in visited:
            skipped.append(f"{Path(parent).relative_to(folder)}: a link to a folder already read")
            subfolders.clear()
            continue
        visited.add(real)
        for path in (Path(parent, name) for name in sorted(names)):
            relative = path.relative_to(folder)
            if any(part.startswith(".") or part.lower() in LITTER for part in relative.parts):
                skipped.append(f"{relative}: a hidden or system file")
            elif path.is_file():
                files.append(path)
            else:
                skipped.append(f"{relative}: a broken link or a special file")
    return files, skipped
