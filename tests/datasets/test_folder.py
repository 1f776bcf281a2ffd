import shutil

import pytest
from numpy.testing import assert_allclose
from PIL import Image

import fhlib


def test_a_folder_gives_the_same_faces_as_their_source(people, orl):
    faces = fhlib.load_faces(people)
    assert list(faces.by_subject()) == ["ann", "bob", "cy d", "zoë"]
    assert not faces.skipped
    assert_allclose(faces.faces()[:3], orl.faces(photos=orl.photos[:3]))
    assert len(fhlib.folds(fhlib.pose_task, faces)) == 4
    assert fhlib.frontal_task(faces).test_hr.shape == (1, 192, 168)


def test_litter_and_nesting_change_nothing_and_are_reported(people, tmp_path):
    clean = fhlib.load_faces(people)
    unzipped = tmp_path / "download"
    inner = shutil.copytree(people, unzipped / "faces")
    shutil.copytree(people / "ann", unzipped / "__MACOSX" / "ann")
    shutil.copy(people / "ann" / "0.png", unzipped / "cover.png")
    shutil.copy(people / "ann" / "0.png", inner / "ann" / "unmarked.png")
    for name in (".DS_Store", "ann/Thumbs.db", "bob/._0.png", "bob/empty.jpg"):
        (inner / name).touch()
    with pytest.warns(UserWarning, match="skipped 9"):
        faces = fhlib.load_faces(unzipped)
    assert list(faces.subjects) == list(clean.subjects)
    assert_allclose(faces.faces(), clean.faces())
    for reason in ("empty.jpg: the file is empty", "unmarked.png: no landmarks", "cover.png: not"):
        assert any(reason in line for line in faces.skipped)


def test_mixed_sizes_without_landmarks_take_the_usual_size(people):
    (people / "landmarks.csv").unlink()
    before = fhlib.frontal_task(fhlib.load_faces(people))
    for path in people.glob("*/1.png"):
        Image.open(path).resize((276, 336), Image.Resampling.LANCZOS).save(path)
    after = fhlib.frontal_task(fhlib.load_faces(people))
    assert fhlib.psnr(after.train_hr, before.train_hr).min() > 35
    with pytest.raises(ValueError, match="yaw_deg"):
        fhlib.pose_task(fhlib.load_faces(people))


def test_swapped_eyes_name_the_photo(people):
    table = people / "landmarks.csv"
    text = table.read_text("utf-8").replace("left", "#").replace("right", "left")
    table.write_text(text.replace("#", "right"), "utf-8")
    with pytest.raises(ValueError, match=r"ann/0\.png: the eyes are swapped"):
        fhlib.load_faces(people)


def test_layouts_that_could_leak_a_subject_are_refused(people, tmp_path):
    with pytest.raises(ValueError, match="subfolder of their own"):
        fhlib.load_faces(people / "ann")
    (people / "landmarks.csv").unlink()
    for half in ("train", "test"):
        shutil.copytree(people, tmp_path / "split" / half)
    with pytest.raises(ValueError, match="two levels"):
        fhlib.load_faces(tmp_path / "split")


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(FileNotFoundError, match="orl, london, yaleb, feret"):
        fhlib.load_faces("olivetti")
