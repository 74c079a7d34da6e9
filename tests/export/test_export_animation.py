"""BVH and glTF, each read back by its own specification and compared with MuJoCo's kinematics."""

import dataclasses
import json
import struct

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from nakmuay import Fighter
from nakmuay.body.look import PARTS
from nakmuay.body.props import BAG, SHORT_BAG
from nakmuay.body.skeleton import HINGE_NAMES, SEGMENTS
from nakmuay.export.bvh import encode_bvh
from nakmuay.export.frames import perform
from nakmuay.export.glb import encode_glb
from nakmuay.render.mesh import merged_meshes
from nakmuay.render.staging import Stage

FROM_Y_UP = [2, 0, 1]


def read_bvh(text):
    """Name -> positions in each frame, with an End Site as `PARENT_end`; and the rows."""
    hierarchy, motion = text.split("MOTION\n")
    count, _, *lines = motion.splitlines()
    rows = np.loadtxt(lines)
    assert count == f"Frames: {len(rows)}"
    columns, positions = iter(rows.T), {}
    stack = [("", np.zeros((len(rows), 3)), Rotation.identity(len(rows)))]
    for word, *rest in map(str.split, hierarchy.splitlines()):
        name, position, turn = stack[-1]
        if word in ("ROOT", "JOINT", "End"):
            stack.append((f"{name}_end" if word == "End" else rest[0], position, turn))
        elif word == "OFFSET":
            stack[-1] = name, position + turn.apply(np.array(rest, float)), turn
        elif word == "CHANNELS":
            for channel in rest[1:]:
                along = np.outer(next(columns), np.eye(3)["XYZ".index(channel[0])])
                if channel.endswith("position"):
                    position = position + along
                else:
                    turn = turn * Rotation.from_rotvec(along, degrees=True)
            stack[-1] = name, position, turn
        elif word == "}":
            positions[name] = stack.pop()[1]
    assert next(columns, None) is None
    return positions, rows


class Glb:
    def __init__(self, content):
        magic, version, size, length = struct.unpack_from("<4sIII", content)
        assert (magic, version, size, length % 4) == (b"glTF", 2, len(content), 0)
        self.table, self.buffer = json.loads(content[20 : 20 + length]), content[28 + length :]
        (self.animation,) = self.table["animations"]
        self.nodes = {node["name"]: node for node in self.table["nodes"]}
        self.names, self.keys = list(self.nodes), {}
        for channel in self.animation["channels"]:
            sampler, target = self.animation["samplers"][channel["sampler"]], channel["target"]
            self.keys[self.names[target["node"]], target["path"]] = self.array(sampler["output"])
            self.seconds = self.array(sampler["input"])[:, 0]

    def array(self, index):
        accessor = self.table["accessors"][index]
        view = self.table["bufferViews"][accessor["bufferView"]]
        kind = {5121: "u1", 5123: "<u2", 5126: "<f4"}[accessor["componentType"]]
        raw = self.buffer[view["byteOffset"] :][: view["byteLength"]]
        return np.frombuffer(raw, kind).reshape(accessor["count"], -1).copy()

    def world(self, name):
        node, local = self.nodes[name], np.tile(np.eye(4), (len(self.seconds), 1, 1))
        local[:, :3, 3] = self.keys.get((name, "translation"), node.get("translation", 0))
        local[:, :3, :3] = Rotation.from_quat(self.keys.get((name, "rotation"), [0, 0, 0, 1])).as_matrix()
        parents = [
            key for key, other in self.nodes.items() if self.names.index(name) in other.get("children", ())
        ]
        return self.world(parents[0]) @ local if parents else local


@pytest.fixture(scope="module")
def glb(routine):
    return Glb(encode_glb(routine, 60, "routine"))


def test_the_bvh_has_every_joint_where_the_simulation_had_it(routine, simulated):
    positions_cm, rows = read_bvh(encode_bvh(routine, 60).decode())
    names = {segment.name: segment.name for segment in SEGMENTS} | {"left_hand_end": "left_fist"}
    for name, own in names.items():
        np.testing.assert_allclose(positions_cm[name][:, FROM_Y_UP] / 100, simulated[own], atol=1e-5)
    assert simulated["right_foot"][:, 2].max() > 1.2
    # A flip through gimbal lock would be right on each frame, and wild between them.
    assert np.abs(np.diff(rows[:, 3:], axis=0)).max() < 45


