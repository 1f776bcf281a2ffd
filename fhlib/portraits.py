"""From a photo of your own to a hallucinated portrait: align, choose a size, restore the colour."""

import functools
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image
from scipy import ndimage
from sklearn.base import clone

from fhlib.checks import Array, require_choice
from fhlib.datasets.faceset import FaceSet, Photo, in_pixels
from fhlib.datasets.load import load_faces
from fhlib.experiments.protocols import frontal_pairs, pose_pairs
from fhlib.imaging.alignment import (
    align,
    check_landmarks,
    check_photo,
    crop_height,
    resize,
    snap_to_pixels,
)
from fhlib.imaging.degradation import Degradation
from fhlib.imaging.reading import LUMINANCE, read_pixels, to_grey
from fhlib.imaging.saving import as_png, save_as_new
from fhlib.methods.base import Hallucinator
from fhlib.methods.beyond.detail_regression import DetailRegression
from fhlib.methods.beyond.restorer import (
    HEIGHT,
    LARGEST_TINY_FACE,
    SMALLEST_FACE,
    UNSEEN,
    Restorer,
    shipped_restorer,
)
from fhlib.methods.registry import METHODS

DEFAULT_METHOD = "auto"
SHARP = 1.6  # the least `sharpness` of a sharp face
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
    model: Hallucinator | Restorer
    #: Whether `lr` was reduced from a large face that was too blurred to serve as an original.
    is_blurred: bool = False
    #: The training people whom the photo shows. The model was trained without them.
    left_out: tuple[str, ...] = ()

    def describe(self) -> str:
        """What was done, in a line."""
        lr, hr = (f"{face.shape[1]}x{face.shape[0]}" for face in (self.lr, self.result))
        if self.is_blurred:
            return f"a blurred face, restored at {hr} pixels"
        if self.original is None:
            return f"a tiny face of {lr} pixels, enlarged to {hr}"
        test = f"a sharp face, reduced to {lr} pixels and enlarged again to {hr}"
        if self.left_out:
            test += f" by {type(self.model).__name__}, trained without {', '.join(self.left_out)}"
        return test

    def png(self) -> bytes:
        """The result as a PNG file that says what it is."""
        return as_png(Image.fromarray(np.rint(255 * self.result).astype(np.uint8)))

    def save(self, path: str | Path) -> Path:
        """Write the result to `path` as PNG, or to a numbered name if another file is there."""
        return save_as_new(Path(path).expanduser().with_suffix(".png"), self.png())


