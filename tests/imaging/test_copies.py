import io

import numpy as np
import pytest
from PIL import Image

from fhlib.imaging.copies import is_same_photo, look_alikes, sketch


def jpeg(image, quality):
    file = io.BytesIO()
    image.save(file, "JPEG", quality=quality)
    return Image.open(file)


def high(image, height):
    return image.resize((round(image.width * height / image.height), height))


COPIES = {
    "itself": lambda image: image,
    "JPEG": lambda image: jpeg(image, 50),
    "halved, JPEG": lambda image: jpeg(high(image, 56), 85),
    "tiny": lambda image: high(image, 20),
    "enlarged, in colour": lambda image: high(image, 1800).convert("RGB"),
    "reduced, enlarged again": lambda image: high(image, 28).resize(image.size),
    "squashed": lambda image: image.resize((64, 64)),
    "darker, 16 bits": lambda image: np.asarray(image, np.uint16) * 200,
    "floats": lambda image: np.asarray(image) / 255,
}


@pytest.mark.parametrize("kind", COPIES)
def test_a_set_finds_a_copy_and_none_of_the_persons_other_photos(orl, kind):
    for photo in orl.photos[::100]:
        copy = np.asarray(COPIES[kind](Image.fromarray(photo.read())))
        assert orl.copies_of(copy) == [photo]


@pytest.mark.parametrize("name", ["orl", "london", "yaleb"])
@pytest.mark.parametrize(("height", "gain"), [(64, 1), (16, 1), (8, 1), (16, 0.04)])
def test_different_people_are_never_the_same_photo(name, height, gain, request):
    faces = request.getfixturevalue(name)
    aligned = faces.faces(None if name == "yaleb" else (80, 80))
    images = [Image.fromarray(np.uint8(255 * gain * face)) for face in aligned]
    photos = [np.asarray(high(image, height)) for image in images]
    sketches = np.array([sketch(photo) for photo in photos])
    similarity = np.where(faces.subjects[:, None] == faces.subjects, -1, sketches @ sketches.T)
    for index, nearest in enumerate(similarity.argmax(axis=1)):
        assert not is_same_photo(photos[index], photos[nearest])


def test_two_people_before_one_backdrop_differ(orl, rng):
    backdrop = Image.fromarray(rng.integers(256, size=(40, 50), dtype=np.uint8)).resize((500, 400))
    scenes = [backdrop.copy(), backdrop.copy()]
    for scene, photo in zip(scenes, orl.photos[::10], strict=False):
        scene.paste(high(Image.fromarray(photo.read()), 60), (200, 100))
    assert not is_same_photo(*map(np.asarray, scenes))
    assert is_same_photo(np.asarray(scenes[0]), np.asarray(jpeg(scenes[0], 75)))


@pytest.mark.parametrize("shape", [(50, 50), (1, 50), (1, 1)])
def test_a_blank_photo_shows_nobody(orl, shape):
    blank = np.full(shape, 7, np.uint8)
    assert not is_same_photo(blank, blank)
    assert orl.copies_of(blank) == []


def test_look_alikes_belong_to_different_owners_and_stay_few(orl, monkeypatch):
    monkeypatch.setattr("fhlib.imaging.copies.SIMILARITIES_AT_ONCE", 10)
    sketches = np.array([sketch(orl.photos[index].read()) for index in (0, 0, 50, 90, 50)])
    assert look_alikes(sketches, np.array(list("aabcd"))) == [(2, 4)]
    assert len(look_alikes(sketches[[0] * 100], np.arange(100))) <= 200


def test_a_set_without_some_people(orl):
    rest = orl.without({"s1", "s2"})
    assert (rest.name, rest.frontal_shape, len(rest)) == ("orl", None, len(orl) - 20)
    assert rest.copies_of(orl.photos[0].read()) == []
