import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose
from skimage.metrics import peak_signal_noise_ratio

from fhlib import psnr, ssim


def literal_ssim(a, b):
    bell = np.exp(-(np.arange(-5, 6) ** 2) / (2 * 1.5**2))
    window = np.outer(bell, bell) / bell.sum() ** 2

    def mean(image):
        return (sliding_window_view(image, (11, 11)) * window).sum(axis=(2, 3))

    ma, mb, c1, c2 = mean(a), mean(b), 0.01**2, 0.03**2
    spread, covariance = mean(a * a + b * b) - ma**2 - mb**2, mean(a * b) - ma * mb
    return np.mean(
        (2 * ma * mb + c1) * (2 * covariance + c2) / (ma**2 + mb**2 + c1) / (spread + c2)
    )


def test_scores_match_their_definitions_face_by_face(pose):
    a, b = pose.train_hr[:3], pose.train_hr[3:6]
    pairs = list(zip(a, b, strict=True))
    assert_allclose(psnr(a, b), [peak_signal_noise_ratio(*pair, data_range=1) for pair in pairs])
    assert_allclose(ssim(a, b), [literal_ssim(*pair) for pair in pairs])


def test_a_perfect_result(pose):
    assert psnr(pose.test_hr[0], pose.test_hr[0]) == np.inf
    assert ssim(pose.test_hr[0], pose.test_hr[0]) == pytest.approx(1)


def test_different_shapes_are_refused_not_broadcast(pose):
    with pytest.raises(ValueError, match="same shape"):
        psnr(pose.test_hr, pose.test_hr[0])


@pytest.mark.parametrize("channels", [1, 3, 4])
def test_a_colour_image_is_not_taken_for_a_stack(channels, rng):
    image = rng.random((80, 80, channels))
    with pytest.raises(ValueError, match="like a colour image"):
        psnr(image, image / 2)