class Studio:
    """Hallucinates photos of any size, with one method and one face set.

    "auto" is the network that comes with fhlib, which learned from ORL and needs no training. With
    other `faces` it is detail regression. That, like any named method, trains at each face's size.

    >>> sample = fhlib.load_faces("orl").photos[0]
    >>> fhlib.Studio().hallucinate(sample.read(), sample.landmarks).describe()
    'a sharp face, reduced to 20x20 pixels and enlarged again to 80x80'
    """

    def __init__(
        self, method: str | Hallucinator = DEFAULT_METHOD, faces: FaceSet | None = None
    ) -> None:
        self.faces = load_faces("orl") if faces is None else faces
        self._uses_network = method == DEFAULT_METHOD and self.faces is load_faces("orl")
        if isinstance(method, str):
            require_choice("method", method, (DEFAULT_METHOD, *METHODS))
            method = METHODS.get(method, DetailRegression)()
        #: What is trained, wherever the shipped network does not serve.
        self.method = method
        self._models: dict[tuple, Hallucinator] = {}

    def hallucinate(
        self, photo: NDArray | str | os.PathLike[str], landmarks: ArrayLike | None
    ) -> Portrait:
        """Enlarge a tiny face from its own pixels, or restore a large, blurred one.

        A large, sharp face makes a test: it is reduced to 20 pixels high and enlarged again, by a
        model that did not train on this photo's person.

        `photo` is pixels or a file's path. `landmarks` are the (x, y) of the left eye, right eye
        and mouth, in pixels or as fractions of the photo's size. None declares that the photo is
        already cropped as the training faces are.
        """
        pixels = read_pixels(photo) if isinstance(photo, str | os.PathLike) else check_photo(photo)
        crop = self._crop(pixels, landmarks)
        if len(crop) <= LARGEST_TINY_FACE:
            return self._enlarge(crop, scale=max(round(HEIGHT / len(crop)), 2))
        if sharpness(to_grey(crop)) < SHARP:
            # Half the pixels hold all that the blur has left.
            lr = _by_channel(Degradation.box(2).apply, crop)
            return replace(self._enlarge(lr, scale=2), is_blurred=True)
        # The photo may be a training photo as it came, or as it was cropped for training.
        copies = self.faces.copies_of(pixels) + self._aligned_faces.copies_of(crop)
        people = tuple(sorted({copy.subject for copy in copies}))
        lr = _by_channel(Degradation.box(4).apply, crop)
        return replace(self._enlarge(lr, scale=4, people=people), original=crop)

    def _crop(self, photo: NDArray, landmarks: ArrayLike | None) -> Array:
        """The aligned face: a tiny one in its own pixels, and a larger one 80 high."""
        if landmarks is None:
            height, width = photo.shape[:2]
            if not 0.5 * height <= width <= 1.25 * height:
                raise ValueError(f"{width}x{height} is not the shape of a face; give landmarks")
        elif self.faces.has_landmarks:
            points = np.asarray(landmarks, dtype=float)
            points = in_pixels(points, photo.shape) if points.shape == (3, 2) else points
            height = width = round(crop_height(check_landmarks(points, photo.shape[:2])))
        else:
            raise ValueError(
                f"{self.faces.name} has no landmarks, so a photo cannot be aligned to it; "
                "crop yours as its faces are and declare them aligned, or train on another set"
            )
        if min(height, width) < SMALLEST_FACE:
            raise ValueError(
                f"the face spans {min(height, width)} pixels; it needs {SMALLEST_FACE} or more"
            )
        is_tiny = height <= LARGEST_TINY_FACE
        shape = (height, width) if is_tiny else (HEIGHT, 4 * round(HEIGHT * width / height / 4))
        if landmarks is None:
            return resize(photo, shape)
        return align(photo, snap_to_pixels(points) if is_tiny else points, shape)

    def _enlarge(self, lr: Array, scale: int, people: tuple[str, ...] = ()) -> Portrait:
        """Hallucinate with a model that has not seen `people`."""
        grey, degradation = to_grey(lr), Degradation.box(scale)
        model: Hallucinator | Restorer
        if self._uses_network and set(people) <= set(UNSEEN):
            model, people, is_turned = shipped_restorer(), (), False
            result = shipped_restorer().predict(grey, scale)
        else:
            model = self._model(grey.shape, degradation, people)
            result = model.predict(grey)
            has_moved = np.abs(degradation.apply(result) - grey).mean() > MOVED
            is_turned = model.trains_on_pose_pairs and has_moved
        bicubic = _by_channel(degradation.enlarge, lr)
        if lr.ndim == 3:
            result = _coloured(result, bicubic, is_turned=is_turned)
        return Portrait(lr, bicubic.clip(0, 1), result, None, model, left_out=people)

    def _model(
        self, lr_shape: tuple[int, ...], degradation: Degradation, left_out: tuple[str, ...]
    ) -> Hallucinator:
        key = lr_shape, degradation.scale, left_out
        if key not in self._models:
            faces = self.faces.without(left_out) if left_out else self.faces
            if not faces.photos:
                raise ValueError(f"{faces.name} shows only this photo's person; add other people")
            shape = lr_shape[0] * degradation.scale, lr_shape[1] * degradation.scale
            turns = self.method.trains_on_pose_pairs
            if turns and not faces.yaw.any():
                raise ValueError(f"{faces.name} has no turned photos; train on another set")
            pairs = (pose_pairs if turns else frontal_pairs)(faces, shape, degradation)
            if len(self._models) == MODELS_KEPT:
                del self._models[next(iter(self._models))]
            self._models[key] = clone(self.method).fit(pairs.lr, pairs.hr, degradation=degradation)
        return self._models[key]

    @functools.cached_property
    def _aligned_faces(self) -> FaceSet:
        pairs = zip(self.faces.photos, self.faces.faces((HEIGHT, HEIGHT)), strict=True)
        photos = [Photo(photo.name, photo.subject, face.copy) for photo, face in pairs]
        return FaceSet(self.faces.name, photos)


def sharpness(face: Array) -> float:
    """How much steeper a face's strongest edges are under a light blur than under a heavy one.

    It is about 2 for a sharp face 80 pixels high, and falls towards 1 with blur, since more blur
    then changes little. Contrast cancels, and the fourth powers ignore noise and smooth skin.
    """
    inside = np.s_[8:-8, face.shape[1] // 7 : -face.shape[1] // 7]
    light, heavy = (
        np.mean(ndimage.gaussian_gradient_magnitude(face, sigma)[inside] ** 4) + 1e-16
        for sigma in (0.8, 2.0)
    )
    return float(light / heavy) ** 0.25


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
