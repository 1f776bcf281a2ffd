"""Watch N2SOPR's loop: keep each patch's answer or its whole path, and judge how it ended."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fhlib.checks import Array, Indices
from fhlib.penalties import Penalty, as_penalty, nuclear_norm

# The fit pulls x away from 0 with a force of about 1. Sound runs leave about 0.1 at most.
STALLED = 0.25


class Iterate(NamedTuple):
    """The variables after one iteration. The next one changes Z1 and Z2 in place."""

    patches: Indices  #: which of the first stack's patches are still in it
    done: NDArray[np.bool_]
    x_before: Array
    x: Array
    Q: Array
    E: Array
    T: Array
    Z1: Array
    Z2: Array
    aligned: Array
    fit: Array
    mu: float


class Outcome:
    """How each patch of a stack ended: its weights `x`, and whether they can be trusted."""

    def __init__(self, y: Array, H: Array) -> None:
        self.y, self.H = y, H
        self.x, self.force = np.zeros((2, len(H), H.shape[2]))
        self.converged = np.ones(len(H), bool)

    def follow(self, share: slice, iterates: Iterable[Iterate]) -> None:
        """Run the loop on a share of the stack, and keep each patch's last iterate."""
        places, endings = np.arange(len(self.y))[share], []
        for state in iterates:
            if np.count_nonzero(state.done):
                endings.append(_ending(state, state.done))
        endings.append(_ending(state, ~state.done))
        patches, x_before, x, aligned, mu = map(np.concatenate, zip(*endings, strict=True))
        sign = _sign(self.y[places[patches]], aligned)
        self.x[places[patches]] = sign[:, None] * x
        self.force[places[patches]] = (sign * mu)[:, None] * (x - x_before)
        self.converged[places[state.patches]] = state.done

    def warning(self, model: Any) -> str | None:
        """Why the weights are not to be trusted, if they are not."""
        if not self.converged.all():
            return f"ADMM was not done after {model.max_iter} iterations; raise max_iter or rho"
        # The part of the dual residual along x: at a minimum, nothing pulls x to grow or shrink.
        pull = _inner(self.H, self.force, self.x) / np.sqrt(_inner(self.H, self.x, self.x) + 1e-100)
        if model.error != "nuclear":  # a larger norm pulls harder: l1 by about the patch's side
            norms = as_penalty("error", model.error, self.y.shape[1:]).norm(self.y.copy())
            pull /= np.maximum(norms / (nuclear_norm(self.y) + 1e-100), 1)
        is_variant = (model.error, model.structure) != ("nuclear", "nuclear")
        if is_variant and self.y.any() and np.abs(self.x.sum(axis=1)).max() < 0.25:
            return f"the result is black: lam = {model.lam:g} is too large for these norms"
        # A large lam pulls the other way, and that matters only while some weight is left.
        shrinking = (pull < -2 * STALLED) & (self.x.sum(axis=1) > 0.25)
        if ((pull > STALLED) | shrinking).any():
            return (
                f"ADMM stalled short of a minimum: mu = {model.mu:g} with rho = {model.rho:g} "
                "froze the weights too soon; lower mu or rho"
            )
        return None


@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    """One patch's path through Algorithm 1. From `x` on, axis 0 counts iterations."""

    y: Array  #: the input patch (p, p)
    distances: Array  #: d: from y to each training patch
    converged: bool  #: whether the paper's stopping rule was met
    warning: str | None  #: why the result is not to be trusted, if it is not
    x: Array
    Q: Array
    E: Array
    T: Array
    Z1: Array
    Z2: Array
    aligned: Array  #: yQ, or Qy on the left
    fit: Array  #: A(x)
    mu: Array
    objective: Array  #: eq. 10
    residuals: Array  #: the largest entries of |yQ - A(x) - E| and of |H diag(x) - T|
    dual_residual: Array  #: mu |(A(s), H diag(s))|_F, where s is the step that x took

    def __repr__(self) -> str:
        ending = self.warning or "converged"
        return f"Trace({len(self.x)} iterations, objective {self.objective[-1]:.4g}: {ending})"

    @classmethod
    def record(
        cls, model: Any, y: Array, H: Array, d: Array, error: Penalty, structure: Penalty
    ) -> Self:
        """Run `model.iterate` on a stack of one patch."""
        states = [s._replace(Z1=s.Z1.copy(), Z2=s.Z2.copy()) for s in model.iterate(y, H)]
        outcome = Outcome(y, H)
        outcome.follow(slice(None), states)
        names = ("x_before", "x", "Q", "E", "T", "Z1", "Z2", "aligned", "fit")
        log = {name: np.concatenate([getattr(s, name) for s in states]) for name in names}
        negative = _sign(y, log["aligned"]) < 0
        for values in log.values():
            values[negative] *= -1
        x, mu = log["x"], np.array([state.mu for state in states])
        step, misfit, weighted = (
            x - log.pop("x_before"),
            log["aligned"] - log["fit"],
            H * x[:, None],
        )
        gaps = misfit - log["E"], weighted - log["T"]
        penalties = model.lam * structure.norm(weighted) + model.eta * x**2 @ d**2
        return cls(
            y=y[0],
            distances=d,
            converged=bool(outcome.converged[0]),
            warning=outcome.warning(model),
            **log,
            mu=mu,
            objective=error.norm(misfit) + penalties,
            residuals=np.column_stack([np.abs(gap).max(axis=(1, 2)) for gap in gaps]),
            dual_residual=mu * np.sqrt(_inner(H, step, step)),
        )


def _ending(state: Iterate, chosen: NDArray[np.bool_]) -> tuple[NDArray, ...]:
    kept = [each[chosen] for each in (state.patches, state.x_before, state.x, state.aligned)]
    return *kept, np.full(len(kept[0]), state.mu)


def _sign(y: Array, aligned: Array) -> Array:
    """-1 where yQ points away from y, so that every variable is to be negated.

    The paper has no such step. (x, Q) and (-x, -Q) tie, but one is the negative of a face.
    """
    return np.where((y * aligned).sum(axis=(1, 2)) < 0, -1.0, 1.0)


def _inner(H: Array, u: Array, v: Array) -> Array:
    """<A(u), A(v)> + <H diag(u), H diag(v)>, for stacks of weights."""
    fits = np.sum((H @ u[..., None]) * (H @ v[..., None]), axis=(1, 2))
    return fits + np.sum(np.einsum("...kn,...kn->...n", H, H) * u * v, axis=1)
