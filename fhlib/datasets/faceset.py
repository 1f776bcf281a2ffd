"""Photos, with who is in each, where the face is and how far it is turned."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from fhlib.checks import Array
from fhlib.imaging.alignment import align, resize
from fhlib.imaging.reading import to_grey
from fhlib.threads import map_threads


@dataclass(frozen=True, eq=False)
class Photo:
    """One photo. Its pixels are read on demand, so a set of large photos costs no memory."""

    name: str
    subject: str
    read: Callable[[], NDArray] = field(repr=False)
    #: (x, y) of the left eye, right eye and mouth, in pixels or as fractions of the photo's size.
    landmarks: Array | None = field(default=None, repr=False)
    #: Degrees; negative faces the image's left.
    yaw: float = 0.0
    #: What else sets it apart, such as "smiling". A subject's standard photos have none.
    condition: str = ""
    #: Degrees between the light and the camera's axis.
    light: float = 0.0

    def face(self, shape: tuple[int, int] | None = None) -> Array:
        """The grey face, aligned to `shape`; the whole photo if `shape` is None.

        A photo with no landmarks counts as aligned already, and is only resized.
        """
        pixels = self.read()
        if shape is None:
            return to_grey(pixels)
        if self.landmarks is None:
            return to_grey(resize(pixels, shape))
        try:
            return to_grey(align(pixels, in_pixels(self.landmarks, pixels.shape), shape))
        except ValueError as error:
            raise ValueError(f"{self.name}: {error}") from None


def in_pixels(landmarks: Array, photo_shape: tuple[int, ...]) -> Array:
    """Landmarks as pixel indices. No face fits in two pixels, so values under 2 are fractions."""
    if np.abs(landmarks).max() >= 2:
        return landmarks
    return landmarks * [photo_shape[1], photo_shape[0]] - 0.5


@dataclass(frozen=True, eq=False)
class FaceSet:
    """A named list of photos, and the files that its loader left out, each with the reason."""

    name: str
    photos: Sequence[Photo]
    skipped: Sequence[str] = ()
    #: The size of its faces in the frontal task; None takes the photos as they come.
    frontal_shape: tuple[int, int] | None = (192, 168)
    _faces: dict[tuple[Photo, object], Array] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.photos)

    def __repr__(self) -> str:
        return (
            f"FaceSet({self.name!r}: {len(self)} photos of {len(self.by_subject())} people, "
            f"{len(self.skipped)} files skipped)"
        )

    @property
    def subjects(self) -> NDArray[np.str_]:
        """The subject of each photo."""
        return np.array([photo.subject for photo in self.photos])

    @property
    def yaw(self) -> Array:
        """The yaw of each photo, in degrees."""
        return np.array([photo.yaw for photo in self.photos])

    @property
    def has_landmarks(self) -> bool:
        """Whether its faces can be aligned."""
        return all(photo.landmarks is not None for photo in self.photos)

    def by_subject(self) -> dict[str, list[Photo]]:
        """Each subject's photos, in the set's order."""
        groups: dict[str, list[Photo]] = {}
        for photo in self.photos:
            groups.setdefault(photo.subject, []).append(photo)
        return groups

    def faces(
        self, shape: tuple[int, int] | None = (80, 80), photos: Iterable[Photo] | None = None
    ) -> Array:
        """A stack of `Photo.face(shape)`, for all photos or some. Each is aligned only once."""
        photos = list(self.photos if photos is None else photos)
        new = [photo for photo in dict.fromkeys(photos) if (photo, shape) not in self._faces]
        for photo, face in zip(new, map_threads(lambda photo: photo.face(shape), new), strict=True):
            self._faces[photo, shape] = face
        return np.stack([self._faces[photo, shape] for photo in photos])
