"""From a photo of your own to a hallucinated portrait: align, choose a size, restore the colour."""

import io
import itertools
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, PngImagePlugin
from sklearn.base import clone

from fhlib.checks import Array, require_choice
from fhlib.datasets.faceset import FaceSet
from fhlib.datasets.load import load_faces
from fhlib.experiments.protocols import frontal_pairs, pose_pairs
from fhlib.imaging.alignment import align, check_landmarks, crop_height, resize, snap_to_pixels
from fhlib.imaging.degradation import Degradation
from fhlib.imaging.reading import LUMINANCE, to_grey
from fhlib.methods.base import Hallucinator
from fhlib.methods.registry import METHODS
from fhlib.storage import written_whole

DEFAULT_METHOD = "detail-regression"
HR_HEIGHT = 80
# Heights of the aligned crop, in the photo's own pixels. A larger face is sharp already.
SMALLEST_FACE, LARGEST_TINY_FACE = 8, 48
MODELS_KEPT = 3
MOVED = 0.01  # a result that degrades to within this of its input has kept its pose


@dataclass(frozen=True, eq=False)
class Portrait:
    """The faces made from one photo, in colour if it is."""

    lr: Array
    bicubic: Array
    result: Array
    #: The aligned sharp face, if the photo had one and `lr` was made from it.
    original: Array | None
    model: Hallucinator

    def describe(self) -> str:
        """What was done, in a line."""
        lr, hr = (f"{face.shape[1]}x{face.shape[0]}" for face in (self.lr, self.result))
        if self.original is None:
            return f"a tiny face of {lr} pixels, enlarged to {hr}"
        return f"a sharp face, reduced to {lr} pixels and enlarged again to {hr}"

    def png(self) -> bytes:
        """The result as a PNG file that says what it is."""
        text, file = PngImagePlugin.PngInfo(), io.BytesIO()
        text.add_text("Comment", "Hallucinated by fhlib: a guess, not evidence of identity.")
        Image.fromarray(np.rint(255 * self.result).astype(np.uint8)).save(file, "PNG", pnginfo=text)
        return file.getvalue()

    def save(self, path: str | Path) -> Path:
        """Write the result to `path` as PNG, or to a numbered name if another file is there."""
        path, png = Path(path).expanduser().with_suffix(".png"), self.png()
        path.parent.mkdir(parents=True, exist_ok=True)
        numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
        free = next(
            name
            for name in itertools.chain([path], numbered)
            if not name.exists() or (name.is_file() and name.read_bytes() == png)
        )
        if not free.exists():
            with written_whole(free) as scratch:
                scratch.write_bytes(png)
        return free


class Studio:
    """Hallucinates photos with one method and one face set, trained at the size each face needs."""

    def __init__(
        self, method: str | Hallucinator = DEFAULT_METHOD, faces: FaceSet | None = None
    ) -> None:
        if isinstance(method, str):
            require_choice("method", method, tuple(METHODS))
            method = METHODS[method]()
        self.method = method
        self.faces = load_faces("orl") if faces is None else faces
        self._models: dict[tuple[tuple[int, ...], int], Hallucinator] = {}

    def hallucinate(self, photo: NDArray, landmarks: ArrayLike | None) -> Portrait:
        """A tiny face is enlarged from its own pixels; a sharp one is first reduced to 20 high.

        `landmarks` are the (x, y) pixels of the left eye, right eye and mouth.
        None declares that the photo is already cropped as the training faces are.
        """
        height, width = self._face_size(photo, landmarks)
        is_tiny = height <= LARGEST_TINY_FACE
        scale = max(round(HR_HEIGHT / height), 2) if is_tiny else 4
        degradation = Degradation.box(scale)
        shape = height, width
        if not is_tiny:
            shape = HR_HEIGHT, scale * round(HR_HEIGHT * width / height / scale)
        elif landmarks is not None:
            landmarks = snap_to_pixels(np.asarray(landmarks, dtype=float))
        crop = resize(photo, shape) if landmarks is None else align(photo, landmarks, shape)
        lr = crop if is_tiny else _by_channel(degradation.apply, crop)
        bicubic = _by_channel(degradation.enlarge, lr)
        model = self._model(lr.shape[:2], degradation)
        result = model.predict(to_grey(lr))
        if lr.ndim == 3:
            has_moved = np.abs(degradation.apply(result) - to_grey(lr)).mean() > MOVED
            result = _coloured(result, bicubic, is_turned=model.trains_on_pose_pairs and has_moved)
        return Portrait(lr, bicubic.clip(0, 1), result, None if is_tiny else crop, model)

    def _face_size(self, photo: NDArray, landmarks: ArrayLike | None) -> tuple[int, int]:
        if landmarks is None:
            height, width = photo.shape[:2]
            if not 0.5 <= width / height <= 1.25:
                raise ValueError(f"{width}x{height} is not the shape of a face; give landmarks")
        elif self.faces.has_landmarks:
            height = width = round(crop_height(check_landmarks(landmarks, photo.shape[:2])))
        else:
            raise ValueError(
                f"{self.faces.name} has no landmarks, so a photo cannot be aligned to it; "
                "crop yours as its faces are and declare them aligned, or train on another set"
            )
        if min(height, width) < SMALLEST_FACE:
            raise ValueError(
                f"the face spans {min(height, width)} pixels; it needs {SMALLEST_FACE} or more"
            )
        return height, width

    def _model(self, lr_shape: tuple[int, ...], degradation: Degradation) -> Hallucinator:
        key = lr_shape, degradation.scale
        if key not in self._models:
            shape = lr_shape[0] * degradation.scale, lr_shape[1] * degradation.scale
            turns = self.method.trains_on_pose_pairs
            if turns and not self.faces.yaw.any():
                raise ValueError(f"{self.faces.name} has no turned photos; train on another set")
            pairs = (pose_pairs if turns else frontal_pairs)(self.faces, shape, degradation)
            if len(self._models) == MODELS_KEPT:
                del self._models[next(iter(self._models))]
            self._models[key] = clone(self.method).fit(pairs.lr, pairs.hr, degradation=degradation)
        return self._models[key]


def _by_channel(operation: Callable[[Array], Array], image: Array) -> Array:
    if image.ndim == 2:
        return operation(image)
    return np.moveaxis(operation(np.moveaxis(image, -1, 0)), 0, -1)


def _coloured(luminance: Array, bicubic: Array, *, is_turned: bool) -> Array:
    """The hallucinated luminance with the interpolated chroma, which the eye resolves poorly."""
    chroma = bicubic - (bicubic @ LUMINANCE)[..., None]
    if is_turned:
        # The input's colours lie where the turned head was, so only its skin tone carries over.
        height, width = luminance.shape
        middle = np.s_[height // 3 : -height // 3, width // 3 : -width // 3]
        brightness = max(float((bicubic[middle] @ LUMINANCE).mean()), 1e-3)
        chroma = chroma[middle].mean(axis=(0, 1)) * luminance[..., None] / brightness
    return (luminance[..., None] + chroma).clip(0, 1)
