import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import fhlib
from fhlib.datasets.faceset import in_pixels
from fhlib.datasets.landmarks import POINTS


def real_faces(name):
    root = os.environ.get("FHLIB_DATA")
    if not root or not (Path(root) / name).is_dir():
        pytest.skip(f"needs the {name} faces: set FHLIB_DATA to a folder that holds {name}/")
    return fhlib.load_faces(name)


@pytest.fixture(scope="session")
def orl():
    return fhlib.load_faces("orl")


@pytest.fixture(scope="session")
def london():
    return real_faces("london")


@pytest.fixture(scope="session")
def yaleb():
    return real_faces("yaleb")


@pytest.fixture(scope="session")
def pose(orl):
    """ORL's pose task: 180 training and 20 test faces, 20x20 to 80x80."""
    return fhlib.pose_task(orl)


@pytest.fixture(scope="session")
def frontal(orl):
    """ORL's frontal task: 240 training and 10 test faces, 28x23 to 112x92."""
    return fhlib.frontal_task(orl)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def people(orl, tmp_path):
    """A user's folder: four people, three PNG photos each, and a landmarks.csv in pixels."""
    folder, rows = tmp_path / "my faces", [f"file,{','.join(POINTS)},yaw_deg"]
    for person, photos in zip(
        ("ann", "bob", "cy d", "zoë"), orl.by_subject().values(), strict=False
    ):
        (folder / person).mkdir(parents=True)
        for number, photo in enumerate(photos[:3]):
            Image.fromarray(photo.read()).save(folder / person / f"{number}.png")
            values = [*in_pixels(photo.landmarks, (112, 92)).ravel(), photo.yaw]
            rows.append(",".join([f"{person}/{number}.png", *map(str, values)]))
    (folder / "landmarks.csv").write_text("\n".join(rows), encoding="utf-8")
    return folder
