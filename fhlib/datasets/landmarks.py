"""Read a table of landmarks."""

import csv
from pathlib import Path

import numpy as np

from fhlib.checks import Array

COLUMNS = ("left_eye_x", "left_eye_y", "right_eye_x", "right_eye_y", "mouth_x", "mouth_y")


def read_landmarks(path: Path) -> dict[str, tuple[Array, float]]:
    """Each file's three points and yaw."""
    with path.open(newline="") as file:
        return {
            row["file"]: (
                np.array([float(row[column]) for column in COLUMNS]).reshape(3, 2),
                float(row["yaw_deg"]),
            )
            for row in csv.DictReader(file)
        }
