"""The own-photo explorer in real JupyterLab: upload, choose, mark, drag, undo and save."""

import numpy as np
import pytest
from PIL import Image
from skimage import data

import fhlib

pytestmark = pytest.mark.slow

# The eyes and mouth in scikit-image's public-domain portrait, whose crop is 85 pixels high.
POINTS = np.array([[203, 101], [247, 104], [224, 146]])
SIZE = np.array([4000, 3000])


def pasted(photo, zoom, corner, degrees=0):
    """Paste the portrait into the photo, and return its landmarks there."""
    side = round(512 * zoom)
    photo.paste(Image.fromarray(data.astronaut()).resize((side, side)).rotate(degrees), corner)
    points = (POINTS + 0.5) * side / 512
    return (side - points if degrees else points) - 0.5 + corner


def on_screen(picture, fractions):
    box = picture.bounding_box()
    return box["x"] + fractions[0] * box["width"], box["y"] + fractions[1] * box["height"]


def saved(lab, name):
    lab.page.get_by_role("button", name="Save the result").click()
    lab.page.get_by_text(f"Saved as hallucinated/{name}").wait_for()
    return fhlib.read_pixels(lab.folder / "hallucinated" / name) / 255


def test_a_twelve_megapixel_photo_from_upload_to_saved_faces(lab, tmp_path):
    photo, path = Image.new("RGB", tuple(SIZE), "steelblue"), tmp_path / "Zoë's photo.png"
    pasted(photo, 3, (100, 100))
    second = pasted(photo, 0.5, (2000, 500))
    missed = pasted(photo, 30 / 85, (3000, 2000), degrees=180)
    photo.save(path, compress_level=1)
    assert path.stat().st_size > 2_000_000  # several pieces
    sent = []
    lab.page.on("websocket", lambda socket: socket.on("framesent", lambda m: sent.append(len(m))))
    page = lab.run("import fhlib\nexplorer = fhlib.explore.PhotoExplorer()\nexplorer")
    whole, closer = page.locator("img[alt='your photo']"), page.locator("img[alt='closer']")
    whole.wait_for()

    page.get_by_label("Upload a photo").set_input_files(path)
    page.get_by_text("Zoë's photo.png 4000x3000, 2 faces found").wait_for()
    assert 100_000 < max(sent) < 1_000_000 * 3 / 4  # Colab sends it in base 64
    assert page.locator(".fh-picture polygon").count() == 2
    assert page.locator(".fh-point").all_text_contents() == ["eye", "eye", "mouth"]

    with (tmp_path / "film.mov").open("wb") as film:
        film.truncate(500_000_000)
    page.get_by_label("Upload a photo").set_input_files(film.name)
    page.get_by_text("film.mov is over the upload limit").wait_for()
    first = saved(lab, "Zoë's photo.png")
    assert np.abs(first - fhlib.align(data.astronaut(), POINTS)).mean() < 0.08
    assert first[..., 0].mean() > first[..., 2].mean() + 0.1

    page.mouse.click(*on_screen(whole, second.mean(axis=0) / SIZE))
    page.get_by_text("This is a tiny face of 4").wait_for()
    chosen = saved(lab, "Zoë's photo-2.png")
    page.screenshot(path=tmp_path / "found.png")

    x, y = on_screen(page.locator(".fh-point circle").last, (0.5, 0.5))
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x, y - 190, steps=5)
    page.mouse.up()
    page.get_by_text("the mouth is above the eyes").wait_for()
    page.screenshot(path=tmp_path / "dragged.png")
    page.get_by_role("button", name="Undo").click()
    page.get_by_text("This is a tiny face of 4").wait_for()
    assert np.allclose(on_screen(page.locator(".fh-point circle").last, (0.5, 0.5)), (x, y))

    centre = missed.mean(axis=0)
    page.mouse.click(*on_screen(whole, centre / SIZE))
    page.get_by_text("click one eye").wait_for()
    assert np.array_equal(saved(lab, "Zoë's photo-2.png"), chosen)
    page.get_by_label("sideways or upside down").check()
    replies = ("Now the other eye", "Now the mouth", "This is a tiny face of 30x30")
    for point, reply in zip(missed, replies, strict=True):
        page.mouse.click(*on_screen(closer, 0.5 + (point - centre) / (SIZE[0] / 24)))
        page.get_by_text(reply).wait_for()
    page.screenshot(path=tmp_path / "marked.png")

    lab.command("@jupyter-widgets/jupyterlab-manager:saveWidgetState")
    page.wait_for_timeout(1000)
    lab.command("docmanager:save")
    (notebook,) = lab.folder.glob("*.ipynb")
    stored = notebook.read_text(encoding="utf-8")
    assert "widget-state" in stored
    assert "image/png" not in stored
    assert len(stored) < 100_000

    box = page.get_by_placeholder("or a file's path")
    box.fill("later.png")
    box.press("Enter")
    page.get_by_text("cannot read later.png").wait_for()
    Image.new("L", (300, 200)).save(lab.folder / "later.png")
    box.press("Enter")
    page.get_by_text("No face was found").wait_for()
    page.screenshot(path=tmp_path / "none.png")
