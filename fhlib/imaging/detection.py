"""A first guess at where the eyes and mouth are, for a person to correct."""

import numpy as np
from numpy.typing import NDArray
from skimage import data
from skimage.feature import Cascade

from fhlib.checks import Array
from fhlib.imaging.alignment import resize
from fhlib.imaging.reading import to_grey

SEARCH_SIDE = 240
# (x, y) of the eyes and mouth as fractions: of the detector's box, and of a tight portrait.
IN_BOX = np.array([[0.31, 0.39], [0.70, 0.39], [0.50, 0.79]])
IN_PORTRAIT = np.array([[0.31, 0.45], [0.69, 0.45], [0.50, 0.79]])


def propose_landmarks(photo: NDArray) -> Array:
    """Three (x, y) points on the largest face found; if none is, on a face that fills the photo."""
    height, width = photo.shape[:2]
    zoom = SEARCH_SIDE / max(height, width)
    small = to_grey(resize(photo, (max(round(height * zoom), 1), max(round(width * zoom), 1))))
    boxes = Cascade(data.lbp_frontal_face_cascade_filename()).detect_multi_scale(
        small, scale_factor=1.15, step_ratio=1, min_size=(24, 24), max_size=small.shape
    )
    if not boxes:
        portrait = min(width, 0.82 * height) * np.array([1, 1 / 0.82])
        return np.array([width, height]) / 2 + (IN_PORTRAIT - 0.5) * portrait - 0.5
    box = max(boxes, key=lambda box: box["width"])
    return ([box["c"], box["r"]] + IN_BOX * [box["width"], box["height"]]) / zoom - 0.5
