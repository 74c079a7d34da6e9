"""What is in a picture and where it is seen from. Nothing here needs a graphics library."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import mujoco
import numpy as np

from nakmuay.arrays import Floats
from nakmuay.body import look, props
from nakmuay.body.look import Loft, Material, Part
from nakmuay.body.scene import Scene
from nakmuay.body.skeleton import SEGMENTS

BACKGROUND = "#0b0e15"
BLOCK_HALF_SIZE_M = 0.12
FIELD_OF_VIEW_DEG = 24.0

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


def _hanging(prop: props.HangingProp) -> list[Part]:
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
    Material("marker", "#27e08a", 0.0, 0.4, emission=0.8),
)
PARTS = (
    *look.PARTS,
    *(part for prop in props.HANGING_PROPS for part in _hanging(prop)),
    Part("cube", "steel", _box(props.CUBE_HALF_SIZE)),
    Part("block", "steel", _box(BLOCK_HALF_SIZE_M)),
    Part("target", "marker", capsule(0.028)),
)


class Stage:
    """Turns frames into the places of the things in `PARTS`."""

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
            cos, sin = math.cos(frame.block[3]), math.sin(frame.block[3])
            places["block"] = _transform(
                frame.block[:3], np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
            )
        return places

    def camera_for(self, frames: Sequence[Frame], aspect: float, view: Camera | None = None) -> Camera:
        """A fixed camera, from the direction of `view`, that keeps him in sight through all the frames."""
        view = view or Camera()
        seen = [self.places(frame) for frame in frames]
        points = np.array([place[:3, 3] for row in seen for name, place in row.items() if name != "block"])
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        flat = (points - middle) @ view.axes[:2].T
        low, high = flat.min(axis=0), flat.max(axis=0)
        x, y, z = middle + (low + high) / 2 @ view.axes[:2]
        # The points are the segments' origins, so the margin has to hold a head, a glove or half the bag.
        width, height = high - low + 0.55
        return Camera((x, y, z), float(max(height, width / aspect)), view.bearing_deg, view.elevation_deg)


def _transform(position: Floats, rotation: Floats) -> Floats:
    transform = np.eye(4)
    transform[:3, :3], transform[:3, 3] = rotation, position
    return transform
