"""Hallucinate a photo of your own."""

import functools
import io
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import ipywidgets as widgets
import numpy as np
from numpy.typing import NDArray

from fhlib.checks import Array, require_choice
from fhlib.datasets.faceset import FaceSet, in_pixels
from fhlib.datasets.load import load_faces
from fhlib.explore.widgets import inputs
from fhlib.explore.widgets.explorer import Explorer, Rows
from fhlib.explore.widgets.panels import Panel, Picture, Text
from fhlib.explore.widgets.photo_views import SIZE, PhotoView
from fhlib.explore.widgets.upload import PathBox, Upload
from fhlib.imaging.alignment import CORNERS, crop_axes, crop_height, face_from_clicks
from fhlib.imaging.finding import search
from fhlib.imaging.reading import read_pixels
from fhlib.methods.base import MissingExtraError
from fhlib.methods.registry import METHODS
from fhlib.portraits import DEFAULT_METHOD, Portrait, Studio

PROMPTS = ("In the closer view, click one eye.", "Now the other eye.", "Now the mouth.")
ALL_MARKED = (
    "Click a boxed face to choose it, or any other face to zoom in and mark it. "
    "In the closer view, drag a point to correct it."
)


@dataclass(frozen=True, eq=False)
class _Step:
    """All that Undo brings back."""

    photo: NDArray
    name: str
    found: Array
    #: Those of the result, which stays until `points` make another face.
    landmarks: Array | None = None
    points: tuple[Array, ...] = ()
    #: The closer view's centre, if there is one, and its side.
    centre: Array | None = None
    side: float = 0

    def on_face(self, face: Array) -> "_Step":
        centre, side = crop_axes(face)[0], 1.5 * crop_height(face)
        return replace(self, landmarks=face, points=tuple(face), centre=centre, side=side)


