"""Photos, with who is in each, where the face is and how far it is turned."""

import functools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from fhlib.checks import Array
from fhlib.imaging.alignment import align, resize
from fhlib.imaging.copies import ALIKE, Sketch, is_same_photo, sketch
from fhlib.imaging.reading import to_grey
from fhlib.progress import progress
from fhlib.threads import Item, Result, map_threads

#: How much of the faces that it has aligned a set keeps for the next task.
KEPT_BYTES = 250_000_000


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


def map_with_progress(
    function: Callable[[Item], Result], items: Sequence[Item], description: str
) -> list[Result]:
    """`map_threads`, with a bar if it takes long."""
    if not items:
        return []
    with progress(total=len(items), description=description) as bar:

        def counted(item: Item) -> Result:
            result = function(item)
            bar.update()
            return result

        return map_threads(counted, items)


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
        """A stack of `Photo.face(shape)`, for all photos or some. The latest are kept for reuse."""
        photos = list(self.photos if photos is None else photos)
        kept = self._faces
        new = [photo for photo in dict.fromkeys(photos) if (photo, shape) not in kept]
        faces = map_with_progress(lambda photo: photo.face(shape), new, "Preparing faces")
        kept.update({(photo, shape): face for photo, face in zip(new, faces, strict=True)})
        stack = np.stack([kept[photo, shape] for photo in photos])
        total = 0
        for key in list(reversed(kept)):
            total += kept[key].nbytes
            if total > KEPT_BYTES:
                del kept[key]
        return stack

    def copies_of(self, pixels: NDArray) -> list[Photo]:
        """Its photos that are this whole photo, also when resized, saved again or turned grey.

        >>> orl = fhlib.load_faces("orl")
        >>> [photo.name for photo in orl.copies_of(fhlib.Degradation.box(2)(orl.photos[0].read()))]
        ['s1/1.pgm']
        """
        wanted, known = sketch(pixels), zip(self.photos, self._sketches, strict=True)
        alike = [photo for photo, its_sketch in known if its_sketch @ wanted > ALIKE]
        return [photo for photo in alike if is_same_photo(photo.read(), pixels)]

    def without(self, subjects: Iterable[str]) -> "FaceSet":
        """The same set, less every photo of these people."""
        gone = set(subjects)
        rest = replace(self, photos=[photo for photo in self.photos if photo.subject not in gone])
        rest._faces.update(self._faces)
        return rest

    @functools.cached_property
    def _sketches(self) -> list[Sketch]:
        return map_with_progress(lambda photo: sketch(photo.read()), self.photos, "Reading photos")
