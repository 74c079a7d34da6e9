"""What is in a picture and where it is seen from. Nothing here needs a graphics library."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import mujoco
import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from nakmuay.arrays import Floats
from nakmuay.body import look, props, ropes
from nakmuay.body.look import Loft, Material, Part
from nakmuay.body.ring import PREFIXES
from nakmuay.body.scene import Scene
from nakmuay.body.skeleton import POSE, SEGMENTS

BACKGROUND = "#0b0e15"
BAGS = (props.BAG, props.SHORT_BAG)
BLOCK_LINGERS_SECONDS = 0.25
FIELD_OF_VIEW_DEG = 24.0

_BLOCK_HALF_SIZE_M, _BLOCK_SPEED_M_S, _CHEST_DEPTH_M = 0.12, 3.0, 0.13
_MARGIN_M = 0.55
"""Cameras frame the segments' origins, so this has to hold a head, a glove or half the bag."""
_EASING_SECONDS = 0.5
_IN_SIGHT_M = 30.0
"""Props that are not in use wait about 100 m away."""


@dataclass(frozen=True)
class Frame:
    """One moment. Only `qpos` is needed: the fighter's part of it, or the whole scene's."""

    qpos: Floats
    mocap_pos: Floats | None = None
    """Where the bag and the ball hang."""
    effort: Floats | None = None
    """Each hinge's torque as a share of its maximum (48,), which lights the joints."""
    target: Floats | None = None
    block: Floats | None = None
    """The steel block's x, y, z and yaw."""
    blue: "Frame | None" = None
    """A second fighter, in blue. Only his `qpos` and `effort` are used."""
    bag: props.HangingProp = props.BAG
    """Which of `BAGS` the scene has."""

    @staticmethod
    def of(model: mujoco.MjModel, data: mujoco.MjData) -> "Frame":
        """What a `Fighter`'s or a `Bout`'s scene shows now."""
        if mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_BODY, f"{PREFIXES[0]}pelvis") < 0:
            return Frame(data.qpos.copy(), data.mocap_pos.copy(), bag=bag_of(model))
        starts = (model.jnt_qposadr[model.body(f"{prefix}pelvis").jntadr[0]] for prefix in PREFIXES)
        red, blue = (data.qpos[start : start + POSE.stop].copy() for start in starts)
        return Frame(red, blue=Frame(blue))

    @property
    def fighters(self) -> tuple["Frame", ...]:
        return (self,) if self.blue is None else (self, self.blue)


def bag_of(model: mujoco.MjModel) -> props.HangingProp:
    geom = mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_GEOM, props.BAG.name)
    return (
        min(BAGS, key=lambda bag: abs(bag.half_length - model.geom_size[geom, 1])) if geom >= 0 else BAGS[0]
    )


def pushing_block(chest: Floats, bearing_rad: float, seconds_apart: float) -> Floats:
    """A push is only a force. This draws it as a block, `seconds_apart` before or after it touches him."""
    away_m = _CHEST_DEPTH_M + _BLOCK_HALF_SIZE_M + _BLOCK_SPEED_M_S * seconds_apart
    return np.append(chest + away_m * np.array([np.cos(bearing_rad), np.sin(bearing_rad), 0]), bearing_rad)


@dataclass(frozen=True)
class Camera:
    look_at: tuple[float, float, float] = (0.2, 0.0, 0.95)
    height_m: float = 2.3
    """How much the picture spans from bottom to top, at `look_at`."""
    bearing_deg: float = -58.0
    """Where the camera stands: 0 is along +x, in front of him, and -90 is on his right."""
    elevation_deg: float = 9.0

    @property
    def axes(self) -> Floats:
        """Rows: screen right, screen up, towards the viewer."""
        bearing, elevation = math.radians(self.bearing_deg), math.radians(self.elevation_deg)
        right = np.array([-math.sin(bearing), math.cos(bearing), 0])
        towards = math.cos(elevation) * np.array([right[1], -right[0], 0]) + [0, 0, math.sin(elevation)]
        return np.array([right, np.cross(towards, right), towards])

    @property
    def distance_m(self) -> float:
        return self.height_m / 2 / math.tan(math.radians(FIELD_OF_VIEW_DEG / 2))


def capsule(radius: float, half_length: float = 0.0) -> Loft:
    """Along z. With no length, a ball."""
    cap = [(radius * math.sin(a), radius * math.cos(a)) for a in np.linspace(0, math.pi / 2, 9)[:-1]]
    upper = [(half_length + z, size) for z, size in [*cap, (radius, 0.0)]]
    rings = sorted({*upper, *((-z, size) for z, size in upper)})
    return Loft(tuple((z, size, size, 0, 0) for z, size in rings))


def hanging_parts(prop: props.HangingProp) -> list[Part]:
    shape, reach = capsule(prop.radius, prop.half_length), prop.half_length
    parts = [Part(prop.name, "hide", shape)]
    parts.append(Part(prop.name, "steel", capsule(0.006, 1.2), (0, 0, reach + prop.radius + 1.2)))
    for z in {-reach, reach}:
        parts.append(Part(prop.name, "gold", shape.band(z - 0.008, z + 0.008, 0.002)))
    if reach:
        parts += [Part(prop.name, "leather", shape.band(z, z + 0.09, 0.002)) for z in (-reach, reach - 0.09)]
    return parts


def _box(half: float) -> Loft:
    """Rings close to each edge keep the faces flat, and leave a narrow bevel."""
    upper = [(0.88, 1.0), (0.92, 1.0), (0.98, 0.98), (1.0, 0.92), (1.0, 0.88), (1.0, 0.0)]
    rings = [(-z, size) for z, size in reversed(upper)] + upper
    return Loft(tuple((half * z, half * size, half * size, 0, 0) for z, size in rings), squareness=24)


