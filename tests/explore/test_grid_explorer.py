import numpy as np
import pytest

import fhlib
from fhlib.explore.widgets.grid_explorer import GridExplorer


@pytest.mark.parametrize(("kind", "offset"), [("box", 1.5), ("gaussian", 1.0), ("matlab", 2.0)])
def test_the_true_offset_gives_the_librarys_bicubic_and_beats_wrong_ones(orl, kind, offset):
    face = orl.photos[0].face((80, 80))
    explorer = GridExplorer(face)
    explorer.controls["kind"].value = kind
    scores = []
    for guess in (offset - 1, offset + 1, offset):
        explorer.controls["offset"].value = guess
        scores.append(fhlib.psnr(explorer.result, face))
    degradation = fhlib.Degradation(kind, 4)
    assert explorer.model == degradation
    assert np.allclose(explorer.result, degradation.enlarge(degradation(face)).clip(0, 1))
    assert np.argmax(scores) == 2


def test_a_size_that_does_not_divide_shows_a_message():
    explorer = GridExplorer(np.zeros((30, 30)))
    assert "multiple of 4" in explorer.message
    assert explorer.result is None
