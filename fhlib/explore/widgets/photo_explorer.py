"""Hallucinate a photo of your own."""

import functools
import io
import math
import os
from dataclasses import replace
from pathlib import Path

import ipywidgets as widgets
import numpy as np
from numpy.typing import NDArray

from fhlib.checks import Array, require_choice
from fhlib.datasets.faceset import FaceSet, in_pixels
from fhlib.datasets.load import load_faces
from fhlib.explore.widgets import inputs
from fhlib.explore.widgets.explorer import Explorer, Rows
from fhlib.explore.widgets.panels import Panel, Picture, Text
from fhlib.explore.widgets.upload import Upload
from fhlib.imaging.alignment import in_reading_order
from fhlib.imaging.detection import propose_landmarks
from fhlib.imaging.reading import read_pixels
from fhlib.methods.base import MissingExtraError
from fhlib.methods.registry import METHODS
from fhlib.portraits import DEFAULT_METHOD, Portrait, Studio

SAMPLE = "orl-sample"
VIEW = 250
PROMPTS = ("Click one eye, then the other, then the mouth.", "Now the other eye.", "Now the mouth.")


class PhotoExplorer(Explorer):
    """Upload or name a photo, click its eyes and mouth, and save the hallucinated face.

    `result` is that face, `portrait` holds its stages, and `landmarks` the three (x, y) points.
    It opens on an ORL photo unless given a `path`. Results are saved in the folder `out`.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        method: str = DEFAULT_METHOD,
        faces: FaceSet | None = None,
        out: str | os.PathLike[str] = "hallucinated",
    ) -> None:
        require_choice("method", method, tuple(METHODS))
        self.out = Path(out)
        self.portrait: Portrait | None = None
        self._note = ""
        orl = load_faces("orl")
        sample = orl.photos[0]
        # The sample's result is honest only if its subject is left out of the training set.
        others = replace(orl, photos=[p for p in orl.photos if p.subject != sample.subject])
        self._studio = functools.lru_cache(maxsize=2)(
            lambda name, is_sample: Studio(name, faces or (others if is_sample else orl))
        )
        if path is None:
            self._use(sample.read(), SAMPLE, sample.landmarks)
        else:
            self._use(read_pixels(path), os.fspath(path))
        names = {
            f"{name} (invents a view)" if kind.trains_on_pose_pairs else name: name
            for name, kind in METHODS.items()
        }
        # Not among the controls that redraw: the name is read on Enter or when the box is left.
        file = widgets.Text(placeholder="or a file's path, then Enter", continuous_update=False)
        file.layout.width = "280px"
        file.observe(lambda change: self.refresh(lambda: self._open(change.new)), "value")
        save = widgets.Button(description="Save the result", icon="download")
        save.on_click(lambda _: self.refresh(self._save))
        upload = Upload(lambda name, content: self.refresh(lambda: self._uploaded(name, content)))
        super().__init__({"method": inputs.choice("method", method, names)})
        self.controls = {"upload": upload, "file": file, **self.controls, "save": save}
        self.widget.children[0].children = list(self.controls.values())

    def draw(self) -> Rows:
        self.model = self.result = self.portrait = None
        note, self._note = self._note, ""
        stages: list[Panel] = []
        if not self._clicks:
            try:
                studio = self._studio(self.values["method"], self.name == SAMPLE)
                self.portrait = studio.hallucinate(self.photo, self.landmarks)
            except (ValueError, MissingExtraError) as error:
                note = f"No result: {error}."  # the photo must still show, to be clicked again
            else:
                self.model, self.result = self.portrait.model, self.portrait.result
                stages = _stages(self.portrait)
                note = note or f"This is {self.portrait.describe()}."
        status = Text(f"{PROMPTS[len(self._clicks)]}\n\n{note}", width=280)
        return [
            [self._view(self._whole, "your photo"), self._view(self._near, "closer"), status],
            stages,
        ]

    def still(self) -> bytes:
        """Only the sample is ever pictured, since a still is stored in the notebook."""
        rows = self.rows
        if self.name != SAMPLE:
            self.rows = [[Text("Your own photo is not stored in the notebook.")]]
        try:
            return super().still()
        finally:
            self.rows = rows

    def _use(self, photo: NDArray, name: str, known: Array | None = None) -> None:
        self.photo, self.name = photo, name
        self._whole = _Preview(photo, np.zeros(2), np.array(photo.shape[1::-1]))
        if known is None:
            self._place(self._whole.to_photo(propose_landmarks(self._whole.image)))
            self._note = "The circles are only a guess at them."
        else:
            self._place(in_pixels(known, photo.shape))

    def _place(self, landmarks: Array) -> None:
        self.landmarks = landmarks
        self._clicks: list[Array] = []
        centre, reach = landmarks.mean(axis=0), 1.5 * np.ptp(landmarks, axis=0).max() + 2
        self._near = _Preview(self.photo, centre - reach, centre + reach)

    def _view(self, preview: "_Preview", title: str) -> Picture:
        def mark(x: float, y: float) -> None:
            self._clicks.append(preview.to_photo(np.array([x, y])))
            if len(self._clicks) == len(PROMPTS):
                self._place(in_reading_order(np.array(self._clicks)))

        points = [tuple(preview.from_photo(point)) for point in self._clicks or self.landmarks]
        return Picture(preview.image, title, size=VIEW, points=points, on_click=mark)

    def _open(self, path: str) -> None:
        if path := path.strip().strip("\"'"):  # "Copy as path" adds quotes
            self._use(read_pixels(path), path)

    def _uploaded(self, name: str, content: bytes | None) -> None:
        if content is None:
            limit = self.controls["upload"].max_bytes // 10**6
            raise ValueError(f"{name} is over the upload limit of {limit} MB; crop it first")
        self._use(read_pixels(io.BytesIO(content), name), name)

    def _save(self) -> None:
        if self.portrait is None or self.result is None:
            raise ValueError("there is no result to save; click the eyes and the mouth first")
        try:
            self._note = f"Saved as {self.portrait.save(self.out / Path(self.name).name)}."
        except OSError as error:
            raise ValueError(f"cannot save in {self.out}: {error.strerror}") from None


class _Preview:
    """The part of a photo between two (x, y) corners; of a large one, every `step`-th pixel."""

    def __init__(self, photo: NDArray, first: Array, last: Array) -> None:
        size = np.array(photo.shape[1::-1])
        self.corner = first.astype(int).clip(0, size - 1)
        (left, top), (right, bottom) = self.corner, last.astype(int).clip(self.corner + 1, size)
        self.step = math.ceil(max(bottom - top, right - left) / (3 * VIEW))
        self.image = photo[top : bottom : self.step, left : right : self.step].copy()

    def to_photo(self, point: Array) -> Array:
        return self.corner + self.step * point

    def from_photo(self, point: Array) -> Array:
        return (point - self.corner) / self.step


def _stages(portrait: Portrait) -> list[Panel]:
    stages = {"input": portrait.lr, "bicubic": portrait.bicubic, "hallucinated": portrait.result}
    if portrait.original is not None:
        stages["the sharp original"] = portrait.original
    return [Picture(image, title, size=180) for title, image in stages.items()]
