import re
import shutil
import warnings

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

import fhlib
from fhlib.datasets import load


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


@pytest.fixture
def lay_out(orl, tmp_path):
    """Makes a folder with a different photo at each path."""

    def make(paths):
        for path, photo in zip(paths.split(","), orl.photos[::7], strict=False):
            file = tmp_path / "set" / f"{path.strip()}.png"
            file.parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(photo.read()).save(file)
        return tmp_path / "set"

    return make


@pytest.mark.parametrize(
    ("size", "name"), [((92, 112), "x.png"), ((92, 112), "x.jpg"), ((23, 28), "x.png")]
)
def test_a_photo_under_two_people_is_refused_with_both_names(people, size, name):
    (people / "landmarks.csv").unlink()
    for source, other in (("ann", "zoë"), ("bob", "cy d")):
        Image.open(people / source / "1.png").resize(size).save(people / other / name)
    with pytest.raises(ValueError, match="same photo under two people") as error:
        fhlib.load_faces(people)
    pairs = str(error.value).splitlines()[1:]
    assert pairs == [f"  ann/1.png and zoë/{name}", f"  bob/1.png and cy d/{name}"]


def test_a_copy_under_the_same_person_is_no_leak(people):
    (people / "landmarks.csv").unlink()
    shutil.copy(people / "ann" / "1.png", people / "ann" / "1 - Copy.png")
    assert len(fhlib.load_faces(people)) == 13


def test_a_photo_of_two_people_may_be_filed_under_each(people):
    both = np.hstack([Image.open(people / person / "0.png") for person in ("ann", "bob")])
    table = people / "landmarks.csv"
    rows = table.read_text("utf-8") + "\nann/both.png,27,50,63,50,45,88,0"
    for person in ("ann", "bob"):
        Image.fromarray(both).save(people / person / "both.png")
    table.write_text(rows + "\nbob/both.png,119,50,155,50,137,88,0", "utf-8")
    assert len(fhlib.load_faces(people)) == 14
    table.write_text(rows + "\nbob/both.png,29,51,62,50,45,86,0", "utf-8")
    with pytest.raises(ValueError, match=r"ann/both\.png and bob/both\.png"):
        fhlib.load_faces(people)


@pytest.mark.parametrize(
    ("paths", "cause"),
    [
        ("train/ann/1, train/bob/1, train/loose, test/ann/2, test/bob/2", "two levels"),
        ("train/ann/1, train/bob/1, test/ann/2, test/bob/2, val/ann/3", "two levels"),
        ("monday/ann/1, tuesday/Ann/2, friday/bob/1", "two levels"),
        ("staff/ann/1, staff/bob/1, guests/cy/1", "two levels"),
        ("ann/1, bob/1, cy/1, sharpened/ann/1", "two levels of subfolders, as in sharpened/ann"),
        ("p00/1, p00 - Copy/2, p01/1", "p00/1.png and p00 - Copy/2.png"),
        ("p00/1, p00 copy 2/2, p01/1", "one person's"),
        ("7/1, 007/2, 8/1", "one person's"),
        ("P0/1, p0/2, p1/1", "P0/1.png and p0/2.png"),
        ("zo\u00eb/1, zoe\u0308/2, ann/1", "one person's"),
        ("LR/1, LR/2, HR/1, HR/2", "HR/1.png and of LR/1.png.*paired_task"),
        ("train/1, val/2", "not named like a person"),
        ("ann/1, bob/1, results/1", "results/1.png is not named like a person"),
    ],
)
def test_a_layout_with_two_readings_is_refused(lay_out, paths, cause):
    folder = lay_out(paths)
    if len(list(folder.iterdir())) < len({path.split("/")[0] for path in paths.split(", ")}):
        pytest.skip("this file system takes the two spellings for one name")
    with pytest.raises(ValueError, match=cause):
        fhlib.load_faces(folder)


