"""A photo with its faces marked."""

import numpy as np
from matplotlib.patches import Polygon
from numpy.typing import ArrayLike

from fhlib.explore.figures import figure, plot
from fhlib.explore.plots import ORANGE, SKY, draw_image
from fhlib.imaging.alignment import CORNERS, crop_axes


@plot
def show_faces(photo: ArrayLike, faces: ArrayLike, *, size: float = 7) -> None:
    """Show a photo, `size` inches long, with each face's landmarks, crop and number from 1.

    `faces` is (n, 3, 2), as `find_faces` gives it.
    """
    pixels = np.asarray(photo)
    height, width = size * np.array(pixels.shape[:2]) / max(pixels.shape[:2])
    with figure(size=(width, height)) as ax:
        draw_image(ax, pixels)
        ax.autoscale(False)  # a crop may overhang the photo
        for number, face in enumerate(np.reshape(faces, (-1, 3, 2)), 1):
            centre, sides = crop_axes(face)
            corners = centre + CORNERS @ sides
            ax.add_patch(Polygon(corners, fill=False, color=ORANGE))
            ax.plot(*face.T, ".", color=SKY, markersize=4)
            ax.text(*corners[0], str(number), color=ORANGE, weight="bold", va="bottom")
