"""The port of the muscle bodies' two drives, against Python."""

import dataclasses

import numpy as np
import pytest

from nakmuay import Fighter
from nakmuay.body.muscles import MUSCLE_BODIES, musculature
from nakmuay.learn.assemble import fresh_policy
from nakmuay.policy.drive import DriveSettings
from nakmuay.policy.file import load_policy, save_policy
from nakmuay.policy.network import Network
from support.agreement import Recording, assert_agreement

pytestmark = pytest.mark.slow


def _assert_port_agrees(recording, folder):
    expected = recording.expected()
    assert_agreement(recording.labels, expected, recording.replayed(folder))
    assert np.ptp(expected["after.activations"]) > 0.5, "the muscles were hardly used"
    return expected


@pytest.mark.parametrize("body", MUSCLE_BODIES)
def test_allocated_drive_agrees(node, body, tmp_path):
    # In an impact, allocation can turn the networks' last bit of rounding into 6e-4 of excitation.
    recording = Recording(Fighter(body=body, ropes=True), shared_actions=True)
    *_, last = buttons = recording.subject.techniques
    for ticks, call in (
        (25, ("shove", 400, 70, 0.15)),
        (32, ("throw_cube", 5.5, 7.5, 220)),
        (20, ("press", buttons[0], "middle", "bag")),
        (25, ("press", buttons[len(buttons) * 2 // 3], "high", "air")),
        (25, ("press", last, "low", "bag")),
        (15, ("walk", 0.6, 0.2)),
        (5, ("set_strength", musculature(body).names[-1], 0)),
        (5, ("set_strength", "left_calf", 0.5)),
    ):
        recording.label = str(call)
        recording.run(1, ("reset", 0.3))
        recording.run(ticks, call)
    expected = _assert_port_agrees(recording, tmp_path)
    assert expected["control.leg_duals"].any() == (body != "joint-muscles")


def test_the_shipped_direct_policy_agrees(node, tmp_path):
    recording = Recording(Fighter("myoleg26-direct", ropes=True))
    recording.run(10, ("reset", 0.3))
    recording.run(20, ("press", "rear_hook"))
    _assert_port_agrees(recording, tmp_path)


@pytest.mark.parametrize(("body", "reflex_gain"), [("joint-muscles", 0), ("myoleg26", 3)])
def test_direct_drive_agrees(node, body, reflex_gain, tmp_path):
    random, names = np.random.default_rng(0), musculature(body).names
    resting = tuple(random.uniform(0.05, 0.4, len(names)).tolist())
    drive = DriveSettings("direct", 0.05, resting, reflex_gain, 0.08, {names[-2]: 0.3})
    policy = fresh_policy(body, load_policy(body=body).clips, (32,), (32,), 0, drive)
    *hidden, (weights, bias) = policy.actor.layers
    actor = Network((*hidden, (random.normal(0, 0.3, weights.shape).astype(np.float32), bias)))
    save_policy(dataclasses.replace(policy, actor=actor), tmp_path / "direct.safetensors")

    recording = Recording(Fighter(tmp_path / "direct.safetensors", body, ropes=True))
    recording.run(25, ("reset", 0.3), ("press", policy.buttons[0]))
    recording.run(25, ("reset", 0.7), ("shove", 400, 70))
    assert np.abs(_assert_port_agrees(recording, tmp_path)["control.correction"]).max() > 0.1
