import numpy as np
import pytest
from numpy.testing import assert_allclose

import fhlib
from fhlib.explore.widgets.restorer_explorer import RestorerExplorer


def test_every_control_changes_the_input_and_the_result_is_studios(pose):
    explorer, studio = RestorerExplorer(pose.test_hr[::2]), fhlib.Studio()
    changes = {"face": 3, "size": 40, "blur": 0, "noise": 0.05, "quality": 30}
    changes |= {"surprise": "a band", "upside_down": True}
    assert changes.keys() == explorer.controls.keys()
    for name, value in changes.items():
        before = explorer.lr
        explorer.controls[name].value = value
        assert not explorer.message and not np.array_equal(explorer.lr, before)
        assert_allclose(explorer.result, studio.hallucinate(explorer.lr, None).result, atol=1e-4)


def test_faces_of_another_size_are_refused(frontal):
    with pytest.raises(ValueError, match="stack of 80x80"):
        RestorerExplorer(frontal.test_hr)
