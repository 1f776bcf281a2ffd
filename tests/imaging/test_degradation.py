import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import ndimage
from skimage.transform import downscale_local_mean

from fhlib import Degradation
from tests.oracles.tlcr import keys

EVERY = [
    make(scale)
    for make in (Degradation.box, Degradation.gaussian, Degradation.matlab)
    for scale in (2, 3, 4, 8)
]


def literal_resize(image, s):
    for _ in range(2):
        n, rows = len(image), []
        for i in range(round(n * s)):
            taps = np.arange(-20, n + 20)
            weights = np.array([keys(min(s, 1) * ((i + 0.5) / s - 0.5 - j)) for j in taps])
            rows.append(weights @ image[taps.clip(0, n - 1)] / weights.sum())
        image = np.array(rows).T
    return image


def test_box_is_the_block_mean(rng):
    image = rng.random((24, 16))
    assert_allclose(Degradation.box(4)(image), downscale_local_mean(image, 4))


def test_gaussian_keeps_pixels_1_5_9_of_a_mirrored_blur(rng):
    image = rng.random((24, 16))
    y, x = np.mgrid[-3:4, -3:4]
    kernel = np.exp(-(x**2 + y**2) / 2)
    blurred = ndimage.correlate(image, kernel / kernel.sum(), mode="mirror")
    assert_allclose(Degradation.gaussian(4, size=7, sigma=1)(image), blurred[1::4, 1::4])


def test_matlab_is_a_padded_box_then_antialiased_bicubic(rng):
    image = rng.random((24, 16))
    padded = np.pad(image, (1, 2))
    box = sum(padded[a : a + 24, b : b + 16] for a in range(4) for b in range(4)) / 16
    assert_allclose(Degradation.matlab(4)(image), literal_resize(box, 1 / 4))


def test_enlargement_is_keys_bicubic(rng):
    image = rng.random((6, 5))
    assert_allclose(Degradation.box(4).enlarge(image), literal_resize(image, 4), atol=1e-12)


@pytest.mark.parametrize("degradation", EVERY, ids=repr)
@pytest.mark.parametrize("spline", [False, True])
def test_a_ramp_comes_back_unshifted(degradation, spline):
    side = 24 * degradation.scale
    ramp = np.add.outer(np.arange(side), 2 * np.arange(side)) / (3 * side)
    middle = np.s_[side // 3 : -side // 3, side // 3 : -side // 3]
    back = degradation.enlarge(degradation(ramp), spline=spline)
    assert_allclose(back[middle], ramp[middle], atol=1e-4)  # half a pixel would be 3e-3


@pytest.mark.parametrize("degradation", EVERY, ids=repr)
def test_the_adjoint_is_the_transpose(degradation, rng):
    lr, hr = rng.random((5, 3)), rng.random((5 * degradation.scale, 3 * degradation.scale))
    assert_allclose(np.vdot(degradation(hr), lr), np.vdot(hr, degradation.adjoint(lr)))


def test_unsigned_images_are_scaled_by_their_type():
    assert_allclose(Degradation.box(2)(np.full((3, 2, 2), 65535, np.uint16)), np.ones((3, 1, 1)))


def test_a_size_that_does_not_divide_is_refused():
    with pytest.raises(ValueError, match="multiple of 4"):
        Degradation.box(4)(np.zeros((10, 8)))


@pytest.mark.parametrize("operation", ["enlarge", "apply", "adjoint"])
def test_unsigned_pixels_are_scaled(operation, rng):
    pixels, apply = (
        rng.integers(256, size=(8, 8), dtype=np.uint8),
        getattr(Degradation.box(), operation),
    )
    assert_allclose(apply(pixels), apply(pixels / 255))


@pytest.mark.parametrize("scale", [2, 3, 4])
def test_a_degradation_is_estimated_from_noisy_pairs(orl, scale, rng):
    hr, true = orl.faces((48, 48), orl.photos[::10]), Degradation.gaussian(scale, sigma=1.3)
    estimate = Degradation.estimate(
        true(hr[:30]) + rng.normal(0, 0.01, true(hr[:30]).shape), hr[:30]
    )
    assert estimate.offset == pytest.approx(true.offset, abs=0.05)
    assert estimate.misfit(true(hr[30:]), hr[30:]).mean() < 0.008  # mostly at the border
