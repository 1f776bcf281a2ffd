import numpy as np
from numpy.testing import assert_allclose

from fhlib.explore.photo_plots import show_faces


def test_a_face_is_marked_where_align_would_crop_it(shown):
    face = np.array([[20, 20], [59, 20], [39.5, 61]])  # as in an aligned crop
    show_faces(np.zeros((70, 200, 3)), [face, face + 100])
    (ax,) = shown[0].axes
    assert_allclose(ax.patches[0].get_xy()[[0, 2]], [[-0.5, -0.5], [79.5, 79.5]])
    assert_allclose(ax.lines[0].get_xydata(), face)
    assert [text.get_text() for text in ax.texts] == ["1", "2"]
    assert ax.get_ylim() == (69.5, -0.5)


def test_a_photo_with_no_face_is_shown_bare(shown):
    show_faces(np.zeros((30, 20)), [])
    assert len(shown[0].axes[0].images) == 1 and not shown[0].axes[0].patches
