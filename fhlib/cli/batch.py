"""The work of `fhlib hallucinate`: every face of every photo, whatever happens to the others."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from fhlib.checks import Array
from fhlib.cli.sheet import Sheet
from fhlib.datasets.faceset import in_pixels
from fhlib.datasets.files import list_files
from fhlib.datasets.landmarks import Mark, as_table, match_faces, read_landmarks
from fhlib.datasets.load import load_training_faces
from fhlib.imaging.finding import search
from fhlib.imaging.reading import read_pixels
from fhlib.imaging.saving import is_own_result, save_as_new
from fhlib.methods.base import MissingExtraError
from fhlib.portraits import DEFAULT_METHOD, Studio

TABLE_NAME = "found-landmarks.csv"


class Batch:
    """One run of the command. A mistake that would spoil every photo is raised at once."""

    def __init__(self, args: argparse.Namespace) -> None:
        self.out, self.table, self.is_aligned = args.out, args.landmarks, args.aligned
        self.outputs = _outputs(args.inputs, self.out, self.table)
        self.given = match_faces(read_landmarks(self.table), self.outputs) if self.table else {}
        self.studio = Studio(args.method or DEFAULT_METHOD, load_training_faces(args.faces))
        self.sheet = Sheet() if args.sheet else None
        self.found: dict[Path, list[Mark]] = {}
        self.has_failed = False

    def run(self) -> int:
        """Do every photo, and return the exit status."""
        self.out.mkdir(parents=True, exist_ok=True)
        try:
            for path in self.outputs:
                with self._going_on(path):
                    self._do(path)
        finally:  # what was done before Ctrl-C is kept too
            self._save_sheet()
            if self.found:
                table = save_as_new(self.out / TABLE_NAME, as_table(self.found))
                print(f"{table}: the eyes and mouths; correct it and pass it as --landmarks")
        return int(self.has_failed)

    def _do(self, path: Path) -> None:
        photo, output = read_pixels(path), self.outputs[path]
        for number, points in self._faces(path, photo).items():
            name = f"{path}, face {number}" if number is not None else path
            with self._going_on(name):
                portrait = self.studio.hallucinate(photo, points)
                stem = f"{output.stem}-face{number}" if number is not None else output.stem
                saved = portrait.save(output.with_name(f"{stem}.png"))
                print(f"{name} -> {saved}: {portrait.describe()}", flush=True)
                if self.sheet is not None:
                    self.sheet.add(str(saved.relative_to(self.out)), photo, points, portrait)
                    if self.sheet.is_full:
                        self._save_sheet()

    def _faces(self, path: Path, photo: NDArray) -> dict[int | None, Array | None]:
        """The photo's landmarks, by the number of the face. An only face has no number."""
        if self.is_aligned:
            return {None: None}
        if self.table:
            marks = self.given.get(path, [])
            lack = f"no row of {self.table} gives its landmarks"
        else:
            # Rounded as in the table, so that passing that back gives the very same results.
            faces = np.round(search(photo), 2)
            marks = self.found[path] = [
                Mark(str(path), points, None, face=number if len(faces) > 1 else None)
                for number, points in enumerate(faces, 1)
            ]
            lack = "no face found; if it has one, fill in its row of the table of landmarks"
        if not marks:
            raise ValueError(lack)
        return {mark.face: in_pixels(mark.points, photo.shape) for mark in marks}

    def _save_sheet(self) -> None:
        if self.sheet is not None and self.sheet.cells:
            page, self.sheet = self.sheet, Sheet()
            print(f"{save_as_new(self.out / 'before-and-after.png', page.png())}: the faces")

    @contextmanager
    def _going_on(self, name: Path | str) -> Iterator[None]:
        try:
            yield
        except MissingExtraError:
            raise  # no photo's fault, and every one would fail
        except Exception as error:
            self.has_failed, cause = True, str(error)
            if isinstance(error, MemoryError):
                cause = "there is not enough memory for it; crop it around the faces"
            elif not isinstance(error, ValueError | OSError):
                cause = f"{type(error).__name__}: {error}"
            is_named = cause.startswith(f"cannot read {name}:")
            print(f"fhlib: {cause if is_named else f'{name}: {cause}'}", file=sys.stderr)


def _outputs(inputs: list[Path], out: Path, table: Path | None) -> dict[Path, Path]:
    """Each photo, and the name of its result. A folder's layout is kept."""
    outputs: dict[Path, Path] = {}
    for given in inputs:
        is_folder = False
        with suppress(OSError):  # reading it will say what is wrong
            is_folder = given.is_dir()
        if not is_folder:
            outputs[given] = out / given.name
            continue
        files, skipped = list_files(given)
        holds_out = out.resolve().is_relative_to(given.resolve())
        for path in files:
            is_in_out = holds_out and path.resolve().is_relative_to(out.resolve())
            if table is not None and path.resolve() == table.resolve():
                continue
            if path.suffix.lower() == ".csv":
                skipped.append(f"{path}: a table, which is used only if passed as --landmarks")
            elif is_in_out and (not out.samefile(given) or is_own_result(path)):
                skipped.append(f"{path}: an earlier result")
            else:
                outputs[path] = out / path.relative_to(given)
        for line in skipped:
            print(f"fhlib: skipped {line}", file=sys.stderr)
    if not outputs:
        raise ValueError(f"no photos in {', '.join(map(str, inputs))}")
    # A photo that is named twice is done once: its rows could not be told apart.
    once = {path.absolute(): path for path in outputs}
    return {path: outputs[path] for path in once.values()}
