import base64
import io
import re
import warnings
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from fhlib.explore.widgets import inputs
from fhlib.explore.widgets.charts import Bars, Curves
from fhlib.explore.widgets.explorer import STILLS_VARIABLE, Explorer
from fhlib.explore.widgets.panels import Picture, SignedMap, Text
from fhlib.methods.base import MissingExtraError

AWKWARD = r"<b>Tom & $\Jerry$</b>"


class Dimmer(Explorer):
    def __init__(self):
        self.trouble, self.clicks, self.draws = lambda: None, [], 0
        super().__init__({"level": inputs.slider("level", 0.5, 0, 1, 0.25)})
        self.sent = []
        self.canvas.send = self.sent.append

    def draw(self):
        self.trouble()
        self.draws += 1
        self.model = self.result = np.full((4, 6), self.values["level"])
        clicked = Picture(self.result, on_click=lambda x, y: self.clicks.append((x, y)))
        return [[Text("a face"), clicked]]


def raising(error):
    def trouble():
        raise error

    return trouble


def pixels(html):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(re.search('base64,(.*?)"', html)[1]))))


def lines(chart):
    """Each drawn line's points, as fractions of the plotting area from its bottom left."""
    paths = ElementTree.fromstring(chart.body()).find("svg")
    moves = [move for path in paths for move in path.get("d").split("M")[1:]]
    points = [np.array([point.split() for point in move.split("L")], float) for move in moves]
    return [(0, 1) + line / chart.area[2:] * (1, -1) for line in points]


def test_a_control_says_busy_and_then_sends_the_new_picture():
    explorer = Dimmer()
    explorer.controls["level"].value = 1
    busy, frame = explorer.sent
    assert busy == {"busy": True} and not frame["busy"]
    assert (pixels(frame["rows"][0][1]) == 255).all()


@pytest.mark.parametrize("kind", [ValueError, MissingExtraError])
def test_an_impossible_setting_shows_a_message_until_it_is_mended(kind):
    explorer = Dimmer()
    explorer.trouble = raising(kind("lower it"))
    explorer.controls["level"].value = 1
    assert explorer.sent[-1]["message"] == explorer.message == "lower it"
    assert explorer.model is None and explorer.result is None
    explorer.trouble = lambda: None
    explorer.controls["level"].value = 0
    assert explorer.sent[-1]["message"] == "" and not explorer.result.any()


def test_a_bug_is_shown_and_raised():
    explorer = Dimmer()
    explorer.trouble = raising(KeyError("oops"))
    with pytest.raises(KeyError):
        explorer.controls["level"].value = 1
    assert "KeyError" in explorer.sent[-1]["message"] and not explorer.sent[-1]["busy"]


def test_a_warning_is_shown_under_the_panels():
    explorer = Dimmer()
    explorer.trouble = lambda: warnings.warn("it stalled", stacklevel=1)
    explorer.refresh()
    assert explorer.rows[-1][0].text == "it stalled" and explorer.result is not None


def test_a_change_that_moves_a_control_draws_once():
    explorer = Dimmer()
    explorer.refresh(lambda: explorer.controls["level"].set_trait("value", 0))
    assert explorer.draws == 2 and not explorer.result.any()


def test_the_browser_gets_the_panels_on_opening_and_its_clicks_arrive():
    explorer = Dimmer()
    explorer.canvas._handle_custom_msg({"kind": "open"}, [])
    assert pixels(explorer.sent[0]["rows"][0][1]).shape == (4, 6)
    explorer.canvas._handle_custom_msg({"kind": "click", "row": 0, "column": 1, "x": 5, "y": 2}, [])
    assert explorer.clicks == [(5, 2)] and explorer.draws == 2


def test_only_the_refresh_tool_gets_a_picture_to_save(monkeypatch):
    explorer, shown = Dimmer(), []
    monkeypatch.setattr(
        "fhlib.explore.widgets.explorer.display", lambda *outputs, raw: shown.append(outputs)
    )
    monkeypatch.delenv(STILLS_VARIABLE, raising=False)
    explorer._ipython_display_()
    assert "widget-view" in str(shown) and "image/png" not in str(shown)
    assert "base64" not in str(explorer.canvas.get_state())
    monkeypatch.setenv(STILLS_VARIABLE, "1")
    explorer._ipython_display_()
    assert [set(output) for output in shown[1]] == [{"image/png", "text/plain"}]


def test_text_stays_text_in_the_widget_and_the_still():
    labels = {"xlabel": AWKWARD, "ylabel": AWKWARD}
    explorer = Dimmer()
    explorer.rows = [
        [Picture(np.eye(2), AWKWARD, AWKWARD), SignedMap(np.eye(2), AWKWARD, numbers=True)],
        [Curves({AWKWARD: [1, 2]}, AWKWARD, **labels), Bars({AWKWARD: [1]}, **labels)],
        [Text(AWKWARD, AWKWARD)],
    ]
    for panel in (panel for row in explorer.rows for panel in row):
        assert "<b>" not in panel.html() and "&lt;b&gt;Tom &amp;" in panel.html()
    assert Image.open(io.BytesIO(explorer.still())).format == "PNG"


def test_pictures_keep_their_grey_scale_and_colours():
    ramp = np.array([[-1, 0.2, 0.4, 2]])
    assert pixels(Picture(ramp).html()).tolist() == [[0, 51, 102, 255]]
    assert pixels(Picture(ramp, limits=(0.2, 0.4)).html()).tolist() == [[0, 0, 255, 255]]
    assert pixels(Picture(np.uint16([[0, 65535]])).html()).tolist() == [[0, 255]]
    assert pixels(Picture(np.uint8([[[9, 8, 7]]])).html()).tolist() == [[[9, 8, 7]]]
    blue, white, red = pixels(SignedMap(np.array([[-3.0, 0, 3]])).html())[0]
    assert blue[2] > blue[0] and red[0] > red[2] and white.min() > 240


def test_a_large_photo_is_sent_small_and_marked_in_its_own_pixels():
    html = Picture(np.zeros((1000, 2000), np.uint8), size=100, points=[(1500, 20)]).html()
    assert pixels(html).shape == (100, 200)
    assert 'viewBox="-0.5 -0.5 2000 1000"' in html and 'cx="1500" cy="20"' in html


def test_charts_put_the_data_where_the_axes_say():
    axes = {"xlabel": "x", "ylabel": "y", "xlim": (0, 4)}
    curves = Curves({"": [1, 0.01, np.nan]}, logy=True, ylim=(1e-4, 1), cursor=3, **axes)
    curve, cursor = lines(curves)
    np.testing.assert_allclose(curve, [[0.25, 1], [0.5, 0.5]], atol=0.002)
    np.testing.assert_allclose(cursor, [[0.75, 0], [0.75, 1]], atol=0.002)
    bars = lines(Bars({"": [1, -1]}, ylim=(-1, 1), **axes))
    np.testing.assert_allclose(bars, [[[0.25, 0.5], [0.25, 1]], [[0.5, 0.5], [0.5, 0]]], atol=0.002)


@pytest.mark.parametrize("values", [[0.0], [0.0, 0.0], [5.0, 5.0], [np.nan, np.inf], []])
@pytest.mark.parametrize("kind", [Curves, Bars])
def test_charts_of_flat_or_missing_values_are_drawn(kind, values):
    for logy in (False, True):
        body = kind({"": values}, xlabel="x", ylabel="y", logy=logy).body()
        assert "nan" not in body and "inf" not in body