@pytest.mark.parametrize(
    "paths",
    [
        "ann/raw/1, ann/raw/2, bob/raw/1, Val/raw/1",
        "ann/2019/1, ann/2020/1, bob/1, Val/1",
        "ann/ann/1, ann/2, bob/work/1, Val/home/1",
    ],
)
def test_albums_inside_peoples_folders_are_no_second_reading(lay_out, paths):
    assert sorted(fhlib.load_faces(lay_out(paths)).subjects) == ["Val", "ann", "ann", "bob"]


def test_the_advice_on_two_levels_can_be_followed(lay_out):
    folder = lay_out("train/ann/1, train/bob/1, test/ann/2, test/bob/2")
    with pytest.raises(ValueError, match="two levels") as error:
        fhlib.load_faces(folder)
    outer, inner = re.findall('people="(.*?)"', str(error.value))
    assert set(fhlib.load_faces(folder, people=outer).subjects) == {"train", "test"}
    assert set(fhlib.load_faces(folder, people=inner).subjects) == {"ann", "bob"}


def test_links_thumbnails_and_our_own_results_are_not_people(people, orl):
    (people / "landmarks.csv").unlink()
    (people / "best").mkdir()
    (people / "best" / "her").symlink_to(people / "zoë")
    shutil.copytree(people / "ann", people / "@eaDir")
    portrait = fhlib.Studio("bicubic", orl.without(orl.subjects[20:])).hallucinate(
        orl.photos[0].read(), None
    )
    portrait.save(people / "sharp" / "0.png")
    with pytest.warns(UserWarning, match="skipped 5"):
        assert list(fhlib.load_faces(people).by_subject()) == ["ann", "bob", "cy d", "zoë"]
    (people / "best" / "one.png").symlink_to(people / "bob" / "2.png")
    with pytest.raises(ValueError, match=r"best/one\.png and bob/2\.png"):
        fhlib.load_faces(people)


def test_a_blank_yaw_is_not_frontal(people):
    clean = fhlib.load_faces(people)
    turned = max(clean.by_subject()["ann"], key=lambda photo: abs(photo.yaw))
    table = people / "landmarks.csv"
    text = table.read_text("utf-8")
    table.write_text(re.sub(rf"(?m)^({turned.name}.*,).*$", r"\1", text), "utf-8")
    with pytest.warns(UserWarning, match=f"{turned.name}: its yaw_deg is blank"):
        faces = fhlib.load_faces(people)
    assert {p.name for p in clean.photos} - {p.name for p in faces.photos} == {turned.name}
    table.write_text(re.sub(r"(?m)(png.*,).*$", r"\1", text), "utf-8")  # as if it had no column
    assert len(fhlib.load_faces(people)) == 12


@pytest.mark.parametrize(
    ("paths", "subjects"),
    [
        ("1, 2, 3", 3),
        ("ann/1, ann/2, bob/1, loose", 3),
        ("train/ann/1, train/bob/1, test/ann/2", 3),
    ],
)
def test_training_alone_takes_any_folder(lay_out, paths, subjects):
    folder = lay_out(paths)
    faces = load.load_training_faces(folder)
    assert (len(faces), len(faces.by_subject())) == (paths.count(",") + 1, subjects)
    shutil.copy(next(folder.rglob("*.png")), folder / "again.png")
    assert len(load.load_training_faces(str(folder))) == len(faces) + 1


def test_a_long_load_shows_progress(people, monkeypatch, capsys):
    monkeypatch.setattr("fhlib.progress.PATIENCE_SECONDS", 0)
    fhlib.frontal_task(fhlib.load_faces(people))
    shown = "".join(capsys.readouterr())
    assert "Reading photos" in shown and "Preparing faces" in shown


def test_loading_and_evaluating_change_no_warning_filter(people, monkeypatch):
    monkeypatch.setattr("fhlib.threads.thread_count", lambda: 4)  # filters are not thread-safe
    for _ in range(2):  # other packages set their own filters the first time
        warnings.resetwarnings()
        fhlib.evaluate(fhlib.Bicubic(), fhlib.frontal_task(fhlib.load_faces(people)), cache=False)
    assert warnings.filters == []
