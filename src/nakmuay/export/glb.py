"""Frames as a binary glTF: the chrome robot on an armature, his glows, any props and a camera.

Core glTF cannot animate a material, and few importers read the extension that can. So a glow is a
luminous ball whose scale is keyed: its area, and with it its light, is in proportion to the joint's effort.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PIL import ImageColor
from scipy.spatial.transform import Rotation

from nakmuay.arrays import Floats
from nakmuay.body import look, props
from nakmuay.body.look import GLOW_COLOUR, GLOWS, Material, Part
from nakmuay.body.skeleton import HINGE_NAMES
from nakmuay.export.gltf_document import INDICES, VERTICES, Document
from nakmuay.export.rig import BONES, ROOT, Y_UP, bone_tracks, children, world_track
from nakmuay.render.mesh import Mesh, merged_meshes, part_mesh
from nakmuay.render.staging import FIELD_OF_VIEW_DEG, MATERIALS, Camera, Frame, Stage, capsule, hanging_parts

_ASPECT = 16 / 9
_GLOW = Material("glow", GLOW_COLOUR, 0.0, 1.0, emission=3.0)
_GLOW_OPACITY = 0.3
_GLOW_REACH = 1.6
"""Times a glow's radius, at full effort. It then shows outside the limb from about a fifth of that effort."""
_UNSEEN_SCALE = 1e-3
"""A scale of zero has no inverse, which some importers need."""

Places = Sequence[Mapping[str, Floats]]


def encode_glb(frames: Sequence[Frame], fps: float, name: str) -> bytes:
    """`name` is the animation's."""
    stage, builder = Stage(), _Builder(np.arange(len(frames)) / fps)
    places = [stage.places(frame) for frame in frames]
    builder.add_robot(places)
    builder.add_glows(np.array([frame.effort for frame in frames]))
    for prop in (frames[0].bag, props.BALL):
        builder.add_prop(prop, places)
    builder.add_camera(stage.camera_for(frames, _ASPECT))
    return builder.encode(name)


