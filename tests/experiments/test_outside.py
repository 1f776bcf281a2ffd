"""Results made by another program, scored beside ours."""

from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import fhlib


@pytest.fixture
def rival(tiny, tmp_path):
    """An outside program that repeats each pixel, and names its results as some tools do."""
    fhlib.write_inputs(tiny, tmp_path / "in")
    (tmp_path / "out").mkdir()
    for path in (tmp_path / "in").iterdir():
        result = Image.open(path).resize((24, 24), Image.Resampling.NEAREST).convert("RGB")
        result.save(tmp_path / "out" / f"{path.stem}_out.TIF")
    (tmp_path / "out" / "log.txt").touch()
    return fhlib.OutsideResults(str(tmp_path / "out"), str(tmp_path / "in"))


def test_each_result_is_scored_against_its_own_face(rival, tiny):
    expected = np.kron(np.rint(255 * tiny.test_lr) / 255, np.ones((4, 4)))
    table = fhlib.evaluate(rival, tiny)
    np.testing.assert_allclose(table.psnr, fhlib.psnr(expected, tiny.test_hr))
    assert list(table.file) == list(tiny.test.files) and table.file[0].endswith(".pgm")
    explorer = fhlib.explore.Comparison(tiny, {"theirs": rival}, face=3)
    np.testing.assert_allclose(explorer.result["theirs"], expected[3])


@pytest.mark.parametrize("cache", [True, "named"])
def test_new_results_are_read_again(rival, tiny, tmp_path, cache):
    before = fhlib.evaluate(rival, tiny, cache=cache).psnr
    Image.new("L", (24, 24)).save(next((tmp_path / "out").glob("*.TIF")))
    assert (fhlib.evaluate(rival, tiny, cache=cache).psnr != before).sum() == 1


def test_a_missing_doubled_or_wrongly_sized_file_is_named(rival, tiny, tmp_path):
    path = next((tmp_path / "out").glob("*.TIF"))
    name = path.stem.removesuffix("_out")
    Image.new("L", (30, 24)).save(path)
    with pytest.raises(ValueError, match=f"{path.name} is 30 wide and 24 high"):
        fhlib.evaluate(rival, tiny)
    Image.new("L", (24, 24)).save(path.with_name(f"{name}.png"))
    with pytest.raises(ValueError, match=f"{name}.png and {path.name}"):
        fhlib.evaluate(rival, tiny)
    path.unlink()
    path.with_name(f"{name}.png").unlink()
    with pytest.raises(ValueError, match=f"no result for {name}.png"):
        fhlib.evaluate(rival, tiny)


def test_results_of_other_inputs_are_refused(rival, tiny, tmp_path):
    occluded = tiny.with_damage(fhlib.damage.Band())
    with pytest.raises(ValueError, match="very task and damage"):
        fhlib.evaluate(rival, occluded)
    with pytest.raises(FileExistsError, match="choose a new folder"):
        fhlib.write_inputs(occluded, tmp_path / "in")
    fhlib.write_inputs(tiny, tmp_path / "in")


def test_names_that_would_collide_stay_apart(tiny, tmp_path):
    files = np.array(["a/1.jpg", "A_1.png", "../a/1", "zoë.v2.png"])
    fhlib.write_inputs(replace(tiny, test=replace(tiny.test[:4], files=files)), tmp_path / "in")
    names = {path.name for path in (tmp_path / "in").iterdir()}
    assert names == {"a_1.png", "A_1(2).png", "_a_1.png", "zoë_v2.png"}
