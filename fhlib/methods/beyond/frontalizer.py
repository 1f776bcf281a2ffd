"""The frontalizer: a turned LR face in, the same person's frontal HR face out."""

from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fhlib.checks import Array, require_number, require_switch
from fhlib.imaging.degradation import ROUNDING, Degradation
from fhlib.methods.base import Hallucinator
from fhlib.methods.beyond.detail_regression import DetailRegression
from fhlib.methods.beyond.morphing import (
    NODES,
    SIDE,
    Template,
    apply_shape,
    displacement,
    local_contrast,
    remove_shape,
    resample,
)
from fhlib.methods.beyond.regional_ridge import RegionalRidge, RowMap, blend, ridge_regression

SMALL = (20, 20)  # inputs of any size are described on this grid
TURNED_STIFFNESS, FRONTAL_STIFFNESS = 12_000.0, 20_000.0
#: Each feature's say: texture, its local contrast, shape, a thumbnail, the side that was seen.
SHARES = (0.4, 0.3, 0.4, 0.1, 0.1)


class Frontalizer(Hallucinator):
    """Regress a frontal face's shape and texture on a turned face's, region by region.

    `fit` takes LR faces in any pose, each with that person's frontal HR face, and no angles.

    1. Measure the `turn` from the face's asymmetry. With `mirror`, make every face look one way.
    2. With `shape`, split faces into shape and texture: averaging those does not blur the edges.
    3. With `rows`, carry over what one linear map, shared by all rows, can explain.
    4. Predict the rest by ridge regression, region by region if `local`. With `robust`, a pair
       counts for less the further its target lies from the average face.
    5. With `keep_frontal`, a face that is not turned goes to `DetailRegression` instead. That
       needs the degradation, which is estimated from the unturned pairs if none is given.
    """

    trains_on_pose_pairs = True
    tuning_grid: ClassVar = {"ridge": (0.5, 1.5, 4.0)}
    slow_to_train = True

    def __init__(
        self,
        ridge: float = 1.5,
        mirror: bool = True,
        shape: bool = True,
        rows: bool = True,
        local: bool = True,
        robust: bool = True,
        keep_frontal: bool = True,
    ) -> None:
        self.ridge = ridge
        self.mirror = mirror
        self.shape = shape
        self.rows = rows
        self.local = local
        self.robust = robust
        self.keep_frontal = keep_frontal

    def turn(self, lr: ArrayLike) -> Array:
        """How far each LR face is turned; the two signs are the two sides.

        Up to 1 it counts as frontal, from 1.5 as turned, and in between the answers are mixed.
        """
        return asymmetry(self._checked_input(lr)) @ self.turn_axis_

    def _check_parameters(self) -> None:
        require_number("ridge", self.ridge, positive=True)
        for name in ("mirror", "shape", "rows", "local", "robust", "keep_frontal"):
            require_switch(name, getattr(self, name))

    def _fit(self, lr: Array, hr: Array) -> None:
        degradation = self._degradation or _likeliest_degradation(lr, hr, self.scale_)
        frontal = degradation(hr)
        turned = _is_turned(lr, frontal)
        if self._degradation and not turned.all():
            degradation.check_against(lr[~turned], hr[~turned])
        self.can_turn_ = bool(turned.any())
        self.turn_axis_ = turn_axis(lr, frontal) * self.can_turn_
        if self.can_turn_:
            self._fit_turning(lr[turned], hr[turned])
        if self.keep_frontal or not self.can_turn_:
            distinct = list({face.tobytes(): n for n, face in enumerate(frontal)}.values())
            self.sharpener_ = DetailRegression().fit(frontal[distinct], hr[distinct], degradation)

    def _fit_turning(self, lr: Array, hr: Array) -> None:
        flip = self._to_flip(lr)
        for faces in (lr, hr):  # copies, made by the caller's indexing
            faces[flip] = faces[flip, :, ::-1]
        self.template_ = Template(lr, TURNED_STIFFNESS)
        shapes, textures = self._split(lr)
        self.shapes_ = Template(hr, FRONTAL_STIFFNESS).shapes(hr) * bool(self.shape)
        self.textures_: NDArray = np.empty(hr.shape, np.float32)
        for n in range(len(hr)):  # one by one, since an HR displacement field is large
            self.textures_[n] = remove_shape(hr[n : n + 1], self.shapes_[n : n + 1])[0]

        # PSNR averages log errors, and the slope of log e is 1 / e.
        oddness = (self.textures_ - self.textures_.mean(axis=0)).var(axis=(1, 2), dtype=float)
        w = 1 / (oddness + 0.1 * oddness.mean() + 1e-12) if self.robust else np.ones(len(hr))
        maps = describe(shapes, textures, flip)
        self.regression_ = RegionalRidge(maps, SHARES, w, self.ridge, self.local)
        if self.rows:
            self.shape_rows_ = RowMap(shapes, self.shapes_)
            self.texture_rows_ = RowMap(textures, resample(self.textures_, SMALL))
            self.shapes_ -= self.shape_rows_(shapes)
            self.textures_ -= resample(self.texture_rows_(textures), hr.shape[1:])

    def _predict(self, lr: Array) -> Array:
        return np.stack([self._hallucinate(face) for face in lr])

    def _hallucinate(self, face: Array) -> Array:
        kept = np.clip(3 - 2 * abs(self.turn(face)), 0, 1) if self.keep_frontal else 0
        if kept == 1 or not self.can_turn_:
            return self.sharpener_.predict(face)
        turned = self._turn_head(face)
        return turned + kept * (self.sharpener_.predict(face) - turned) if kept else turned

    def _turn_head(self, face: Array) -> Array:
        flip = self._to_flip(face[None])
        way = -1 if flip[0] else 1
        shapes, textures = self._split(face[None, :, ::way])
        weights = self.regression_.weights(describe(shapes, textures, flip))
        shape, texture = blend(weights, self.shapes_)[None], blend(weights, self.textures_)[None]
        if self.rows:
            shape += self.shape_rows_(shapes)
            texture += resample(self.texture_rows_(textures), texture.shape[1:])
        return apply_shape(texture, shape)[0, :, ::way]

    def _to_flip(self, lr: Array) -> NDArray[np.bool_]:
        return (asymmetry(lr) @ self.turn_axis_ < 0) & bool(self.mirror)

    def _split(self, lr: Array) -> tuple[Array, Array]:
        shapes = self.template_.shapes(lr) * bool(self.shape)
        return shapes, resample(remove_shape(resample(lr, (SIDE, SIDE)), shapes), SMALL)