class _Builder:
    def __init__(self, seconds: Floats) -> None:
        self._document = Document()
        self._times = self._document.accessor(seconds)
        self._scene_nodes: list[int] = []
        self._channels: list[dict[str, Any]] = []
        self._samplers: list[dict[str, Any]] = []
        self._materials: dict[str, int] = {}

    def add_robot(self, places: Places) -> None:
        """It comes first, so that a bone's node has the bone's own number."""
        document, (root_m, turns) = self._document, bone_tracks(places)
        number = {name: index for index, name in enumerate(BONES)}
        for name, bone in BONES.items():
            node = document.add(
                "nodes",
                name=name,
                translation=(root_m[0] if name == ROOT else bone.offset_m).tolist(),
                rotation=turns[name].as_quat()[0].tolist(),
                children=[number[child.name] for child in children(name)],
            )
            self._key(node, "rotation", _continuous(turns[name]))
        self._key(number[ROOT], "translation", root_m)

        unbind = np.tile(np.eye(4), (len(BONES), 1, 1))
        # glTF stores a matrix column by column.
        unbind[:, 3, :3] = [-bone.start_m for bone in BONES.values()]
        skin = document.add(
            "skins", name="nakmuay", joints=[*number.values()], inverseBindMatrices=document.accessor(unbind)
        )
        primitives = []
        for (segment, material), mesh in merged_meshes(look.PARTS).items():
            primitive = self._primitive(mesh, material, BONES[segment].segment_origin_m)
            joints = np.tile(np.array([number[segment], 0, 0, 0], np.uint8), (len(mesh.vertices), 1))
            weights = np.tile(np.array([255, 0, 0, 0], np.uint8), (len(mesh.vertices), 1))
            primitive["attributes"] |= {
                "JOINTS_0": document.accessor(joints, VERTICES),
                "WEIGHTS_0": document.accessor(weights, VERTICES, normalized=True),
            }
            primitives.append(primitive)
        robot = document.add("meshes", name="robot", primitives=primitives)
        self._scene_nodes += [
            document.add("nodes", name="nakmuay", children=[number[ROOT]]),
            document.add("nodes", name="robot", mesh=robot, skin=skin),
        ]

    def add_glows(self, hinge_efforts: Floats) -> None:
        document = self._document
        for glow in GLOWS:
            name, ball = f"{glow.segment}_glow", capsule(_GLOW_REACH * glow.radius)
            primitive = self._primitive(part_mesh(Part(glow.segment, _GLOW.name, ball)), _GLOW.name)
            effort = hinge_efforts[:, [HINGE_NAMES.index(hinge) for hinge in glow.hinges]].max(axis=1)
            scales = np.outer(np.maximum(np.sqrt(effort), _UNSEEN_SCALE), np.ones(3))
            mesh = document.add("meshes", name=name, primitives=[primitive])
            node = document.add("nodes", name=name, mesh=mesh, scale=scales[0].tolist())
            document.tables["nodes"][list(BONES).index(glow.segment)].setdefault("children", []).append(node)
            self._key(node, "scale", scales)

    def add_prop(self, prop: props.HangingProp, places: Places) -> None:
        """While it is put away it shrinks to nothing where it last hung, or will first hang."""
        name = prop.name
        seen = np.array([name in row for row in places])
        if not seen.any():
            return
        latest = np.maximum.accumulate(np.where(seen, np.arange(len(seen)), seen.argmax()))
        positions, turns = world_track([places[index][name] for index in latest])
        tracks = {
            "translation": positions,
            "rotation": _continuous(turns),
            "scale": np.outer(np.where(seen, 1, _UNSEEN_SCALE), np.ones(3)),
        }
        meshes = merged_meshes(hanging_parts(prop))
        primitives = [self._primitive(mesh, material) for (_, material), mesh in meshes.items()]
        mesh = self._document.add("meshes", name=name, primitives=primitives)
        first = {path: values[0].tolist() for path, values in tracks.items()}
        node = self._document.add("nodes", name=name, mesh=mesh, **first)
        self._scene_nodes.append(node)
        for path, values in tracks.items():
            self._key(node, path, values, "STEP" if path == "scale" else "LINEAR")

    def add_camera(self, camera: Camera) -> None:
        lens = {"yfov": math.radians(FIELD_OF_VIEW_DEG), "aspectRatio": _ASPECT, "znear": 0.1, "zfar": 500}
        node = self._document.add(
            "nodes",
            name="camera",
            camera=self._document.add("cameras", name="camera", type="perspective", perspective=lens),
            translation=(Y_UP @ (camera.look_at + camera.distance_m * camera.axes[2])).tolist(),
            rotation=Rotation.from_matrix(Y_UP @ camera.axes.T).as_quat().tolist(),
        )
        self._scene_nodes.append(node)

    def encode(self, name: str) -> bytes:
        document = self._document
        document.add("scenes", nodes=self._scene_nodes)
        document.add("animations", name=name, channels=self._channels, samplers=self._samplers)
        used = {key for material in document.tables["materials"] for key in material.get("extensions", ())}
        document.tables["extensionsUsed"] = sorted(used)
        return document.encode()

    def _key(self, node: int, path: str, values: Floats, interpolation: str = "LINEAR") -> None:
        self._channels.append({"sampler": len(self._samplers), "target": {"node": node, "path": path}})
        output = self._document.accessor(values)
        self._samplers.append({"input": self._times, "output": output, "interpolation": interpolation})

    def _primitive(self, mesh: Mesh, material: str, origin_m: Floats | float = 0.0) -> dict[str, Any]:
        document = self._document
        if material not in self._materials:
            chosen = next(known for known in (*MATERIALS, _GLOW) if known.name == material)
            self._materials[material] = document.add("materials", **_material(chosen))
        return {
            "attributes": {
                "POSITION": document.accessor(mesh.vertices @ Y_UP.T + origin_m, VERTICES),
                "NORMAL": document.accessor(mesh.normals @ Y_UP.T, VERTICES),
            },
            "indices": document.accessor(mesh.triangles.ravel().astype(np.uint16), INDICES),
            "material": self._materials[material],
        }


def _material(material: Material) -> dict[str, Any]:
    srgb = np.array(ImageColor.getrgb(material.colour)[:3]) / 255
    linear = np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
    glows, extensions = material is _GLOW, {}
    if material.clearcoat:
        extensions["KHR_materials_clearcoat"] = {"clearcoatFactor": material.clearcoat}
    if material.emission:
        extensions["KHR_materials_emissive_strength"] = {"emissiveStrength": material.emission}
    return {
        "name": material.name,
        "pbrMetallicRoughness": {
            "baseColorFactor": [*linear.tolist(), _GLOW_OPACITY if glows else 1],
            "metallicFactor": material.metalness,
            "roughnessFactor": material.roughness,
        },
        "emissiveFactor": linear.tolist() if material.emission else None,
        "alphaMode": "BLEND" if glows else "OPAQUE",
        # Bands and the legs of his shorts are open sheets.
        "doubleSided": not glows,
        "extensions": extensions,
    }


def _continuous(turns: Rotation) -> Floats:
    """Quaternions (x, y, z, w) with no jump in sign, for importers that blend them number by number."""
    quats = turns.as_quat()
    flips = np.where((quats[1:] * quats[:-1]).sum(axis=1) < 0, -1, 1)
    quats[1:] *= np.cumprod(flips)[:, None]
    return quats
