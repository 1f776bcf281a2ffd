import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import fhlib

PEOPLE = r"^(s\d+)_"
CAMERA = fhlib.Degradation.gaussian(4, size=9, sigma=1.8)


@pytest.fixture
def folders(orl, tmp_path):
    """Eight people with two pairs each: HR as TIFF, and LR as PNG with its name in capitals."""
    lr, hr = tmp_path / "LR", tmp_path / "HR"
    lr.mkdir()
    hr.mkdir()
    for number, photo in enumerate(orl.photos[:75:5] + orl.photos[76:77]):
        name, pixels = f"{photo.subject}_{number}", photo.read()
        Image.fromarray(pixels).save(hr / f"{name}.tif")
        Image.fromarray(np.uint8(np.rint(255 * CAMERA(pixels)))).save(lr / f"{name.upper()}.png")
    return lr, hr


def test_folds_pair_by_name_and_test_every_pair_once(folders):
    tasks = fhlib.folds(fhlib.paired_task, *folders, people=PEOPLE)
    assert [(len(task.train), len(task.test)) for task in tasks] == [(12, 4)] * 4
    files = sorted(file for task in tasks for file in task.test.files)
    assert files == sorted(path.name for path in folders[0].iterdir())
    for task in tasks:
        assert_allclose(task.test_lr, CAMERA(task.test_hr), atol=0.51 / 255)
        assert_array_equal(task.test_lr[0], fhlib.read_image(folders[0] / task.test.files[0]))
        assert [file.lower().split("_")[0] for file in task.test.files] == list(task.test_subjects)
        assert set(task.validation().test_subjects) < set(task.train_subjects)
    table = fhlib.evaluate([fhlib.Bicubic(), fhlib.LcR()], tasks, cache=False)
    assert len(table) == 32 and table.psnr.min() > 18


def test_the_degradation_is_estimated_from_the_training_pairs_alone(folders):
    task = fhlib.paired_task(*folders, people=PEOPLE, fold=2)
    estimated, guessed = (
        255 * each.misfit(task.test_lr, task.test_hr)
        for each in (task.degradation, fhlib.Degradation.box(4))
    )
    assert estimated.max() < 1 < 3 < guessed.min()
    for file in task.test.files:
        Image.open(folders[0] / file).rotate(180).save(folders[0] / file)
    assert fhlib.paired_task(*folders, people=PEOPLE, fold=2).degradation == task.degradation
    assert fhlib.paired_task(*folders, people=PEOPLE, degradation=CAMERA).degradation is CAMERA
    with pytest.raises(ValueError, match="of scale 4"):
        fhlib.paired_task(*folders, people=PEOPLE, degradation=fhlib.Degradation.box(2))


def test_people_come_from_subfolders_or_a_table_of_some_hr_files(folders, tmp_path):
    names = sorted(path.name for path in folders[1].iterdir())
    (tmp_path / "who.txt").write_text("\n".join(f"{name} {name[:2]}" for name in names[:8]))
    with pytest.warns(UserWarning, match="skipped 8"):
        task = fhlib.paired_task(*folders, people=tmp_path / "who.txt", max_training_faces=4)
    assert task.name == "LR to HR, fold 0, trained on 4 of 6 faces"
    with pytest.raises(ValueError, match="one-photo-each"):
        fhlib.paired_task(*folders)
    for path in [path for folder in folders for path in folder.iterdir()]:
        (path.parent / path.name[:2]).mkdir(exist_ok=True)
        path.rename(path.parent / path.name[:2] / path.name)
    assert set(fhlib.paired_task(*folders).test_subjects) < {f"s{n}" for n in range(1, 9)}


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (lambda lr, hr: (lr / "S1_0.png").unlink(), r"no readable partner.*s1_0\.tif"),
        (lambda lr, hr: (hr / "s1_0.tif").write_text(""), r"no readable partner.*S1_0\.png"),
        (lambda lr, hr: shutil.copy(lr / "S1_0.png", lr / "S1_0.jpg"), "the same partner"),
        (lambda lr, hr: Image.new("L", (9, 9)).save(lr / "S1_0.png"), r"S1_0\.png is 9 wide"),
        (lambda lr, hr: shutil.copy(hr / "s1_0.tif", hr / "s2_2.tif"), r"s1_0\.tif and s2_2\.tif"),
        (lambda lr, hr: shutil.copy(lr / "S1_0.png", lr / "S2_2.png"), r"S1_0\.png and S2_2\.png"),
        (lambda lr, hr: shutil.rmtree(lr), "LR' is not a folder"),
    ],
)
def test_a_fault_names_its_files(folders, fault, cause):
    fault(*folders)
    with pytest.raises((ValueError, FileNotFoundError), match=cause):
        fhlib.paired_task(*folders, people=PEOPLE)


def test_swapped_folders_are_refused(folders):
    for lr, hr in (folders[::-1], folders[1:] * 2):
        with pytest.raises(ValueError, match="pass the LR folder first"):
            fhlib.paired_task(lr, hr, people="one-photo-each")
