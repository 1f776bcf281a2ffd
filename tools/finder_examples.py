"""What the face finder learns from: ORL's faces made to look like anybody's, and clutter.

ORL has 40 people in one light before one wall. So each example joins halves of two faces, and is
turned, lit, given hair and a background, and then spoilt as by a camera. Clutter is cut from
scikit-image's pictures that show no person (public domain or CC0; `skimage.data` credits each).
"""

import io
import math
import string

import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from scipy import ndimage
from skimage import data
from torch import Tensor
from torch.nn import functional

import fhlib
from fhlib.datasets.faceset import in_pixels
from fhlib.imaging.alignment import crop_axes
from fhlib.imaging.finding import WINDOW
from fhlib.imaging.reading import to_grey

PICTURES = ("coffee", "rocket", "chelsea", "brick", "grass", "gravel", "text", "page", "coins")
PICTURES += ("immunohistochemistry", "hubble_deep_field", "clock", "moon")
SCENE = 256
# Places on a face are in heights of its aligned crop, from that crop's centre.
EYE_Y, MOUTH_Y = -0.244, 0.269


class Examples:
    """Draws square windows of `side` pixels, in 0..1, from torch's random generator."""

    def __init__(self, side: int, scenes: Tensor) -> None:
        self.side, self.scenes = side, scenes
        self.heads, self.landmarks = _heads(round(1.8 * side))
        steps = ((torch.arange(side) + 0.5) / side - 0.5) * WINDOW
        self.y, self.x = torch.meshgrid(steps, steps, indexing="ij")

    def faces(self, n: int, slack: float) -> tuple[Tensor, Tensor]:
        """Windows on faces, off true by up to `slack`, and their landmarks in window sides."""
        slack = slack * (1.5 * _uniform(n, 0.1, 1)).clamp(max=1)
        shift = slack * _uniform(n, -0.17, 0.17, 2)
        zoom = torch.exp(slack * _uniform(n, -0.27, 0.27))
        return self._render(shift, zoom, slack * _normal(n, 0.36).clamp(-0.8, 0.8))

    def near_misses(self, n: int) -> Tensor:
        """Windows beside a face, on a part of one, on one upside down, or on a blank head."""
        kind, angle = torch.randint(4, (n, 1, 1)), _uniform(n, 0, 2 * math.pi)
        zoom = torch.where(kind == 1, _uniform(n, 2, 4.5), _uniform(n, 0.8, 1.4))
        distance = (kind == 0) * _uniform(n, 0.42, 0.8) + (kind == 1) * _uniform(n, 0, 0.6)
        shift = zoom * distance * torch.stack([angle.cos(), angle.sin()])
        tilt = _normal(n, 0.4) + (kind == 2) * _uniform(n, 2, 2 * math.pi - 2)
        return self._render(shift, zoom, tilt, is_blank=kind == 3)[0]

    def clutter(self, n: int, side: int) -> Tensor:
        """Parts of scenes, at any angle and in any tones."""
        reach = side / len(self.scenes) * torch.exp(_uniform(n, -0.8, 0.5))
        angle = torch.where(_chance(n, 0.5), _normal(n, 0.1), _uniform(n, 0, 2 * math.pi))
        y, x = torch.meshgrid(2 * [torch.linspace(-1, 1, side)], indexing="ij")
        x = torch.where(_chance(n, 0.1), x.abs(), x)  # symmetry alone makes no face
        x, y = _rotated(x * reach * torch.exp(_normal(n, 0.2)), y * reach, angle)
        left, top = _uniform(n, -1, 1, 2)
        light = torch.exp(_chance(n, 0.4) * _uniform(n, -1.5, 0.3))
        return light * _sampled(self.scenes.expand(n, 1, -1, -1), x + left, y + top)[:, 0]

    def _render(
        self, shift: Tensor, zoom: Tensor, tilt: Tensor, is_blank: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        n = len(zoom)
        yaw, pitch, jaw = _normal(n, 0.025), _normal(n, 0.045), _normal(n, 0.12)
        narrow, shear = torch.exp(_normal(n, 0.07) + 0.02), _normal(n, 0.06)
        nose, brow, mirror = _normal(n, 0.02), _normal(n, 0.02), 1 - 2 * _chance(n, 0.5).float()

        def on_head(x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
            """Turning a head moves each point of it as far as it stands out."""
            x, y = _rotated((x - shift[0]) / zoom, (y - shift[1]) / zoom, tilt)
            x = x * narrow * (1 + jaw * y) + shear * y
            dome, ridge = _blob(x, y, 0, 0, 0.42, 0.8), _blob(x, y, 0, 0.04, 0.15, 0.17)
            x = x - yaw * (1.3 * dome + 0.35 * ridge - 1.1)
            y = y + brow * _blob(x, y, 0, EYE_Y - 0.15, 0.6, 0.1)
            return x, y - pitch * (dome + 0.5 * ridge - 1) - nose * ridge

        upper = torch.randint(len(self.heads), (n,))
        lower = (upper + torch.randint(-60, 61, (n,))).clamp(0, len(self.heads) - 1)  # like yaw
        x, y = on_head(self.x, self.y)
        x = x * mirror
        join = torch.sigmoid((y - _uniform(n, -0.08, 0.12)) / 0.04)[:, None]
        halves = [_sampled(self.heads[half], x, y) for half in (upper, lower)]
        grey, radius, *slopes = torch.lerp(*halves, join).unbind(1)
        marks = torch.cat([self.landmarks[upper, :2], self.landmarks[lower, 2:]], 1)
        grey = self._made_up(grey.clamp(min=0.02), x, y, marks)
        if is_blank is not None:
            grey = torch.where(is_blank, 0.7 + self.clutter(n, self.side) * _normal(n, 0.4), grey)
        window = self._surrounded(self._lit(grey, *slopes), radius, x, y)

        # The landmarks are the points of the window that `on_head` takes to the marks.
        marks = torch.where(mirror < 0, marks[:, [1, 0, 2]] * torch.tensor([-1, 1]), marks)
        found = torch.zeros(2, n, 1, 3)
        for _ in range(12):
            miss = marks.permute(2, 0, 1)[:, :, None] - torch.stack(on_head(*found))
            found += 0.7 * zoom * torch.stack(_rotated(*miss, -tilt))
        return window, found[:, :, 0].permute(1, 2, 0) / WINDOW

    def _made_up(self, grey: Tensor, x: Tensor, y: Tensor, marks: Tensor) -> Tensor:
        """Fainter or stronger features, a beard, deep eyes, sunglasses, lips and teeth."""
        n = len(grey)
        left, right, mouth = marks[..., 0].T[..., None, None]
        from_eye = torch.minimum((x - left).abs(), (x - right).abs())
        grey = grey ** torch.exp(_uniform(n, -0.5, 0.45))

        def shade(chance: float, where: Tensor, darkest: float, lightest: float) -> Tensor:
            return torch.lerp(
                torch.ones(1), _uniform(n, darkest, lightest), where * _chance(n, chance)
            )

        beard = torch.sigmoid((y + 0.5 * (x - mouth) ** 2 - _uniform(n, 0.12, 0.42)) / 0.03)
        sockets = _blob(from_eye, y, 0, EYE_Y, _uniform(n, 0.09, 0.2), _uniform(n, 0.04, 0.14))
        lenses = (12 * _blob(from_eye, y, 0, EYE_Y + 0.02, 0.17, 0.13) - 4).sigmoid()
        brows = _blob(from_eye, y, 0, EYE_Y - 0.12, 0.14, 0.04)
        grey = grey * shade(0.12, beard, 0.25, 0.9) * shade(0.5, sockets, 0.35, 1.25)
        lashes = _blob(from_eye, y, 0, EYE_Y - 0.005, _uniform(n, 0.035, 0.09), 0.035)
        grey = grey * shade(0.07, lenses, 0.1, 0.6) * shade(0.4, brows, 0.4, 1.5)
        grey = grey * shade(0.5, lashes, 0.1, 0.8)
        width, height = _uniform(n, 0.13, 0.24), _uniform(n, 0.04, 0.1)
        smile = y + _uniform(n, 0, 1.6) * (x - mouth) ** 2
        lips = (2 * _blob(x, smile, mouth, MOUTH_Y, width, height)).clamp(max=1)
        grey = grey * shade(0.4, lips, 0.4, 1)
        teeth = (2 * _blob(x, smile, mouth, MOUTH_Y - 0.01, 0.65 * width, 0.4 * height)).clamp(
            max=1
        )
        whites = _blob((from_eye - 0.055), y, 0, EYE_Y, 0.025, 0.025)
        bright = teeth * _chance(n, 0.25) + whites * _chance(n, 0.25)
        return torch.lerp(grey, _uniform(n, 0.7, 1.7), bright)

    def _lit(self, grey: Tensor, slope_x: Tensor, slope_y: Tensor) -> Tensor:
        """A lamp, its highlights (which are most of what shows of dark skin), and shadows."""
        n = len(grey)
        lamp_x, lamp_y = _normal(n, 0.9), _normal(n, 0.7) - 0.4
        length = (1 + slope_x**2 + slope_y**2).sqrt()

        def facing(x: Tensor, y: Tensor) -> Tensor:
            cosine = (1 - slope_x * x - slope_y * y) / length / (1 + x**2 + y**2).sqrt()
            return cosine.clamp(min=0)

        light = torch.lerp(torch.ones(1), facing(lamp_x, lamp_y), _uniform(n, 0, 0.85))
        gloss = _chance(n, 0.4) * _uniform(n, 0, 0.8) * facing(lamp_x / 3, lamp_y / 3) ** 16
        shadow = _chance(n, 0.15) * _uniform(n, 0, 0.55) * (6 * self._waves(n, 3)).sigmoid()
        mottle = torch.exp(_uniform(n, 0, 0.15) * self._waves(n, 6))
        tone = torch.exp(_uniform(n, -1.0, 0.45))
        return grey * (light + gloss) * (1 - shadow) * mottle * tone

    def _surrounded(self, skin: Tensor, radius: Tensor, x: Tensor, y: Tensor) -> Tensor:
        """Hair or a hat, a neck, a background, and at times something in front."""
        n = len(skin)
        strands, behind, before = (self.clutter(n, self.side) for _ in range(3))
        tone = skin.flatten(1)[:, self.side**2 // 3 : -(self.side**2) // 3].mean(1)[:, None, None]
        hair = tone * torch.exp(_uniform(n, -2.2, 0.5) + _uniform(n, 0, 1.5) * (strands - 0.5))
        behind = torch.lerp(behind, _uniform(n, 0, 1.1), _chance(n, 0.3) * _uniform(n, 0.6, 1))
        radius = radius + 0.04 * self._waves(n, 5)

        def over(below: Tensor, above: Tensor, depth: Tensor, chance: float) -> Tensor:
            return torch.lerp(below, above, (depth / 0.02).sigmoid() * _chance(n, chance))

        long_hair = torch.minimum(_uniform(n, 0.9, 1.5) - radius, _uniform(n, -0.4, 1) - y)
        window = over(behind, hair, long_hair, 0.6)
        neck = torch.minimum(_uniform(n, 0.25, 0.45) - (x - _normal(n, 0.15)).abs(), y)
        window = over(window, tone * _uniform(n, 0.4, 1.1), neck, 0.6)
        window = over(window, skin, _uniform(n, 0.74, 1.05) - radius, 1)
        hairline = _uniform(n, -0.7, -0.33) + _normal(n, 0.25) * x + _uniform(n, 0, 1.6) * x**2
        fringe = torch.minimum(hairline - y, 1.1 - radius) + 0.03 * self._waves(n, 9)
        window = over(window, hair, fringe, 0.55)
        edge = _rotated(x, y, _uniform(n, 0, 2 * math.pi))[0] + 0.05 * self._waves(n, 4)
        return over(window, before, edge - _uniform(n, 0.33, 0.6), 0.2)

    def _waves(self, n: int, knots: int) -> Tensor:
        """Smooth noise with about `knots` bumps across."""
        distance = torch.linspace(0, knots - 1, self.side)[:, None] - torch.arange(knots)
        bumps = 0.9 * torch.exp(-(distance**2))
        return bumps @ torch.randn(n, knots, knots) @ bumps.T


def photographed(windows: Tensor, least_detail: float) -> Tensor:
    """As a camera keeps them: exposed anyhow, cut by the frame, reduced, noisy and compressed."""
    n, side, _ = windows.shape
    windows = (windows * torch.exp(_normal(n, 0.2))).clamp(0, 1) ** torch.exp(_normal(n, 0.2))
    windows = torch.lerp(windows, _uniform(n, 0, 0.7), _chance(n, 0.25) * _uniform(n, 0, 0.4))
    cut = (_chance(n, 0.15) * _uniform(n, 0, 0.22 * side, 4)).long()
    steps = torch.arange(side)
    rows = steps[:, None].clamp(cut[0], side - 1 - cut[1])
    columns = steps[None].clamp(cut[2], side - 1 - cut[3])
    windows = windows[torch.arange(n)[:, None, None], rows, columns]
    order = torch.randperm(n)
    for chosen in order.chunk(6):
        small = round(side * min(least_detail ** float(1.4 * torch.rand(1) - 0.4), 1))
        batch = _resized(windows[chosen], small)
        batch = batch + _uniform(len(batch), 0, 0.17) ** 2 * torch.randn_like(batch)
        strip, file = (255 * batch.clamp(0, 1)).round().byte().flatten(0, 1), io.BytesIO()
        Image.fromarray(strip.numpy()).save(file, "JPEG", quality=int(torch.randint(45, 101, ())))
        batch = torch.tensor(np.asarray(Image.open(file))).view(batch.shape) / 255
        windows[chosen] = _resized(batch, side)
    return windows


def draw_scenes(n: int, rng: np.random.Generator) -> Tensor:
    """A mosaic of n x n scenes with no face: heaps of shapes, for a real scene's kinds of edges."""
    sources = [getattr(data, name)() for name in PICTURES] + 4 * [*data.stereo_motorcycle()[:2]]
    pictures = [Image.fromarray(picture).convert("L") for picture in sources]
    fonts = [ImageFont.load_default(size) for size in (10, 14, 20, 30, 48)]

    def texture(side: int) -> Image.Image:
        picture = pictures[rng.integers(len(pictures))]
        span = min(side * np.exp(rng.uniform(-1.5, 1.2)), *picture.size)
        left, top = rng.uniform(0, np.subtract(picture.size, span))
        part = picture.resize((side, side), box=(left, top, left + span - 0.01, top + span - 0.01))
        return part.transpose(rng.integers(7))

    def shape(side: int) -> Image.Image:
        mask = Image.new("L", (2 * side, 2 * side))
        pen, corners = ImageDraw.Draw(mask), rng.uniform(0, 2 * side, (5, 2))
        inset = side * rng.uniform(0, 0.8)
        box = (0, inset, 2 * side, 2 * side - inset)
        match rng.integers(8):
            case 0 | 1 | 2:
                pen.ellipse(box, 255)
            case 3:
                pen.ellipse(box, outline=255, width=side // 5 + 1)
            case 4:
                pen.rectangle(box, 255)
            case 5:
                pen.polygon(corners.ravel().tolist(), 255)
            case 6:
                pen.line(
                    corners.ravel().tolist(), 255, int(rng.integers(1, side // 4 + 3)), "curve"
                )
            case 7:
                lines = ["".join(rng.choice([*string.printable[:95]], 12)) for _ in range(6)]
                pen.text((0, 0), "\n".join(lines), 255, fonts[rng.integers(len(fonts))])
        mask = mask.rotate(rng.choice([0, 90, rng.uniform(0, 180)])).reduce(2)
        return mask.filter(ImageFilter.GaussianBlur(side * 0.12 * rng.random() ** 4))

    def scene() -> np.ndarray:
        canvas = texture(SCENE)
        sides = 8 / rng.uniform(0.002, 1, rng.choice([0, 15, 60, 200])) ** 0.75
        for side in np.sort(sides.clip(max=160).astype(int))[::-1].tolist():
            fill = np.asarray(texture(side), float)
            fill = (fill - fill.mean()) * rng.uniform(-1, 1.3) + 255 * rng.beta(1.1, 1.4)
            corner = rng.integers(-side // 2, SCENE - side // 2, 2).tolist()
            canvas.paste(Image.fromarray(fill.clip(0, 255).astype(np.uint8)), corner, shape(side))
        grey = np.asarray(canvas, float)
        if rng.random() < 0.5:  # folds, as in cloth
            bends = ndimage.zoom(
                rng.normal(0, rng.uniform(1, 7), (2, 16, 16)), (1, 16, 16), order=1
            )
            grey = ndimage.map_coordinates(
                grey, np.indices(grey.shape) + bends, order=1, mode="mirror"
            )
        return (255 - grey if rng.random() < 0.25 else grey).astype(np.uint8)

    return torch.tensor(np.block([[scene() for _ in range(n)] for _ in range(n)])) / 255


def _heads(side: int) -> tuple[Tensor, Tensor]:
    """ORL's heads over -1..1, facing right, in order of yaw, and their landmarks.

    A head's layers are its greys, a radius that is 1 at its outline, and its surface's slopes.
    Few are turned far, so each is also draped over a plain head's shape, and turned further.
    """
    steps = torch.linspace(-1, 1, side)
    y, x = torch.meshgrid(steps, steps, indexing="ij")
    heads = []
    for photo in fhlib.load_faces("orl").photos:
        grey, yaw = to_grey(photo.read()), abs(photo.yaw)
        points = in_pixels(photo.landmarks, grey.shape)
        if photo.yaw < 0:
            grey, points = grey[:, ::-1], points[[1, 0, 2]] * [-1, 1] + [91, 0]
        centre, axes = crop_axes(points)
        column, row = (centre + np.dstack([x, y]) @ axes).transpose(2, 0, 1)
        smooth = ndimage.gaussian_filter(grey, 50 / side)
        head = torch.tensor(ndimage.map_coordinates(smooth, [row, column], order=1, mode="nearest"))
        marks = torch.tensor((points - centre) @ np.linalg.inv(axes)).float()
        across, down = torch.tensor(column - 45.5) / 44, (y + 0.14) / 0.8
        radius = torch.hypot(across, down)
        head *= 0.7 / head[radius < 0.6].median()
        for turn in (0, 0, *(torch.arange(3) + torch.rand(3)) * (48 - yaw) / 3):
            depth = (1.05 - across**2 - 0.6 * down**4).clamp(min=0).sqrt() * _uniform(1, 0.5, 0.75)
            depth += _blob(x, y, yaw / 350, 0.05, 0.09, 0.15) * _uniform(1, 0.1, 0.2)
            depth += _blob(x, y, marks[2, 0], 0.35, 0.22, 0.25) * _uniform(1, 0, 0.1)
            depth -= 0.06 * sum(_blob(x, y, *eye, 0.14, 0.1) for eye in marks[:2])
            turned = _turned(torch.stack([head, radius]), depth[0], marks, math.radians(turn))
            heads.append((yaw + turn, *turned))
    _, layers, landmarks = zip(*sorted(heads, key=lambda head: head[0]), strict=True)
    return torch.stack(layers), torch.stack(landmarks)


def _turned(layers: Tensor, depth: Tensor, marks: Tensor, angle: float) -> tuple[Tensor, Tensor]:
    """The layers of a surface that is turned to the right, its new slopes, and its landmarks."""
    steps = torch.linspace(-1, 1, len(depth))
    y, x = torch.meshgrid(steps, steps, indexing="ij")
    moved, depth = _rotated(x, depth.float(), torch.tensor(angle))
    marks_x = _sampled(moved[None, None], *marks.T[:, None, None]).flatten()
    middle = marks_x[:2].mean()
    # Whatever has not passed all that lay to its left is hidden.
    fronts = (moved - middle).cummax(1).values + 1e-4 * x
    source = torch.tensor(np.array([np.interp(steps, row, steps) for row in fronts])).float()
    *layers, depth = _sampled(
        torch.cat([layers.float(), depth[None]])[None], source[None], y[None]
    )[0]
    slope_y, slope_x = torch.gradient(depth, spacing=2 / len(depth))
    layers = torch.stack([*layers, slope_x.clamp(-3, 3), slope_y.clamp(-3, 3)])
    return layers, torch.stack([marks_x - middle, marks[:, 1]], 1)


def _uniform(n: int, low: float, high: float, *copies: int) -> Tensor:
    return torch.empty(*copies, n, 1, 1).uniform_(low, high)


def _normal(n: int, deviation: float) -> Tensor:
    return deviation * torch.randn(n, 1, 1)


def _chance(n: int, probability: float) -> Tensor:
    return torch.rand(n, 1, 1) < probability


def _blob(x: Tensor, y: Tensor, *centre_and_radii: Tensor | float) -> Tensor:
    centre_x, centre_y, width, height = centre_and_radii
    distance = ((x - centre_x) / width) ** 2 + ((y - centre_y) / height) ** 2
    return torch.exp(-distance.clamp(max=20))  # smaller numbers would slow the processor


def _rotated(x: Tensor, y: Tensor, angle: Tensor) -> tuple[Tensor, Tensor]:
    return x * angle.cos() + y * angle.sin(), y * angle.cos() - x * angle.sin()


def _sampled(images: Tensor, x: Tensor, y: Tensor) -> Tensor:
    grid = torch.stack([x, y], -1)
    return functional.grid_sample(images, grid, padding_mode="border", align_corners=True)


def _resized(images: Tensor, side: int) -> Tensor:
    return functional.interpolate(images[None], side, mode="bilinear", antialias=True)[0]