MATERIALS = (
    *look.MATERIALS,
    Material("steel", "#9aa3b2", 0.75, 0.45),
    Material("hide", "#262830", 0.0, 0.45, clearcoat=0.2),
    Material("rope", "#3a4256", 0.0, 0.7),
    Material("marker", "#27e08a", 0.0, 0.4, emission=0.8),
)
BLUE_MATERIALS = tuple(
    replace(material, colour=colour)
    for material in look.MATERIALS
    if (colour := look.BLUE_COLOURS.get(material.name))
)
"""They take the place of those of the same name on the second fighter."""
_ROPE = capsule(ropes.RADIUS_M, ropes.HALF_WIDTH_M + ropes.RADIUS_M)
PARTS = (
    *look.PARTS,
    *hanging_parts(props.BALL),
    Part("cube", "steel", _box(props.CUBE_HALF_SIZE)),
    Part("block", "steel", _box(_BLOCK_HALF_SIZE_M)),
    Part("target", "marker", capsule(0.028)),
    *(
        Part(f"ropes_{side}", "rope", _ROPE, (ropes.HALF_WIDTH_M + ropes.RADIUS_M, 0, height), (90, 0, 0))
        for side in range(4)
        for height in ropes.HEIGHTS_M
    ),
)
"""Everything but the bag, whose length depends on the frame."""


class Stage:
    """Turns frames into the places of the things in `PARTS`, and of the bag. Either bag swings alike."""

    def __init__(self) -> None:
        self.model = Scene().compile()
        self._data = mujoco.MjData(self.model)
        names = [segment.name for segment in SEGMENTS] + [*props.BY_NAME, "cube"]
        self._bodies = {name: self.model.body(name).id for name in names}

    def places(self, frame: Frame) -> dict[str, Floats]:
        """Name -> a 4 × 4 transform into the world, for everything in sight."""
        data = self._data
        data.qpos[:] = self.model.qpos0
        data.qpos[: len(frame.qpos)] = frame.qpos
        parked = [prop.parked_at for prop in props.HANGING_PROPS]
        data.mocap_pos[:] = parked if frame.mocap_pos is None else frame.mocap_pos
        mujoco.mj_kinematics(self.model, data)
        places = {
            name: _transform(data.xpos[body], data.xmat[body].reshape(3, 3))
            for name, body in self._bodies.items()
            if math.dist(data.xpos[body], data.qpos[:3]) < _IN_SIGHT_M
        }
        if frame.target is not None:
            places["target"] = _transform(frame.target, np.eye(3))
        if frame.block is not None:
            places["block"] = _transform(frame.block[:3], _turned(frame.block[3]))
        return places

    def camera_for(self, frames: Sequence[Frame], aspect: float, view: Camera | None = None) -> Camera:
        """A fixed camera, from the direction of `view`, that keeps everyone in sight in all frames."""
        view = view or Camera()
        seen = [self.places(frame) for each in frames for frame in each.fighters]
        points = np.array([place[:3, 3] for row in seen for name, place in row.items() if name != "block"])
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        flat = (points - middle) @ view.axes[:2].T
        low, high = flat.min(axis=0), flat.max(axis=0)
        x, y, z = middle + (low + high) / 2 @ view.axes[:2]
        width, height = high - low + _MARGIN_M
        return Camera((x, y, z), float(max(height, width / aspect)), view.bearing_deg, view.elevation_deg)

    def ringside_cameras(
        self, frames: Sequence[Frame], aspect: float, fps: float, bearing_deg: float
    ) -> list[Camera]:
        """One for each frame of a bout. It glides after them, `bearing_deg` from the line between them."""
        reach = round(2 * _EASING_SECONDS * fps)

        def eased(values: Floats) -> Floats:
            return gaussian_filter1d(values, reach / 2, axis=0, mode="nearest", radius=reach)

        points = np.array(
            [
                [[place[:3, 3] for place in self.places(each).values()] for each in frame.fighters]
                for frame in frames
            ]
        )
        red, blue = points.mean(axis=2).swapaxes(0, 1)
        x, y, _ = eased(blue - red).T
        points = points.reshape(len(frames), -1, 3)
        middles = eased((points.min(axis=1) + points.max(axis=1)) / 2)
        bearings = np.degrees(eased(np.unwrap(np.arctan2(y, x)))) + bearing_deg
        cameras = [
            Camera(tuple(middle), 0, bearing) for middle, bearing in zip(middles, bearings, strict=True)
        ]
        flat = (points - middles[:, None]) @ np.array([camera.axes[:2].T for camera in cameras])
        needed_m = ((2 * np.abs(flat).max(axis=1) + _MARGIN_M) / [aspect, 1]).max(axis=1)
        # Easing a running maximum of the same reach never gives less than a frame needs.
        heights = eased(maximum_filter1d(needed_m, 2 * reach + 1))
        return [replace(camera, height_m=height) for camera, height in zip(cameras, heights, strict=True)]


def far_ropes(camera: Camera) -> dict[str, Floats]:
    """The places of those sides of the ring that are not between the camera and the fighters."""
    eye = camera.look_at + camera.distance_m * camera.axes[2]
    sides = {f"ropes_{side}": _turned(side * math.pi / 2) for side in range(4)}
    return {
        name: _transform(np.zeros(3), turn)
        for name, turn in sides.items()
        if eye @ turn[:, 0] < ropes.HALF_WIDTH_M
    }


def _turned(yaw: float) -> Floats:
    cos, sin = math.cos(yaw), math.sin(yaw)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def _transform(position: Floats, rotation: Floats) -> Floats:
    transform = np.eye(4)
    transform[:3, :3], transform[:3, 3] = rotation, position
    return transform