def _is_turned(lr: Array, frontal: Array) -> NDArray[np.bool_]:
    """A pair shows a turn only if its LR face is not just its HR face, degraded."""
    return (lr - frontal).std(axis=(1, 2)) > 0.15 * lr.std(axis=(1, 2)) + 1 / 255


def _likeliest_degradation(lr: Array, hr: Array, scale: int) -> Degradation:
    """Estimated from the pairs that show no turn. If there is none, a block mean serves."""
    box = Degradation.box(scale)
    misfits = box.misfit(lr, hr)
    closest = misfits <= 1.5 * misfits.min() + ROUNDING
    if misfits.min() <= ROUNDING:
        return box
    estimate = Degradation.estimate(lr[closest], hr[closest])
    return box if _is_turned(lr, estimate(hr)).all() else estimate


def describe(shapes: Array, textures: Array, flip: NDArray[np.bool_]) -> list[Array]:
    """The maps that the regional regression reads, in the order of SHARES.

    The last two are one pixel wide and high, so every region sees them.
    """
    moves = displacement(shapes, (NODES, NODES))
    everywhere = (resample(textures, (4, 4)), flip.astype(float))
    local = [textures, local_contrast(textures, 0.8), moves]
    return [*local, *(each.reshape(len(flip), -1, 1, 1) for each in everywhere)]


def asymmetry(faces: Array) -> Array:
    """A face less its mirror image, in grey levels and in local contrast, as one vector."""
    small = resample(faces, SMALL)
    both = np.concatenate([5 * small, local_contrast(small, 3.0)], axis=-2)
    half = (both - both[..., ::-1])[..., : SMALL[1] // 2]
    return half.reshape(*faces.shape[:-2], -1)


def turn_axis(lr: Array, frontal: Array) -> Array:
    """The vector whose product with a face's asymmetry is its turn, learned without any angles.

    The main way in which asymmetry differs within a pair is the turn. Ridge regression learns to
    read it from the LR face alone, and the unit is set so that most frontal faces stay below 1.
    """
    seen, straight = asymmetry(lr), asymmetry(frontal)
    change = seen - straight
    turns = change @ np.linalg.eigh(change.T @ change)[1][:, -1]
    turns *= np.sign(turns[np.abs(turns).argmax()])  # an eigenvector's sign is arbitrary
    axis = ridge_regression(seen, turns, 5.0)
    unit = max(2 * _rms(straight @ axis), 0.3 * _rms(turns))
    return axis / (unit + 1e-12)


def _rms(values: Array) -> float:
    return float(np.sqrt(np.mean(values**2)))
