import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import polar
from scipy.signal import correlate

from fhlib.methods.beyond import network, variations
from fhlib.methods.beyond.restorer import resized, shipped_restorer


def test_convolve_is_scipys_correlation(rng):
    x, filters = rng.normal(size=(2, 5, 7, 3)), rng.normal(size=(4, 3, 3, 3))
    result = network.convolve(x, filters)
    for n, out in np.ndindex(2, 4):
        expected = sum(correlate(x[n, ..., c], filters[out, ..., c], "same") for c in range(3))
        assert_allclose(result[n, ..., out], expected)


def test_each_output_channel_is_one_pixel_of_its_cell(rng):
    face = rng.random((6, 8))
    copy = np.zeros((4, 3, 3, 4))
    copy[:, 1, 1] = np.eye(4)
    weights = {"first": copy, "positions": 0, "last": copy / network.DETAIL_SIZE}
    weights |= {name: [] for name in ("inner", "bias", "outer", "gate")}
    cells = np.dstack([face[down::2, across::2] for down in range(2) for across in range(2)])
    assert_allclose(network.forward(weights, cells[None])[0], face)


def test_the_network_ignores_brightness_and_knows_position(pose):
    weights, enlarged = shipped_restorer().weights, resized(pose.test_lr[0], (80, 80))
    detail = network.missing_detail(weights, enlarged, (20, 20))
    assert_allclose(network.missing_detail(weights, enlarged + 0.1, (20, 20)), detail, atol=1e-5)
    lost = weights | {"positions": weights["positions"][::-1]}
    assert np.abs(network.missing_detail(lost, enlarged, (20, 20)) - detail).max() > 0.01


def test_moving_keeps_a_face_about_where_it_was(rng):
    y, x = np.indices((160, 120))
    spot = np.exp(-((y - 59.5) ** 2 + (x - 59.5) ** 2) / 50)
    copies = np.array([variations.moved(spot, rng, (80, 60)) for _ in range(200)])
    places = np.array([np.unravel_index(copy.argmax(), copy.shape) for copy in copies])
    assert_allclose(places.mean(axis=0), [29.5, 29.5], atol=0.5)
    assert_allclose(places.std(axis=0), 80 * variations.SHIFT, rtol=0.3)


@pytest.mark.slow
def test_pytorch_trains_the_function_that_numpy_runs(pose):
    torch = pytest.importorskip("torch")
    weights = shipped_restorer().weights
    inputs = np.stack([network.describe(resized(lr, (80, 80)), lr.shape, 4) for lr in pose.test_lr])
    tensors = {name: torch.tensor(array) for name, array in weights.items()}
    by_torch = network.forward(tensors, torch.tensor(inputs), network.convolve_tensors)
    assert_allclose(network.forward(weights, inputs), by_torch.numpy(), atol=1e-4)


@pytest.mark.slow
def test_a_layers_step_is_the_polar_factor_of_its_gradient(rng):
    torch = pytest.importorskip("torch")
    gradient = torch.tensor(rng.normal(size=(2, 4, 3, 3, 4)))
    step = network._orthogonal_momentum(torch.zeros_like(gradient))(gradient)
    for block in range(2):
        expected = polar(gradient[block].numpy().reshape(4, -1))[0]
        assert_allclose(step[block].numpy().reshape(4, -1), expected, atol=1e-4)


@pytest.mark.slow
def test_training_that_diverges_stops_and_says_so():
    pytest.importorskip("torch")
    face = np.random.default_rng(0).random((8, 8))
    ruined = network.Example(face, (2, 2), np.full((8, 8), np.nan))
    with pytest.raises(ArithmeticError, match="diverged at step 0"):
        network.train(lambda random: ruined, cell=4, channels=4, blocks=1, steps=3, seed=0)
