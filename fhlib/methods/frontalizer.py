"""The frontalizer: a turned LR face in, the same person's frontal HR face out."""

from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fhlib.checks import Array, require_number
from fhlib.imaging.degradation import Degradation
from fhlib.methods.base import Hallucinator
from fhlib.methods.detail_regression import DetailRegression
from fhlib.methods.morphing import SIDE, Template, apply_shape, local_contrast, remove_shape, resize
from fhlib.methods.regional_ridge import RegionalRidge

SMALL = (20, 20)  # inputs of any size are described on this grid
C = dict(
    si=6400.0,
    so=19200.0,
    tx=0.4,
    tl=0.3,
    sh=0.3,
    gl=0.1,
    gate=2.0,
    pw=6,
    pr=3.0,
    rr=0.1,
    G=4,
    ls=1.5,
)


class Frontalizer(Hallucinator):
    """Regress a frontal face's shape and texture on a turned face's, region by region."""

    trains_on_pose_pairs = True
    tuning_grid: ClassVar = {"ridge": (0.5, 1.5, 4.0)}

    def __init__(
        self,
        ridge: float = 1.5,
        mirror: bool = True,
        shape: bool = True,
        local: bool = True,
        rows: bool = True,
        keep_frontal: bool = True,
    ) -> None:
        self.ridge = ridge
        self.mirror = mirror
        self.shape = shape
        self.local = local
        self.rows = rows
        self.keep_frontal = keep_frontal

    def turn(self, lr: ArrayLike) -> Array:
        """How far each LR face is turned. Frontal faces lie between -1 and 1; the sign is the side."""
        return _asymmetry(self._checked_input(lr)) @ self.turn_axis_

    def _fit(self, lr: Array, hr: Array) -> None:
        require_number("ridge", self.ridge, positive=True)
        degradation = self._degradation or Degradation.box(self.scale_)
        frontal = degradation(hr)
        distinct = list({face.tobytes(): n for n, face in enumerate(frontal)}.values())
        self.sharpener_ = DetailRegression().fit(frontal[distinct], hr[distinct], degradation)
        # A pair shows a turn if its LR face is not just its HR face, degraded.
        turned = (lr - frontal).std(axis=(1, 2)) > 0.15 * lr.std(axis=(1, 2)) + 1 / 255
        self.turn_axis_ = _turn_axis(lr, frontal) * turned.any()
        self.can_turn_ = bool(turned.any())
        if self.can_turn_:
            self._fit_turning(lr[turned], hr[turned])

    def _fit_turning(self, lr: Array, hr: Array) -> None:
        flip = self._to_flip(lr)
        lr, hr = _flipped(lr, flip), _flipped(hr, flip)
        self.template_ = Template(lr, C["si"])
        maps = self._describe(lr)
        self.regression_ = RegionalRidge(maps, self._shares(), flip, self.ridge, self.local)
        self.shapes_ = Template(hr, C["so"]).shapes(hr) * self.shape
        self.textures_ = remove_shape(hr, self.shapes_)
        self.row_map_ = _row_map(maps[0], self.textures_) * self.rows
        self.textures_ -= self._carried(maps[0], hr.shape[1:])
        self.textures_ = self.textures_.astype(np.float32)

    def _shares(self) -> tuple:
        return C["tx"], C["tl"], C["sh"], C["gl"]

    def _predict(self, lr: Array) -> Array:
        return np.stack([self._hallucinate(face) for face in lr])

    def _hallucinate(self, face: Array) -> Array:
        share = 1 / (1 + self.turn(face) ** C["pw"]) if self.keep_frontal else 0.0
        if share > 0.99 or not self.can_turn_:
            return self.sharpener_.predict(face)
        turned = self._turn_head(face[None])[0]
        return turned if share < 0.01 else turned + share * (self.sharpener_.predict(face) - turned)

    def _turn_head(self, lr: Array) -> Array:
        flip = self._to_flip(lr)
        maps = self._describe(_flipped(lr, flip))
        weights = self.regression_.weights(maps, flip)
        texture = self.regression_.blend(weights, self.textures_)
        shape = self.regression_.blend(weights, self.shapes_)
        return _flipped(
            apply_shape(texture + self._carried(maps[0], texture.shape), shape[None]), flip
        )

    def _to_flip(self, lr: Array) -> NDArray[np.bool_]:
        return (_asymmetry(lr) @ self.turn_axis_ < 0) & bool(self.mirror)

    def _describe(self, lr: Array) -> list[Array]:
        shapes = self.template_.shapes(lr) * self.shape
        textures = resize(remove_shape(resize(lr, (SIDE, SIDE)), shapes), SMALL)
        from fhlib.methods.morphing import displacement

        return [
            textures,
            local_contrast(textures, C["ls"]),
            displacement(shapes, (10, 10)),
            resize(textures, (C["G"],) * 2),
        ]

    def _carried(self, textures: Array, size: tuple[int, ...]) -> Array:
        return resize(_with_neighbours(textures) @ self.row_map_, size)


def _flipped(faces: Array, flip: NDArray[np.bool_]) -> Array:
    return np.where(flip[:, None, None], faces[:, :, ::-1], faces)


def _asymmetry(faces: Array) -> Array:
    small = resize(faces, SMALL)
    return (small - small[..., ::-1]).reshape(*faces.shape[:-2], -1)


def _ridge(X: Array, Y: Array, strength: float) -> Array:
    gram = X.T @ X
    penalty = strength * np.trace(gram) / len(gram) + 1e-9
    return np.linalg.solve(gram + penalty * np.eye(len(gram)), X.T @ Y)


def _turn_axis(lr: Array, frontal: Array) -> Array:
    seen, straight = _asymmetry(lr), _asymmetry(frontal)
    change = seen - straight
    turns = change @ np.linalg.eigh(change.T @ change)[1][:, -1]
    axis = _ridge(seen, turns, C["pr"])
    spread = max(
        C["gate"] * np.sqrt(np.mean((straight @ axis) ** 2)), 0.3 * np.sqrt(np.mean(turns**2))
    )
    return axis / (spread + 1e-9)


def _with_neighbours(textures: Array) -> Array:
    padded = np.pad(textures, ((0, 0), (1, 1), (0, 0)), "edge")
    return np.concatenate([padded[:, :-2], textures, padded[:, 2:]], axis=2)


def _row_map(turned: Array, frontal: Array) -> Array:
    X, Y = _with_neighbours(turned), resize(frontal, SMALL)
    X, Y = ((rows - rows.mean(axis=0)).reshape(-1, rows.shape[-1]) for rows in (X, Y))
    return _ridge(X, Y, C["rr"])
