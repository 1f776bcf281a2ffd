"""Put every face's eyes and mouth on the same pixels, so that a position means the same thing."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage

from fhlib.checks import Array, as_images, in_unit_range
from fhlib.imaging.reading import to_grey

# Rows 20 and 61 of an 80x80 crop, as fractions of its height.
EYE_LEVEL, MOUTH_LEVEL = 20.5 / 80, 61.5 / 80
LARGEST_TILT = 15  # degrees
#: A crop's corners are `centre + CORNERS @ sides`, with those of `crop_axes`.
CORNERS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2


def align(photo: NDArray, landmarks: ArrayLike, shape: tuple[int, int] = (80, 80)) -> Array:
    """Crop a face to `shape` by a similarity transform: eyes level and centred, mouth on its row.

    `landmarks` holds the (x, y) pixel of the eye on the image's left, the other eye and the mouth.
    The eye-to-mouth height sets the scale, since the eyes' spacing shrinks as the head turns.
    A colour photo gives a colour crop. Where the crop leaves the photo, its edge repeats.
    """
    photo = check_photo(photo)
    points = check_landmarks(landmarks, photo.shape[:2])
    centre, (across, down) = crop_axes(points)
    height, width = shape
    rows = (np.arange(height) - (height - 1) / 2)[:, None, None]
    columns = (np.arange(width) - (width - 1) / 2)[None, :, None]
    x, y = np.moveaxis(centre + (rows * down + columns * across) / height, -1, 0)
    return _sample(photo, y, x, crop_height(points) / height)


def resize(photo: NDArray, shape: tuple[int, int]) -> Array:
    """The largest central part of a photo that has the proportions of `shape`, at that size."""
    step = min(photo.shape[0] / shape[0], photo.shape[1] / shape[1])
    rows, columns = (
        (old - 1) / 2 + step * (np.arange(new) - (new - 1) / 2)
        for old, new in zip(photo.shape[:2], shape, strict=True)
    )
    y, x = np.meshgrid(rows, columns, indexing="ij")
    return _sample(photo, y, x, step)


def crop_height(points: Array) -> float:
    """How many of the photo's own pixels the height of its aligned crop spans."""
    return _face_axes(points)[-1] / (MOUTH_LEVEL - EYE_LEVEL)


def crop_axes(points: Array) -> tuple[Array, Array]:
    """The centre of the square aligned crop, and its sides as vectors: across, then down."""
    eye_midpoint, across, down, _ = _face_axes(points)
    sides = crop_height(points) * np.array([across, down])
    return eye_midpoint + (0.5 - EYE_LEVEL) * sides[1], sides


def check_photo(photo: ArrayLike) -> NDArray:
    """Return a grey or colour photo as an array, or say what is wrong with its shape or values."""
    pixels = np.asarray(photo)
    if pixels.ndim < 2 or pixels.shape[2:] not in ((), (3,)) or not pixels.size:
        raise ValueError(
            f"photo has shape {pixels.shape}; pass (height, width) or (height, width, 3)"
        )
    if pixels.dtype.kind != "u":
        as_images(pixels.reshape(len(pixels), -1), "photo")
    return pixels


def check_landmarks(landmarks: ArrayLike, photo_shape: tuple[int, ...]) -> Array:
    """Return the three points as a (3, 2) array, or say why they cannot be a face in this photo."""
    points = np.asarray(landmarks, dtype=np.float64)
    if points.shape != (3, 2) or not np.isfinite(points).all():
        raise ValueError("give three (x, y) landmarks: the left eye, the right eye and the mouth")
    height, width = photo_shape
    for name, (x, y) in zip(("left eye", "right eye", "mouth"), points, strict=True):
        if not (-0.5 <= x <= width - 0.5 and -0.5 <= y <= height - 0.5):
            raise ValueError(
                f"the {name} at x={x:g}, y={y:g} is outside the photo, which is {width} wide "
                f"and {height} high; measure on the upright photo, from its top left corner"
            )
    if np.linalg.norm(points[1] - points[0]) < 1:
        raise ValueError("the two eyes are on the same pixel; mark the centre of each")
    face_height = _face_axes(points)[-1]
    if abs(face_height) < 1:
        raise ValueError("the mouth is in line with the eyes; mark it below them")
    if face_height < 0:
        raise ValueError("the eyes are swapped: the left eye is the one on the image's left")
    return points


