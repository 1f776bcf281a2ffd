import io

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from scipy import ndimage

from fhlib import damage

GREY = np.full((100, 100), 0.5)
RANDOM = [damage.Block(), damage.Impulses(), damage.Shift(), damage.Noise()]


@pytest.mark.parametrize("piece", [*RANDOM, damage.Band(), damage.Blur(), damage.JPEG()], ids=repr)
def test_a_piece_is_seeded_and_leaves_its_input_alone(piece, pose):
    face = pose.test_lr[0].copy()
    first, again, other = (piece(face, random=seed) for seed in (1, 1, 2))
    assert_array_equal(face, pose.test_lr[0])
    assert_array_equal(first, again)
    assert np.array_equal(first, other) == (piece not in RANDOM)
    assert not np.allclose(first, face) and 0 <= first.min() <= first.max() <= 1


def test_each_piece_does_as_much_as_it_says(pose):
    assert_array_equal(np.argwhere(damage.Band()(GREY[:20, :20]) == 0)[[0, -1]], [[3, 3], [6, 16]])
    assert np.sum(damage.Block(0.3)(GREY) != 0.5) == 900
    hit = damage.Impulses(0.2)(GREY)
    assert (np.mean(hit == 0), np.mean(hit == 1)) == pytest.approx((0.1, 0.1), abs=0.01)
    assert damage.Noise(0.05)(GREY).std() == pytest.approx(0.05, rel=0.03)
    spot = damage.Blur(3)(np.pad([[1.0]], 20))
    assert np.arange(-20, 21) ** 2 @ spot.sum(axis=0) == pytest.approx(9, rel=0.01)
    moved = np.subtract(ndimage.center_of_mass(damage.Shift(1.5)(spot)), 20)
    assert np.linalg.norm(moved) == pytest.approx(1.5, abs=0.01)
    file, pixels = io.BytesIO(), np.rint(255 * pose.test_hr[0]).astype(np.uint8)
    Image.fromarray(pixels).save(file, "JPEG", quality=20)
    assert_allclose(damage.JPEG(20)(pixels), np.asarray(Image.open(file)) / 255)


def test_a_task_is_damaged_in_its_probes_alone(pose):
    def speckle(face, random):
        return face * random.random(face.shape)

    task = pose.with_damage([np.fliplr, damage.Band()])
    assert_array_equal(task.test_lr[3], damage.Band()(pose.test_lr[3, :, ::-1]))
    assert (task.validation().test_lr[:, 5, 10] == 0).all()
    assert task.train is pose.train and task.test_hr is pose.test_hr
    assert_array_equal(pose.with_damage(speckle).test_lr, pose.with_damage(speckle).test_lr)


@pytest.mark.parametrize(
    ("bad", "advice"),
    [
        (damage.Band, "pass a function"),
        ("band", "pass a function"),
        (np.diff, "diff made a .* keep its size"),
        (lambda face: 255 * face, "result of <lambda> runs from"),
    ],
)
def test_bad_damage_is_named(bad, advice):
    with pytest.raises((TypeError, ValueError), match=advice):
        damage.spoil(GREY, bad)
