"""Figures for the lesson on N2SOPR's ADMM."""

from collections.abc import Mapping

import numpy as np

from fhlib.checks import Array
from fhlib.explore import plots
from fhlib.methods.n2sopr_trace import Trace


@plots.plot
def patch_in_faces(
    face: Array, target: Array, windows: tuple[plots.Window, plots.Window], atoms: Array
) -> None:
    """An LR face and its target with one patch outlined, that patch, and some training patches."""
    widths = [2, 2, 1] + [1] * len(atoms)
    with plots.figure(1, len(widths), size=(8.4, 2.1), width_ratios=widths) as axes:
        plots.draw_image(axes[0], face, "input $I_L$", box=windows[0])
        plots.draw_image(axes[1], target, "target $I_H$", box=windows[1])
        plots.draw_image(axes[2], face[windows[0]], "$y$")
        for number, (ax, atom) in enumerate(zip(axes[3:], atoms, strict=True), 1):
            plots.draw_image(ax, atom, f"$A_{number}$")


@plots.plot
def alignment(y: Array, P: Array, Q: Array) -> None:
    """The Procrustes step: three patches on one grey scale, and Q."""
    patches = {"$y$": y, "$P$": P, "$yQ$": y @ Q}
    limits = float(np.min([*patches.values()])), float(np.max([*patches.values()]))
    with plots.figure(1, 4, size=(7.4, 1.9)) as axes:
        for ax, (title, patch) in zip(axes, patches.items(), strict=False):
            drawn = plots.draw_image(ax, patch, title, limits=limits)
        axes[0].figure.colorbar(drawn, ax=axes[:3], label="pixel", aspect=12)
        plots.draw_signed(axes[3], Q, "$Q$", limit=1, numbers=True)


@plots.plot
def thresholding(M: Array, result: Array, name: str, threshold: float) -> None:
    """A matrix before and after svt, on one scale, and its singular values with the threshold."""
    wide = M.shape[1] > M.shape[0]
    mosaic = "ms;rs" if wide else "mrs"
    with plots.figure(size=(8.2, 2.5)) as placeholder:
        drawing = placeholder.figure
        placeholder.remove()
        axes = drawing.subplot_mosaic(mosaic, width_ratios=[3, 2] if wide else [1, 1, 1.8])
        for key, title, matrix in (("m", "$M$", M), ("r", name, result)):
            drawn = plots.draw_signed(axes[key], matrix, title, limit=plots.largest(M))
            if wide:
                axes[key].set(aspect="auto", ylabel="pixel")
        if wide:
            axes["r"].set_xlabel("training patch $i$")
        drawing.colorbar(drawn, ax=[axes["m"], axes["r"]], label="entry", aspect=15)
        sigma = np.linalg.svdvals(M)
        plots.draw_lines(
            axes["s"],
            {"of $M$": sigma},
            xlabel="index",
            ylabel="singular value",
            marker="o",
            levels={"threshold": threshold},
        )
        axes["s"].set(xticks=range(1, len(sigma) + 1), ylim=(0, None))


@plots.plot
def weights_by_distance(distances: Array, weights: Mapping[str, Array]) -> None:
    """Each training patch's weight against its distance from the input."""
    with plots.figure(size=(6, 2.6)) as ax:
        for (label, x), marker in zip(weights.items(), "o+x", strict=False):
            ax.plot(distances, x, marker, markersize=4, fillstyle="none", label=label)
        ax.set(xlabel="distance $d_i$", ylabel="weight $x_i$")
        ax.legend()


@plots.plot
def progress(traces: Mapping[str, Trace], tol: float) -> None:
    """The objective, the larger primal residual and the dual residual of each run."""
    curves = {
        "objective": {label: trace.objective for label, trace in traces.items()},
        "primal residual": {label: trace.residuals.max(axis=1) for label, trace in traces.items()},
        "dual residual": {label: trace.dual_residual for label, trace in traces.items()},
    }
    with plots.figure(1, 3, size=(8.8, 2.6)) as axes:
        for ax, (name, series) in zip(axes, curves.items(), strict=True):
            levels = {"tolerance": tol} if ax is axes[1] else None
            plots.draw_lines(
                ax, series, xlabel="iteration", ylabel=name, logy=ax is not axes[0], levels=levels
            )
            if legend := ax.get_legend():
                legend.remove()
        axes[0].set_ylim(bottom=0)
        axes[2].set_ylim(max(axes[2].get_ylim()[0], tol), 3)
        handles, labels = axes[1].get_legend_handles_labels()
        axes[0].figure.legend(handles, labels, loc="outside upper center", ncols=len(labels))