def test_the_glb_has_every_joint_where_the_simulation_had_it(glb, simulated):
    np.testing.assert_allclose(np.diff(glb.seconds), 1 / 60, atol=1e-6)
    for segment in SEGMENTS:
        np.testing.assert_allclose(
            glb.world(segment.name)[:, FROM_Y_UP, 3], simulated[segment.name], atol=1e-5
        )
        quats = glb.keys[segment.name, "rotation"]
        assert (quats[1:] * quats[:-1]).sum(axis=1).min() > 0


def test_the_skinned_robot_is_the_one_that_is_filmed(glb, routine):
    frame, skin = 65, glb.table["skins"][0]
    places, unbind = Stage().places(routine[frame]), glb.array(skin["inverseBindMatrices"]).reshape(-1, 4, 4)
    primitives = glb.table["meshes"][glb.nodes["robot"]["mesh"]]["primitives"]
    for ((segment, material), mesh), primitive in zip(merged_meshes(PARTS).items(), primitives, strict=True):
        (joint,) = set(glb.array(primitive["attributes"]["JOINTS_0"])[:, 0])
        skinning = glb.world(glb.names[skin["joints"][joint]])[frame] @ unbind[joint].T
        posed = glb.array(primitive["attributes"]["POSITION"]) @ skinning[:3, :3].T + skinning[:3, 3]
        filmed = mesh.vertices @ places[segment][:3, :3].T + places[segment][:3, 3]
        np.testing.assert_allclose(posed[:, FROM_Y_UP], filmed, atol=1e-5)
        assert glb.table["materials"][primitive["material"]]["name"] == material


def test_a_glow_sits_on_its_joint_and_its_area_is_the_effort(glb, routine, simulated):
    effort = np.array([frame.effort[HINGE_NAMES.index("right_knee")] for frame in routine])
    assert np.ptp(effort) > 0.3
    np.testing.assert_allclose(glb.keys["right_shin_glow", "scale"][:, 0] ** 2, effort, atol=1e-5)
    np.testing.assert_allclose(glb.world("chest_glow")[:, FROM_Y_UP, 3], simulated["chest"], atol=1e-5)


@pytest.mark.parametrize("prop", ["bag", "ball"])
def test_a_prop_shows_only_while_it_hangs(glb, simulated, prop):
    hung = simulated[prop][:, 2] > 0
    assert 0 < hung.mean() < 1
    assert np.array_equal(glb.keys[prop, "scale"][:, 0] == 1, hung)
    np.testing.assert_allclose(glb.world(prop)[hung][:, FROM_Y_UP, 3], simulated[prop][hung], atol=1e-5)


def test_the_bag_is_as_long_as_the_one_that_he_struck(glb, routine):
    long = Glb(encode_glb([dataclasses.replace(frame, bag=BAG) for frame in routine[:2]], 60, "long"))
    for file, bag in ((glb, SHORT_BAG), (long, BAG)):
        hide, *_ = file.table["meshes"][file.nodes["bag"]["mesh"]]["primitives"]
        length_m = np.ptp(file.array(hide["attributes"]["POSITION"])[:, 1])
        assert length_m == pytest.approx(2 * (bag.half_length + bag.radius), abs=1e-3)


def test_frames_fall_on_their_own_times_between_physics_steps(student):
    steps, frames = (
        np.array([f.qpos for f in perform(Fighter(student), ["jab"], "air", fps)]) for fps in (500, 24)
    )
    elbow = 7 + HINGE_NAMES.index("left_elbow")
    wanted = np.interp(np.arange(len(frames)) / 24, np.arange(len(steps)) / 500, steps[:, elbow])
    np.testing.assert_allclose(frames[:-1, elbow], wanted[:-1], atol=1e-9)


def test_a_users_technique_keeps_its_name_as_text(export, own_policy, tmp_path):
    path, name = own_policy
    for kind in ("glb", "bvh", "csv"):
        assert export(kind, "--out", tmp_path / f"own.{kind}", "--policy", path, "--do", name).status == 0
    assert Glb((tmp_path / "own.glb").read_bytes()).animation["name"] == name
    assert [kind for kind in ("bvh", "csv") if "img" in (tmp_path / f"own.{kind}").read_text()] == []
    assert len(list(tmp_path.iterdir())) == 3

    positions_cm, _ = read_bvh((tmp_path / "own.bvh").read_text())
    assert np.ptp(positions_cm["left_hand_end"][:, 2]) > 25
    # At 60 and 500 a second, the two meet every 50 ms.
    pelvis_m = np.loadtxt(tmp_path / "own.csv", delimiter=",", skiprows=1, usecols=(17, 18, 19))[::25]
    np.testing.assert_allclose(positions_cm["pelvis"][::3, FROM_Y_UP] / 100, pelvis_m, atol=1e-5)