def snap_to_pixels(points: Array) -> Array:
    """The nearest landmarks for which `align` to a square of `crop_height` only cuts pixels out.

    Resampling a tiny face loses more than half a pixel of misalignment does.
    A face that is tilted too far keeps its landmarks, and is rotated.
    """
    eye_midpoint, across, _, _ = _face_axes(points)
    if across[0] < np.cos(np.radians(LARGEST_TILT)):
        return points
    side = round(crop_height(points))
    x, eye_y, mouth_y = (side - 1) / 2, EYE_LEVEL * side - 0.5, MOUTH_LEVEL * side - 0.5
    corner = np.round((eye_midpoint + points[2]) / 2 - [x, (eye_y + mouth_y) / 2])
    return corner + np.array([[x - 1, eye_y], [x + 1, eye_y], [x, mouth_y]])


def face_from_clicks(points: Array, *, upright: bool = True) -> Array:
    """Landmarks from two eyes in either order and a mouth, or why no face has such points.

    Eyes and mouth form a nearly equilateral triangle, so points in the wrong order pass for a
    head on its side. Only by ruling such heads out, with `upright`, can the mistake be seen.
    """
    spacing = np.linalg.norm(points[1] - points[0])
    if spacing < 1:
        raise ValueError("the two eyes are on the same pixel")
    if upright and points[2, 1] <= points[:2, 1].max():
        if points[2, 1] < points[:2, 1].min() - spacing / 4:
            raise ValueError("the mouth is above the eyes")
        raise ValueError("the mouth is not below both eyes; the order is eye, eye, mouth")
    face = points[[1, 0, 2]] if _face_axes(points)[-1] < 0 else points
    eye_midpoint, across, _, drop = _face_axes(face)
    if not 0.5 <= drop / spacing <= 4:  # about 1.1, and more as the head turns
        raise ValueError(f"the mouth is too {'near' if drop < spacing else 'far from'} the eyes")
    if abs((face[2] - eye_midpoint) @ across) > drop:
        raise ValueError("the mouth is too far to one side of the eyes")
    return face


def _face_axes(points: Array) -> tuple[Array, Array, Array, float]:
    """The eyes' midpoint, unit vectors across and down the face, and the drop to the mouth."""
    left_eye, right_eye, mouth = points
    across = (right_eye - left_eye) / np.linalg.norm(right_eye - left_eye)
    down = np.array([-across[1], across[0]])
    eye_midpoint = (left_eye + right_eye) / 2
    return eye_midpoint, across, down, float((mouth - eye_midpoint) @ down)


def _sample(photo: NDArray, y: Array, x: Array, step: float) -> Array:
    """Cubic samples at (y, x), after the blur that samples `step` pixels apart need."""
    if photo.ndim == 3:
        return np.dstack([_sample(channel, y, x, step) for channel in np.moveaxis(photo, -1, 0)])
    margin = int(2 * step) + 8
    top, left = max(int(y.min()) - margin, 0), max(int(x.min()) - margin, 0)
    region = photo[top : int(y.max()) + margin, left : int(x.max()) + margin]
    # Averaging blocks first keeps a 100-megapixel photo as quick as a small one.
    block = max(int(step / 3), 1)
    if block > 1:
        height, width = (max(length // block, 1) for length in region.shape)
        blocks = region[: height * block, : width * block].reshape(height, block, width, block)
        region = in_unit_range(blocks.mean(axis=(1, 3)), region.dtype)
    variance = max((step - 1) / 2, 0) ** 2 - (block**2 - 1) / 12  # less the blocks' own blur
    smooth = ndimage.gaussian_filter(to_grey(region), np.sqrt(variance) / block, mode="nearest")
    coordinates = [
        ((position - start + 0.5) / block - 0.5).clip(0, length - 1)
        for position, start, length in zip((y, x), (top, left), smooth.shape, strict=True)
    ]
    return ndimage.map_coordinates(smooth, coordinates, order=3, mode="mirror").clip(0, 1)
