"""The own-photo explorer in real JupyterLab: upload, three clicks, save."""

import numpy as np
import pytest
from PIL import Image
from skimage import data

import fhlib

pytestmark = pytest.mark.slow

# The eyes and mouth in scikit-image's public-domain portrait, as fractions of its size.
POINTS = np.array([[203, 101], [247, 104], [224, 146]]) / 512


def test_an_uploaded_colour_photo_gives_a_saved_face_and_stays_out_of_the_notebook(lab, tmp_path):
    photo = tmp_path / "Zoë's photo.bmp"
    Image.fromarray(data.astronaut()).resize((2560, 2560)).save(photo)  # 20 MB: several pieces
    page = lab.run("import fhlib\nexplorer = fhlib.explore.PhotoExplorer()\nexplorer")
    picture = page.locator("img[alt='your photo']")
    picture.wait_for()

    with (tmp_path / "film.mov").open("wb") as film:
        film.truncate(500_000_000)
    page.get_by_label("Upload a photo").set_input_files(film.name)
    page.get_by_text("film.mov is over the upload limit").wait_for()

    page.get_by_label("Upload a photo").set_input_files(photo)
    page.locator("img[alt='your photo'][width='250']").wait_for()
    replies = ("Now the other eye", "Now the mouth", "This is a sharp face")
    for point, reply in zip(POINTS, replies, strict=True):
        box = picture.bounding_box()
        page.mouse.click(box["x"] + point[0] * box["width"], box["y"] + point[1] * box["height"])
        page.get_by_text(reply).wait_for()
    page.get_by_role("button", name="Save the result").click()
    page.get_by_text("Saved as").wait_for()
    page.screenshot(path=tmp_path / "screen.png")

    saved = fhlib.read_pixels(lab.folder / "hallucinated" / "Zoë's photo.png") / 255
    expected = fhlib.align(data.astronaut(), 512 * POINTS)
    assert np.abs(saved - expected).mean() < 0.08
    assert saved[..., 0].mean() > saved[..., 2].mean() + 0.1

    lab.command("@jupyter-widgets/jupyterlab-manager:saveWidgetState")
    page.wait_for_timeout(1000)
    lab.command("docmanager:save")
    (notebook,) = lab.folder.glob("*.ipynb")
    stored = notebook.read_text(encoding="utf-8")
    assert "widget-state" in stored
    assert "image/png" not in stored
    assert len(stored) < 100_000
