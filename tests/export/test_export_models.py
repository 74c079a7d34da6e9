"""The actor in ONNX Runtime, and the body in plain MuJoCo."""

import dataclasses
import json

import mujoco
import numpy as np
import onnx
import onnxruntime
import pytest

from nakmuay import Fighter
from nakmuay.body.muscles import FORCE_PARAMETER, musculature
from nakmuay.body.scene import BODIES
from nakmuay.body.skeleton import HINGE_NAMES, POSE
from nakmuay.export.mjcf import encode_mjcf
from nakmuay.export.onnx_actor import encode_onnx
from nakmuay.policy.drive import DriveSettings
from nakmuay.policy.file import load_policy
from nakmuay.policy.network import Network


def open_session(content):
    onnx.checker.check_model(content, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(content, options)
    return session, session.get_modelmeta().custom_metadata_map


@pytest.mark.parametrize("body", BODIES)
def test_onnx_runtime_gives_our_actions(export, body, tmp_path):
    assert export("onnx", "--body", body, "--out", tmp_path / "actor.onnx").status == 0
    session, about = open_session((tmp_path / "actor.onnx").read_bytes())
    fighter, seen = Fighter(body=body), []
    fighter.press("cross")
    for _ in range(20):
        fighter.step()
        seen.append(fighter.observation)
    policy = fighter.policy
    # Wide enough that the normaliser clips.
    wild = policy.mean + 4 * policy.spread * np.random.default_rng(0).normal(size=(100, len(policy.mean)))
    observations = np.vstack([seen, wild], dtype=np.float32)
    (actions,) = session.run(["action"], {"observation": observations})
    np.testing.assert_allclose(actions, policy.act(observations), atol=1e-4, rtol=0)

    blocks, layout = fighter.controller.observation_blocks(), json.loads(about["observation_layout"])
    assert sum(block["size"] for block in layout) == len(policy.mean)
    for block in layout:
        wanted = blocks[block["name"]][0].astype(np.float32)
        assert np.array_equal(seen[-1][block["start"] :][: block["size"]], wanted)
    assert (about["body"], json.loads(about["actions"])) == (body, list(HINGE_NAMES))


def test_onnx_takes_a_users_normaliser_depth_and_drive(own_policy):
    path, name = own_policy
    policy, muscles, random = load_policy(path), musculature("myoleg26").names, np.random.default_rng(0)
    sizes = [(len(policy.mean), 9), (9, 7), (7, 5), (5, len(muscles))]
    layers = [(random.normal(0, 0.1, size), random.normal(size=size[1])) for size in sizes]
    mean = random.normal(size=len(policy.mean))
    policy = dataclasses.replace(
        policy, body="myoleg26", mean=mean, actor=Network(tuple(layers)), drive=DriveSettings("direct")
    )
    session, about = open_session(encode_onnx(policy))
    observation = random.normal(size=(1, len(mean))).astype(np.float32)
    np.testing.assert_allclose(
        session.run(None, {"observation": observation})[0], policy.act(observation), atol=1e-4
    )
    assert (json.loads(about["buttons"]), json.loads(about["actions"])) == ([name], list(muscles))


@pytest.mark.parametrize("body", BODIES)
def test_the_mjcf_moves_as_the_fighters_model_does(export, body, tmp_path):
    path = tmp_path / "fighter.xml"
    assert export("mjcf", "--body", body, "--out", path).status == 0
    assert ("CC-BY" in path.read_text()) == body.startswith("myoleg")
    model, fighter = mujoco.MjModel.from_xml_path(str(path)), Fighter(body=body)
    data = mujoco.MjData(model)
    mujoco.mj_resetDataKeyframe(model, data, model.key("stance").id)
    fighter.press("cross", on="bag")
    data.mocap_pos = fighter.data.mocap_pos

    def follow():
        data.ctrl = fighter.data.ctrl
        mujoco.mj_step(model, data)

    fighter.step(30, watcher=follow)
    assert fighter.last_strike.impulse > 1
    np.testing.assert_allclose(data.qpos[POSE], fighter.data.qpos[POSE], atol=1e-9)


def test_the_mjcf_has_a_users_weakened_muscle():
    policy = load_policy(None, "myoleg26")
    weakened = dataclasses.replace(
        policy, drive=dataclasses.replace(policy.drive, strengths={"left_soleus": 0.5})
    )
    model = mujoco.MjModel.from_xml_string(encode_mjcf(Fighter(weakened, "myoleg26")).decode())
    left, right = (model.actuator(f"{side}_soleus").gainprm[FORCE_PARAMETER] for side in ("left", "right"))
    assert left == right / 2
