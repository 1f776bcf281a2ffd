import numpy as np
import pytest
from numpy.testing import assert_allclose

from fhlib.imaging import finding

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def scenes():
    pytest.importorskip("torch")
    from tools.finder_examples import draw_scenes

    return draw_scenes(3, np.random.default_rng(0))


@pytest.mark.parametrize("name", ["scanner", "checker"])
def test_numpy_runs_what_torch_trained(scenes, monkeypatch, name):
    from tools import train_finder

    monkeypatch.setattr(train_finder, "IS_FAST_IN_16_BITS", False)
    network = train_finder.train(name, scenes, share=0.001).eval()
    greys = scenes[None, :60, :70]
    arrays = list(network.arrays())
    result = finding.run(finding.as_layers(arrays), greys.numpy())
    assert_allclose(result, network(greys).detach(), atol=0.01)
    with np.load(finding.WEIGHTS[name]) as shipped:
        assert [array.shape for array in shipped.values()] == [array.shape for array in arrays]
