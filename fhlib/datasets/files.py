"""List the files in a folder as people have it: nested, and littered by their systems."""

import os
from pathlib import Path

LITTER = {"__macosx", "thumbs.db", "desktop.ini", "$recycle.bin", "system volume information"}
LITTER |= {"@eadir", "#recycle", "#snapshot", "@recycle", "@__thumb"}  # from network drives


def list_files(folder: Path) -> tuple[list[Path], list[str]]:
    """The files at any depth, in order of name, and a line for each that was left out."""
    files, skipped, visited, root = [], [], set(), folder.resolve()

    def report(error: OSError) -> None:
        skipped.append(f"{error.filename}: {error.strerror}")

    for parent, subfolders, names in os.walk(folder, onerror=report, followlinks=True):
        subfolders.sort()
        real, place = Path(parent).resolve(), Path(parent).relative_to(folder)
        # A link must not stand in for a folder that is here too, whichever is met first.
        if real in visited or (real.is_relative_to(root) and real != root / place):
            skipped.append(f"{place}: a link to a folder that is read anyway")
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
