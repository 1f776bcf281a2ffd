import importlib.util

import pytest

TRAINER = """
import numpy as np
from fhlib.weight_cache import trained_once

calls = []

@trained_once(helper)
def train(size):
    calls.append(size)
    return {"w": np.full(size, helper.VALUE, np.float32)}
"""


def imported(path, **names):
    spec = importlib.util.spec_from_file_location(path.stem, path)
    module = importlib.util.module_from_spec(spec)
    vars(module).update(names)
    exec(compile(path.read_text(), path, "exec"), vars(module))
    return module


@pytest.mark.slow
def test_weights_follow_the_code_that_was_imported(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.setenv("FHLIB_CACHE", str(tmp_path))
    trainer, helper = tmp_path / "trainer.py", tmp_path / "helper.py"
    trainer.write_text(TRAINER)
    helper.write_text("VALUE = 1")
    old, unchanged = (imported(trainer, helper=imported(helper)) for _ in range(2))
    helper.write_text("VALUE = 2")
    assert old.train(2)["w"].tolist() == unchanged.train(2)["w"].tolist() == [1, 1]
    assert (old.calls, unchanged.calls) == ([2], [])
    assert imported(trainer, helper=imported(helper)).train(2)["w"].tolist() == [2, 2]