class PhotoExplorer(Explorer):
    """Upload or name a photo, choose a found face or mark one, and save it hallucinated.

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
        names = {DEFAULT_METHOD: DEFAULT_METHOD} | {
            name
            + " (invents a view)" * kind.trains_on_pose_pairs
            + inputs.CAUTIONS.get(name, ""): name
            for name, kind in METHODS.items()
        }
        require_choice("method", method, tuple(names.values()))
        self.out = Path(out)
        self.portrait: Portrait | None = None
        self._note = ""
        self._made_from: tuple[object, str] = None, ""
        self._studio = functools.lru_cache(maxsize=2)(lambda name: Studio(name, faces))
        sample = load_faces("orl").photos[0]
        self._sample = sample.read()
        self._steps: list[_Step] = []
        if path is None:
            face = in_pixels(np.asarray(sample.landmarks), self._sample.shape)
            self._steps.append(_Step(self._sample, "orl-sample", face[None]).on_face(face))
        else:
            self._use(read_pixels(path), os.fspath(path))

        def button(description: str, icon: str, action: Callable[[], None]) -> widgets.Button:
            control = widgets.Button(description=description, icon=icon, layout={"width": "auto"})
            control.on_click(lambda _: self.refresh(action))
            return control

        controls = {
            "upload": Upload(lambda *file: self.refresh(lambda: self._uploaded(*file))),
            "method": inputs.choice("method", method, names),
            "save": button("Save the result", "download", self._save),
            "zoom in": button("Zoom in", "search-plus", lambda: self._zoom(0.5)),
            "zoom out": button("Zoom out", "search-minus", lambda: self._zoom(2)),
            "undo": button("Undo", "undo", self._undo),
            "sideways": widgets.Checkbox(description="sideways or upside down", indent=False),
        }
        super().__init__(controls)
        # Not among the controls that redraw when they change: it redraws as it opens a file.
        file = PathBox(lambda path: self.refresh(lambda: self._open(path)))
        self.controls = {"upload": controls["upload"], "file": file} | controls
        self.widget.add_class("fh-photo").children[0].children = list(self.controls.values())

    @property
    def photo(self) -> NDArray:
        """The open photo's pixels."""
        return self._now.photo

    @property
    def name(self) -> str:
        """The open photo's path, or the name that it was uploaded with."""
        return self._now.name

    @property
    def landmarks(self) -> Array | None:
        """The (x, y) pixels of the result's eyes and mouth."""
        return self._now.landmarks

    @property
    def _now(self) -> _Step:
        return self._steps[-1]

    def draw(self) -> Rows:
        note, self._note = self._note, ""
        advice = self._follow_points()
        try:
            self._restore()
        except (ValueError, MissingExtraError) as error:
            note = f"No result: {error}."  # the photo must still show, to be marked again
        if self.portrait is not None and not note:
            is_current = advice == ALL_MARKED
            note = (
                f"This is {self.portrait.describe()}." if is_current else "Below: the last result."
            )
        status = Text(f"{advice}\n\n{note}", width=240)
        return [[*self._views(), status], _stages(self.portrait)]

    def refresh(self, change: Callable[[], object] = lambda: None) -> None:
        """As in any explorer, but a mistake, such as a wrong file, leaves the result as it was."""
        super().refresh(change)
        self.model = self.portrait and self.portrait.model
        self.result = self.portrait and self.portrait.result

    def still(self) -> bytes:
        """Only the sample is ever pictured, since a still is stored in the notebook."""
        rows = self.rows
        if self.photo is not self._sample:
            self.rows = [[Text("Your own photo is not stored in the notebook.")]]
        try:
            return super().still()
        finally:
            self.rows = rows

    def _follow_points(self) -> str:
        """Make the points the landmarks if they form a face, and say what can be done next."""
        now = self._now
        if now.centre is None:
            return "No face was found. If there is one, click it to zoom in and mark it."
        if len(now.points) < len(PROMPTS):
            return PROMPTS[len(now.points)]
        try:
            face = face_from_clicks(np.array(now.points), upright=not self.values["sideways"])
        except ValueError as error:
            return f"These points make no face: {error}. Drag one, undo, or click three anew."
        if now.landmarks is None or not np.array_equal(face, now.landmarks):
            self._steps[-1] = replace(now, landmarks=face)
        return ALL_MARKED

    def _restore(self) -> None:
        landmarks, method = self.landmarks, self.values["method"]
        if self.portrait and self._made_from[0] is landmarks and self._made_from[1] == method:
            return
        self.portrait, self._made_from = None, (landmarks, method)
        if landmarks is not None:
            self.portrait = self._studio(method).hallucinate(self.photo, landmarks)

    def _views(self) -> list[Panel]:
        now, (height, width) = self._now, self.photo.shape[:2]
        count = f"{len(now.found)} face{'s' * (len(now.found) != 1)} found"
        whole = PhotoView(
            now.photo,
            np.zeros(2),
            max(height, width),
            "your photo",
            f"{now.name}\n{width}x{height}, {count}",
            outlines=[centre + CORNERS @ sides for centre, sides in self._boxes()],
            on_click=self._choose,
        )
        if now.centre is None:
            return [whole]
        closer = PhotoView(
            now.photo,
            now.centre,
            now.side,
            "closer",
            points=now.points,
            on_click=self._mark,
            on_drag=self._move,
        )
        return [whole, closer]

    def _boxes(self) -> list[tuple[Array, Array]]:
        """The found faces' crops, each grown if need be to a size that one can see and click."""
        least = 10 * max(self.photo.shape[:2]) / SIZE
        crops = map(crop_axes, self._now.found)
        return [(centre, sides * max(least / np.hypot(*sides[0]), 1)) for centre, sides in crops]

    def _choose(self, place: Array) -> None:
        distances = [abs((place - at) @ np.linalg.inv(sides)).max() for at, sides in self._boxes()]
        if min(distances, default=np.inf) <= 0.5:
            self._steps.append(self._now.on_face(self._now.found[np.argmin(distances)]))
        else:
            side = max(max(self.photo.shape[:2]) / 24, 96)
            self._steps.append(replace(self._now, points=(), centre=place, side=side))

    def _mark(self, place: Array) -> None:
        earlier = self._now.points if len(self._now.points) < len(PROMPTS) else ()
        self._steps.append(replace(self._now, points=(*earlier, place)))

    def _move(self, number: int, place: Array) -> None:
        points = (place if n == number else point for n, point in enumerate(self._now.points))
        self._steps.append(replace(self._now, points=tuple(points)))

    def _zoom(self, factor: float) -> None:
        if self._now.centre is None:
            raise ValueError("click the photo where you want to look closer")
        longest = max(self.photo.shape[:2])
        side = np.clip(factor * min(self._now.side, longest), 12, max(longest, 12))
        centre = np.mean(self._now.points or [self._now.centre], axis=0)
        self._steps[-1] = replace(self._now, centre=centre, side=side)

    def _undo(self) -> None:
        if len(self._steps) == 1:
            raise ValueError("there is nothing to undo")
        self._steps.pop()

    def _receive(self, canvas: Any, event: dict[str, Any], buffers: object) -> None:
        if event["kind"] == "drag":
            view: Any = self.rows[event["row"]][event["column"]]
            self.refresh(lambda: view.on_drag(event["number"], event["x"], event["y"]))
        else:
            super()._receive(canvas, event, buffers)

    def _use(self, photo: NDArray, name: str) -> None:
        opened = _Step(photo, name, search(photo))
        # Undo reaches the photo before, and no further: photos are large.
        self._steps[:-1] = []
        self._steps.append(opened.on_face(opened.found[0]) if len(opened.found) else opened)

    def _open(self, path: str) -> None:
        if path := path.strip().strip("\"'"):  # "Copy as path" adds quotes
            self._use(read_pixels(path), path)

    def _uploaded(self, name: str, content: bytes | None) -> None:
        if content is None:
            limit = self.controls["upload"].max_bytes // 10**6
            raise ValueError(f"{name} is over the upload limit of {limit} MB; crop it first")
        self._use(read_pixels(io.BytesIO(content), name), name)

    def _save(self) -> None:
        if self.portrait is None:
            raise ValueError("there is no result to save; mark a face, or undo")
        try:
            self._note = f"Saved as {self.portrait.save(self.out / Path(self.name).name)}."
        except OSError as error:
            raise ValueError(f"cannot save in {self.out}: {error.strerror}") from None


def _stages(portrait: Portrait | None) -> list[Panel]:
    if portrait is None:
        return []
    stages = {"input": portrait.lr, "bicubic": portrait.bicubic, "hallucinated": portrait.result}
    if portrait.original is not None:
        stages["the sharp original"] = portrait.original
    return [Picture(image, title, size=160) for title, image in stages.items()]
