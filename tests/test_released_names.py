"""What worked with release 82ff15f still works: students keep their copies of its notebooks."""

import inspect
import pkgutil
import re
from operator import attrgetter

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

import fhlib
from tests.first_release import first_release
from tools.refresh_notebooks import run

#: What its README, docs, assignments and lessons 00 to 06 use, with the keywords that they pass.
NAMES = {
    "fhlib": """
        ASDS BackProjected Bicubic Blend DetailRegression Eigentransform FaceSet Frontalizer LSR
        Hallucinator LcR(tau,patch_size,overlap) LcR.tuning_grid MeanFace METHODS NE SLPS SR(eps)
        N2SOPR(lam,eta,mu,rho,max_iter,side,overlap) N2SOPR.fit(degradation) N2SOPR.predict
        N2SOPR.trace(row,col) N2SOPR.weights N2SOPR.training_patches(row,col) N2SOPR.synthesise
        PositionPatchMethod._solve SRCNN SSR(lambda2) TLcR TLcRRL SVUHOG.embed
        SVUHOG(features,detail,back_projection) SRC.fit SRC.predict SRC.coefficients
        Degradation(scale) Degradation.box Degradation.gaussian(size,sigma) Degradation.matlab
        Degradation.enlarge Degradation.adjoint Degradation.matrix PatchGrid(size,overlap)
        PatchGrid.cut PatchGrid.merge PatchGrid.window PatchGrid.scaled Studio.hallucinate
        Task.validation Task.with_noise Task.trained_on FaceSet.by_subject FaceSet.faces(photos)
        align(shape) back_project(c,steps) evaluate(cache) folds load_faces(landmarks)
        frontal_task(fold,degradation,shape) pose_task(fold,degradation,shape) procrustes(side)
        psnr read_image read_pixels recognise(sizes) ssim sum_to_one_weights(tau,ridge) svt(tau)
        summarise(baseline) sweep(grid,training_size,noise,yaw) tune(grid,budget)""",
    "fhlib.classroom": "check own_work verify(seed)",
    "fhlib.compiled": "kernel",
    "fhlib.threads": "map_threads",
    "fhlib.experiments.evaluation": "fit_on",
    "fhlib.experiments.export": "to_csv to_latex",
    "fhlib.experiments.gao": """
        DECADES RIVALS WITHOUT_Q ablation(n_folds) by_yaw(n_folds) comparison(n_folds,tuned) cost
        eta_sweep(n_folds) frontal_inputs(n_folds) head_turn(n_folds) lambda_sweep(n_folds)
        line_up recognition""",
    "fhlib.experiments.tang": """
        ablation comparison line_up neighbour_error noise_sweep overlap_sweep patch_sweep
        readings""",
    "fhlib.experiments.papers": "published",
    "fhlib.experiments.recognition": "gallery_and_probes",
    "fhlib.experiments.summary": "paired_gain",
    "fhlib.explore": """
        Comparison FaceExplorer GridExplorer NeighbourExplorer PatchExplorer(face)
        PhotoExplorer(path,method,faces) ProcrustesPlayground SVTPlayground WeightsExplorer(face)
        show(limits,row_titles,size)""",
    "fhlib.explore.plots": "show show_lines(xlabel,ylabel) show_signed(label,numbers,size)",
    "fhlib.explore.admm_plots": """
        alignment patch_in_faces progress thresholding weights_by_distance""",
    "fhlib.explore.degradation_plots": """
        alignment degradation_matrices(row) offset_curves patch_layout""",
    "fhlib.explore.procrustes_plots": "before_and_after shapes_and_costs",
    "fhlib.explore.result_plots": """
        report(baseline,paper) show_each_face show_gains(baseline) show_resamples
        show_sweeps(logx)""",
    "fhlib.explore.svt_plots": """
        errors_and_spectra scalar_shrinkage thresholded_images unit_balls_and_angles""",
    "fhlib.explore.weight_plots": "gram_spectrum position_patches tau_curves weights_by_distance",
}
METHODS = """
    bicubic mean-face blend eigentransform lsr sr lcr ssr n2sopr ne svu-hog tlcr tlcr-rl asds slps
    srcnn detail-regression frontalizer"""
TASK_FIELDS = """
    train train_lr train_hr test_lr test_hr train_subjects test_subjects test_yaw degradation
    pose_pairs"""


@pytest.mark.parametrize("module", NAMES)
def test_names_stay_where_they_were_and_take_their_keywords(module):
    for name, keywords in re.findall(r"([\w.]+)(?:\((.*?)\))?", NAMES[module]):
        found = attrgetter(name)(pkgutil.resolve_name(module))
        if keywords:
            inspect.signature(found).bind_partial(**dict.fromkeys(keywords.split(",")))


def test_methods_and_tasks_keep_their_names(pose):
    assert set(METHODS.split()) <= set(fhlib.METHODS)
    assert [name for name in TASK_FIELDS.split() if not hasattr(pose, name)] == []


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return first_release(tmp_path_factory.mktemp("release"))


def code(path):
    return [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def printed_by(sources):
    """Run these cells on today's library, which raises if one fails."""
    notebook = new_notebook(cells=list(map(new_code_cell, sources)))
    run(notebook)
    return ["".join(output.get("text", "") for output in cell.outputs) for cell in notebook.cells]


@pytest.mark.slow
@pytest.mark.parametrize("number", ["00", "01", "02", "03", "04", "05", "06"])
def test_its_lessons_run_and_their_assertions_hold(release, number):
    (lesson,) = release.glob(f"notebooks/{number}_*.ipynb")
    assert any(printed_by(code(lesson)))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["patches", "procrustes", "svt", "n2sopr", "svu-hog"])
def test_its_assignments_run_blank_and_pass_when_solved(release, name):
    blank = code(release / "notebooks" / "assignments" / f"{name}.ipynb")
    master = code(release / "notebooks" / "instructor" / f"{name}.ipynb")
    solutions = {source.splitlines()[0]: source for source in master if "SOLUTION" in source}
    solved = [solutions.get(source.splitlines()[0], source) for source in blank]
    printed = printed_by(blank + solved)
    checks = [index for index, source in enumerate(blank) if source.startswith("check(")]
    assert checks
    for index in checks:
        assert "passed" not in printed[index]
        assert printed[len(blank) + index].endswith(": passed\n")


@pytest.mark.slow
def test_the_programs_in_its_docs_run(release):
    pytest.importorskip("distributed")
    programs = [
        program
        for page in sorted(release.rglob("*.md"))
        for program in re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    ]
    *printed, _ = printed_by([*programs, "test_double(lambda x: 2 * x)"])
    comparison, sweep, _, project = printed
    assert "N2SOPR" in comparison and r"\begin{tabular}" in sweep and "nearest" in project
