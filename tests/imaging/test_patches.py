import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from fhlib import PatchGrid
from tests.oracles.position_patch import starts


def test_any_grid_matches_the_formula_and_merges_back(rng):
    for _ in range(100):
        shape = tuple(rng.integers(1, 25, 2))
        size = rng.integers(1, min(shape) + 1)
        grid = PatchGrid(shape, size, rng.integers(size))
        assert list(grid.tops) == starts(shape[0], size, grid.overlap)
        assert_array_equal(grid.scaled(3).lefts, 3 * grid.lefts)
        images = rng.random((2, *shape))
        assert_allclose(grid.merge(grid.cut(images)), images)
        row, col = rng.integers(grid.shape)
        assert_array_equal(grid.cut(images)[1, row, col], images[1][grid.window(row, col)])


def test_overlaps_are_averaged():
    patches = np.stack([np.zeros((3, 3)), np.ones((3, 3))])[None]
    assert_allclose(PatchGrid((3, 5), 3, 1).merge(patches)[0], [0, 0, 0.5, 1, 1])


@pytest.mark.parametrize(
    ("size", "overlap", "advice"),
    [(3, 3, "lower overlap"), (21, 1, "lower patch_size"), (2.5, 1, "whole"), (3, -1, "least 0")],
)
def test_impossible_grids_get_advice(size, overlap, advice):
    with pytest.raises(ValueError, match=advice):
        PatchGrid((20, 20), size, overlap)
