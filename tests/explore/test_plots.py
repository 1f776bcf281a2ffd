import importlib
import inspect
import io
from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from fhlib.explore import figures, plots


def test_images_share_one_grey_scale(shown):
    plots.show({"dark": np.full((2, 2), 0.1), "light": np.full((2, 2), 200, np.uint8)})
    dark, light = shown[0].axes
    assert (dark.get_title(), light.get_title()) == ("dark", "light")
    assert dark.images[0].get_clim() == light.images[0].get_clim() == (0, 1)
    assert light.images[0].get_array().max() == 200 / 255


def test_grids_wrap_and_rows_are_titled(shown):
    plots.show(np.zeros((5, 2, 2)), columns=3)
    plots.show(np.zeros((2, 3, 2, 2)), ["a", "b", "c"], row_titles=["LR", "HR"])
    assert [ax.get_subplotspec().rowspan.start for ax in shown[0].axes] == [0, 0, 0, 1, 1]
    assert [ax.get_ylabel() for ax in shown[1].axes] == ["LR", "", "", "HR", "", ""]


def test_signed_maps_share_a_scale_centred_on_zero(shown):
    plots.show_signed([np.eye(2), -3 * np.eye(2)], label="error")
    *maps, bar = shown[0].axes
    assert [ax.images[0].get_clim() for ax in maps] == [(-3, 3)] * 2
    assert bar.get_ylabel() == "error"


def test_lines_have_their_own_x_or_the_shared_one(shown):
    series = {"a": [1, 2], "b": ([7, 8], [3, 4])}
    plots.show_lines(series, x=[5, 6], xlabel="x", ylabel="y", levels={"c": 9})
    ax = shown[0].axes[0]
    assert [list(line.get_xdata()) for line in ax.lines[:2]] == [[5, 6], [7, 8]]
    assert [text.get_text() for text in ax.get_legend().texts] == ["a", "b", "c"]


def test_something_that_is_no_image_is_refused():
    with pytest.raises(ValueError, match="pass an image"):
        plots.show([1, 2, 3])


def test_greys_stay_grey_beside_many_colours(rng):
    greys, colours = rng.integers(256, size=(100, 100, 1)), rng.integers(256, size=(100, 100, 3))
    drawing = Figure((2, 1), dpi=100)
    drawing.figimage(np.hstack([greys.repeat(3, axis=2), colours]).astype(np.uint8))
    saved = np.asarray(Image.open(io.BytesIO(figures.to_png(drawing))).convert("RGB"), int)
    assert np.ptp(saved[:, :100], axis=2).max() == 0
    assert np.abs(saved[:, :100] - greys).max() <= 1
    assert np.abs(saved[:, 100:] - colours).mean() < 20


@pytest.mark.parametrize(
    ("ending", "start"), [("pdf", b"%PDF"), ("SVG", b"<?xml"), ("png", b"\x89PNG")]
)
def test_a_plot_is_saved_and_its_figure_returned(tmp_path, capsys, ending, start):
    path = tmp_path / "new folder" / f"figure.{ending}"
    drawing = plots.show({"title": np.eye(4)}, path=path)
    assert path.read_bytes().startswith(start)
    assert isinstance(drawing, Figure) and drawing.axes[0].get_title() == "title"
    assert capsys.readouterr() == ("", "")
    with pytest.raises(ValueError, match=r"end it in \.pdf"):
        plots.show(np.eye(4), path=tmp_path / "figure")


def test_a_script_is_told_how_to_save_and_gets_no_bytes(capsys):
    plots.show(np.eye(4))
    printed = capsys.readouterr()
    assert printed.out == "" and "path=" in printed.err and len(printed.err) < 100


def test_a_cells_last_figure_shows_once_and_again_after_a_change(shown):
    drawing = plots.show(np.eye(4))
    drawing._ipython_display_()
    assert len(shown) == 1
    drawing.axes[0].set_title("changed")
    drawing._ipython_display_()
    assert len(shown) == 2


def test_every_plot_takes_a_path():
    wrapper = plots.show.__code__
    for file in Path(plots.__file__).parent.glob("*_plots.py"):
        module = importlib.import_module(f"fhlib.explore.{file.stem}")
        for name, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__ and "plots.figure(" in inspect.getsource(
                function
            ):
                assert function.__code__ is wrapper or name.startswith("_"), name
