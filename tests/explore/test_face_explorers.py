"""FaceExplorer, PatchExplorer and Comparison: every control, against the methods run directly."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import fhlib
from fhlib.explore import Comparison, FaceExplorer, PatchExplorer
from fhlib.explore.widgets.explorer import GAP, WIDTH
from fhlib.methods.base import MissingExtraError

SETTINGS = [
    ("lam", 0.1),
    ("eta", 100),
    ("side", "none"),
    ("side", "left"),
    ("error", "l1"),
    ("structure", "frobenius"),
]


@pytest.fixture(scope="module")
def task(pose):
    return replace(pose, train=pose.train[::12], test=pose.test[:4])


def fitted(method, task):
    return method.fit(task.train_lr, task.train_hr, task.degradation)


def panel(explorer, title):
    return next(panel for row in explorer.rows for panel in row if panel.title.startswith(title))


@pytest.mark.parametrize("kind", [FaceExplorer, PatchExplorer, Comparison])
def test_fits_the_window_and_has_a_still_on_square_and_tall_faces(kind, task, frontal):
    for faces in (task, replace(frontal, train=frontal.train[:2])):
        explorer = kind(faces)
        assert explorer.message == ""
        assert all(sum(p.extent[0] + GAP for p in row) <= WIDTH + GAP for row in explorer.rows)
    assert explorer.still().startswith(b"\x89PNG")


@pytest.mark.parametrize("kind", [FaceExplorer, PatchExplorer, Comparison])
def test_bad_arguments_say_what_to_pass(kind, task, orl):
    with pytest.raises(TypeError, match="pose_task"):
        kind(orl)
    with pytest.raises(ValueError, match="from 0 to 3"):
        kind(task, face=4)
    with pytest.raises(TypeError, match="pass"):
        kind(task, fhlib.LcR)


class TestFaceExplorer:
    @pytest.mark.parametrize(("name", "value"), SETTINGS)
    def test_each_parameter_reruns_the_method(self, task, name, value):
        explorer = FaceExplorer(task, face=1)
        before = explorer.result
        explorer.controls[name].value = value
        assert explorer.model.get_params()[name] == value
        expected = fitted(fhlib.N2SOPR(**{name: value}), task).predict(task.test_lr[1])
        assert_allclose(explorer.result, expected)
        assert_allclose(panel(explorer, "N2SOPR").image, expected)
        assert not np.allclose(expected, before)

    def test_face_and_tau_change_the_pictures_and_scores(self, task):
        explorer = FaceExplorer(task)
        explorer.controls["face"].value, explorer.controls["tau"].value = 2, 10
        lr, target = task.test_lr[2], task.test_hr[2]
        assert_allclose(explorer.result, explorer.model.predict(lr))
        lcr = fitted(fhlib.LcR(tau=10), task).predict(lr)
        assert_allclose(panel(explorer, "LcR").image, lcr)
        assert f"{fhlib.psnr(lcr, target):.2f} dB" in panel(explorer, "LcR").caption

    def test_a_click_on_either_resolution_chooses_the_patch_under_it(self, task):
        explorer = FaceExplorer(task, face=0)
        explorer.click(15, 3)
        assert explorer.patch == (1, 7)
        assert_allclose(explorer.weights, explorer.model.weights(task.test_lr[0])[1, 7])
        explorer.click(0, 79, panel(explorer, "Target"))
        assert explorer.patch == (9, 0)
        assert_allclose(panel(explorer, "Target patch").image, task.test_hr[0, 68:, :12])

    def test_starts_from_the_given_method_and_leaves_it_alone(self, task):
        method = fhlib.N2SOPR(lam=0.123, patch_size=2)
        first, second = FaceExplorer(task, method), FaceExplorer(task, method)
        first.controls["lam"].value = 1
        assert (first.model.lam, second.model.lam, method.lam) == (1, 0.123, 0.123)
        assert first.model.patch_size == 2 and not hasattr(method, "grid_")


class TestPatchExplorer:
    @pytest.mark.parametrize(
        ("name", "value"), [*SETTINGS, ("mu", 0.1), ("rho", 1.3), ("patch_size", 4), ("overlap", 0)]
    )
    def test_each_parameter_traces_the_patch_again(self, task, name, value):
        explorer = PatchExplorer(task, face=1)
        before = explorer.result
        explorer.controls[name].value = value
        model = fitted(fhlib.N2SOPR(**{name: value}), task)
        trace = model.trace(task.test_lr[1], *explorer.patch)
        assert_allclose(explorer.result.x, trace.x)
        assert not np.allclose(trace.x[-1], before.x[-1])
        assert_allclose(panel(explorer, "A(x)").image, trace.fit[-1])

    def test_face_and_click_choose_the_patch(self, task):
        explorer = PatchExplorer(task)
        explorer.controls["face"].value = 3
        explorer.click(9, 15)
        assert explorer.patch == (7, 4)
        assert_allclose(panel(explorer, "y").image, task.test_lr[3, 14:17, 8:11])

    @pytest.mark.parametrize("control", ["iteration", "play"])
    def test_scrubbing_shows_that_iteration_of_the_same_trace(self, task, control):
        explorer = PatchExplorer(task)
        trace = explorer.result
        explorer.controls[control].value = 5
        assert explorer.result is trace
        for title, iterates in {"Q": trace.Q, "yQ": trace.aligned, "E": trace.E}.items():
            assert_allclose(panel(explorer, title).image, iterates[4])
        assert panel(explorer, "Residuals").cursor == 5
        assert f"face {np.abs(trace.x[4]).argmax()}:" in explorer.rows[3][1].caption
        explorer.controls["lam"].value = 2
        assert explorer.values["iteration"] == 5

    def test_moving_the_slider_pauses_the_player_and_a_late_tick_is_ignored(self, task):
        controls = PatchExplorer(task).controls
        slider, play = controls["iteration"], controls["play"]
        play.playing, play.value = True, 5
        slider.value = 30
        play.value = 6
        assert (slider.value, play.value, play.playing) == (30, 30, False)
        play.playing, play.value = True, 31
        assert slider.value == 31

    def test_e_and_t_keep_their_colours(self, task):
        explorer = PatchExplorer(task)
        spectra, residuals = panel(explorer, "Singular"), panel(explorer, "Residuals")
        assert list(spectra.series) == list(residuals.series)[:2]

    def test_an_impossible_overlap_is_explained_and_can_be_undone(self, task):
        explorer = PatchExplorer(task)
        explorer.controls["overlap"].value = 3
        assert "overlap" in explorer.message and explorer.result is None
        explorer.controls["patch_size"].value = 4
        assert explorer.message == "" and explorer.result.y.shape == (4, 4)

    def test_false_convergence_is_pointed_out(self, pose):
        explorer = PatchExplorer(pose, fhlib.N2SOPR(mu=100))
        assert explorer.result.warning in explorer.rows[0][0].text


class Grey(fhlib.Hallucinator):
    trains_on_pose_pairs = True

    def _fit(self, lr, hr):
        self.n_faces_ = len(lr)

    def _predict(self, lr):
        return np.full((len(lr), 80, 80), 0.5)


class Unavailable(Grey):
    def _fit(self, lr, hr):
        raise MissingExtraError("install the extra")


class TestComparison:
    def test_takes_names_and_instances(self, task):
        explorer = Comparison(task, ["lcr", fhlib.LcR(tau=10)], face=1)
        for name, tau in {"lcr": 0.04, "LcR(tau=10)": 10}.items():
            expected = fitted(fhlib.LcR(tau=tau), task).predict(task.test_lr[1])
            assert_allclose(explorer.result[name], expected)
        assert_allclose(explorer.rows[1][2].image, expected - task.test_hr[1])
        assert list(Comparison(task, {"mine": "blend"}).result) == ["mine"]
        with pytest.raises(ValueError, match=r"choose from.*'lcr'"):
            Comparison(task, ["lrc"])

    def test_face_blur_and_noise_change_the_input_of_every_method(self, task):
        explorer = Comparison(task, ["bicubic", "lcr"])
        explorer.controls["face"].value = 2
        clean = task.test_lr[2]
        assert_allclose(explorer.lr, clean)
        explorer.controls["noise"].value = 0.05
        assert np.std(explorer.lr - clean) == pytest.approx(0.05, rel=0.15)
        explorer.controls["noise"].value, explorer.controls["blur"].value = 0, 1
        assert np.diff(explorer.lr).std() < 0.7 * np.diff(clean).std()
        for name, model in explorer.model.items():
            assert_allclose(explorer.result[name], model.predict(explorer.lr))

    def test_the_error_scale_is_shared(self, task):
        explorer = Comparison(task, ["bicubic", "lcr"])
        explorer.controls["limit"].slider.value = 0.05
        assert [error.limits for error in explorer.rows[1][1:]] == [(-0.05, 0.05)] * 2
        explorer.controls["limit"].box.value = 0.07
        assert explorer.rows[1][1].limit == explorer.controls["limit"].slider.value == 0.07

    def test_damage_is_that_of_the_tables(self, task):
        explorer = Comparison(task, ["bicubic"], face=2, damage={"mine": np.flipud})
        assert_allclose(explorer.lr, task.test_lr[2, ::-1])
        explorer.controls["damage"].value = "impulses"
        assert_allclose(explorer.lr, task.with_damage(fhlib.damage.Impulses()).test_lr[2])

    def test_the_current_view_is_saved(self, task, tmp_path):
        explorer = Comparison(task, ["bicubic"])
        explorer.controls["noise"].value = 0.1
        drawing = explorer.save(tmp_path / "view.pdf")
        assert (tmp_path / "view.pdf").read_bytes().startswith(b"%PDF")
        assert_allclose(drawing.axes[0].images[0].get_array(), explorer.lr)

    def test_offers_new_methods_and_fits_each_once_when_chosen(self, task, monkeypatch):
        monkeypatch.setitem(fhlib.METHODS, "grey", Grey)
        monkeypatch.setitem(fhlib.METHODS, "unavailable", Unavailable)
        explorer = Comparison(task, ["bicubic", "blend"])
        assert explorer.message == ""
        explorer.controls["method_2"].value = "grey"
        grey = explorer.model["grey"]
        assert grey.n_faces_ == len(task.pose_pairs)
        assert "turned faces" in panel(explorer, "grey").caption
        explorer.controls["method_1"].value = "unavailable"
        assert explorer.message == "install the extra"
        explorer.controls["method_1"].value = "lcr"
        assert list(explorer.result) == ["lcr", "grey"] and explorer.model["grey"] is grey
