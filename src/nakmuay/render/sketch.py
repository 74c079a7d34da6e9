"""Strips of poses, drawn flat with Pillow: quick, and in need of no graphics library."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import mujoco
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from nakmuay.arrays import Floats, Ints
from nakmuay.body.skeleton import SEGMENTS

VIEWS = {"right": (-90, 8), "front": (-12, 8), "left": (90, 8), "above": (-90, 80)}
"""The camera's bearing from his facing, and its elevation, in degrees."""

_PIXELS_PER_M = 130
_OVERSAMPLE = 2
_CELL_M = (1.75, 2.05)
_FURTHEST_SHOWN_M, _STILL_CAMERA_M = 1.0, 0.3
_BACKGROUND, _INK, _GRID = (246, 244, 240), (40, 42, 50), (216, 212, 204)
_TARGET, _TRAIL = (20, 150, 90), (235, 140, 20)

Colour = tuple[int, int, int]


def _colour(segment: str) -> Colour:
    if segment.endswith("hand"):
        return (40, 90, 220) if segment.startswith("left") else (215, 40, 40)
    if segment.startswith("left"):
        return (150, 180, 225)
    return (230, 170, 160) if segment.startswith("right") else (190, 192, 198)


@dataclass(frozen=True)
class _Camera:
    axes: Floats
    """Rows: screen right, screen up, towards the viewer."""
    centre: Floats

    @staticmethod
    def facing(view: str, centre: Floats) -> "_Camera":
        bearing, elevation = np.radians(VIEWS[view])
        flat = np.array([np.cos(bearing), np.sin(bearing), 0])
        towards = np.cos(elevation) * flat + [0, 0, np.sin(elevation)]
        right = np.array([-flat[1], flat[0], 0])
        return _Camera(np.array([right, np.cross(towards, right), towards]), centre)

    def pixel(self, point: Floats) -> tuple[float, float]:
        x, y, _ = self.axes @ (point - self.centre)
        scale = _PIXELS_PER_M * _OVERSAMPLE
        return scale * (_CELL_M[0] / 2 + x), scale * (_CELL_M[1] / 2 - y)


def pose_strip(
    model: mujoco.MjModel,
    poses: Floats,
    labels: Sequence[str],
    views: Sequence[str] = ("right", "front"),
    target: Floats | None = None,
    trail: Floats | None = None,
) -> Image.Image:
    """One column a pose and one row a view. His left side is blue and his right red."""
    data = mujoco.MjData(model)

    def draw_pose(draw: ImageDraw.ImageDraw, camera: _Camera, column: int) -> None:
        data.qpos[: poses.shape[1]] = poses[column]
        mujoco.mj_kinematics(model, data)
        _draw_fighter(draw, camera, model, data)
        if trail is not None:
            draw.line([camera.pixel(point) for point in trail], _TRAIL, _OVERSAMPLE)
        if target is not None:
            draw.circle(camera.pixel(target), 10, outline=_TARGET, width=4)

    reach = 0.0 if trail is None else trail[:, 0].max() - poses[0, 0]
    return _strip(poses[:, :2] + [np.clip(reach - _FURTHEST_SHOWN_M, 0, 0.25), 0], labels, views, draw_pose)


def skeleton_strip(
    joints: Floats, parents: Ints, sides: Sequence[str], labels: Sequence[str], views: Sequence[str]
) -> Image.Image:
    """The same for any skeleton's `joints` (frames, joints, 3). A bone is coloured by its joint's side."""

    def draw_bones(draw: ImageDraw.ImageDraw, camera: _Camera, column: int) -> None:
        points = joints[column]
        for joint in sorted(
            np.flatnonzero(parents >= 0).tolist(), key=lambda joint: points[joint] @ camera.axes[2]
        ):
            ends = [camera.pixel(points[end]) for end in (joint, parents[joint])]
            draw.line(ends, _colour(f"{sides[joint]}_hand") if sides[joint] else _INK, 3 * _OVERSAMPLE)

    return _strip(np.median(joints[:, :, :2], axis=1), labels, views, draw_bones)


def interleaved(strips: Sequence[Image.Image]) -> Image.Image:
    """Strips of one size, with each view of one right above the same view of the next."""
    height, width = round(_CELL_M[1] * _PIXELS_PER_M), strips[0].width
    tops = range(0, strips[0].height, height)
    rows = [np.asarray(strip.crop((0, top, width, top + height))) for top in tops for strip in strips]
    return Image.fromarray(np.concatenate(rows))


def _strip(
    places: Floats,
    labels: Sequence[str],
    views: Sequence[str],
    draw_figure: Callable[[ImageDraw.ImageDraw, _Camera, int], None],
) -> Image.Image:
    width, height = (round(metres * _PIXELS_PER_M) for metres in _CELL_M)
    strip = Image.new("RGB", (width * len(places), height * len(views)))
    for column, (place, label) in enumerate(zip(places, labels, strict=True)):
        # The camera follows only a long way, so that small shifts stay visible.
        unfollowed = np.clip(place - places[0], -_STILL_CAMERA_M, _STILL_CAMERA_M)
        centre = np.array([*place - unfollowed + [0.3, 0], 0.92])
        for row, view in enumerate(views):
            cell = Image.new("RGB", (width * _OVERSAMPLE, height * _OVERSAMPLE), _BACKGROUND)
            draw, camera = ImageDraw.Draw(cell), _Camera.facing(view, centre)
            _draw_floor(draw, camera)
            draw_figure(draw, camera, column)
            draw.text((10, 6), label, _INK, ImageFont.load_default(14 * _OVERSAMPLE))
            strip.paste(cell.reduce(_OVERSAMPLE), (column * width, row * height))
    return strip


def png_bytes(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "PNG")
    return file.getvalue()


def _draw_floor(draw: ImageDraw.ImageDraw, camera: _Camera) -> None:
    origin = np.round(camera.centre * [4, 4, 0]) / 4
    for offset in np.arange(-0.75, 0.76, 0.25):
        for ends in ([[offset, -0.75, 0], [offset, 0.75, 0]], [[-0.75, offset, 0], [0.75, offset, 0]]):
            draw.line([camera.pixel(origin + end) for end in np.array(ends)], _GRID, 2)


def _draw_fighter(
    draw: ImageDraw.ImageDraw, camera: _Camera, model: mujoco.MjModel, data: mujoco.MjData
) -> None:
    capsules = []
    for segment in SEGMENTS:
        body, shape = data.body(segment.name), segment.shape
        ends = body.xpos + np.array([shape.start, shape.end or shape.start]) @ body.xmat.reshape(3, 3).T
        capsules.append((ends, shape.radius, _colour(segment.name)))
        if segment.name == "head":
            eyes = np.array([[0.085, -0.035, 0.015], [0.085, 0.035, 0.015]])
            capsules.append((body.xpos + eyes @ body.xmat.reshape(3, 3).T, 0.016, _INK))
    for ends, radius, colour in sorted(
        capsules, key=lambda capsule: capsule[0].mean(axis=0) @ camera.axes[2]
    ):
        pixels, size = [camera.pixel(end) for end in ends], radius * _PIXELS_PER_M * _OVERSAMPLE
        for grow, fill in ((2, _INK), (0, colour)):
            draw.line(pixels, fill, round(2 * (size + grow)))
            for pixel in pixels:
                draw.circle(pixel, size + grow, fill)
