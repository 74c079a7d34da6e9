import dataclasses
import functools

import mujoco
import numpy as np
import pytest

from nakmuay import Fighter
from nakmuay.body.skeleton import SEGMENTS
from nakmuay.export.frames import perform
from nakmuay.learn.assemble import with_clips
from nakmuay.policy.file import load_policy, save_policy
from nakmuay.policy.policy import FIRST_BUTTON
from page.conftest import browser, browser_path, built_app  # noqa: F401


@pytest.fixture(scope="session")
def first_student():
    return load_policy("first-student")


@pytest.fixture(scope="session")
def routine(first_student):
    """Frames at 60 a second, with the bag in the first half and the ball in the second."""
    return perform(Fighter(first_student), ["right_high_kick", "lead_uppercut"], "bag", 60)


@pytest.fixture(scope="session")
def simulated(first_student, routine):
    """Name -> where MuJoCo has that joint, fist or prop in each frame of the routine."""
    model = first_student.scene.compile()
    data, rows = mujoco.MjData(model), []
    for frame in routine:
        data.qpos, data.mocap_pos = frame.qpos, frame.mocap_pos
        mujoco.mj_kinematics(model, data)
        row = {segment.name: data.xanchor[model.body(segment.name).jntadr[0]] for segment in SEGMENTS}
        row |= {name: data.site(name).xpos for name in ("left_fist", "right_fist")}
        row |= {name: data.body(name).xpos for name in ("bag", "ball")}
        rows.append({name: position.copy() for name, position in row.items()})
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


@pytest.fixture(scope="session")
def own_policy(student, tmp_path_factory):
    """A user's policy whose one button, the jab, has a name that is markup, a formula and a path."""
    name, jab = (
        '=<img src=x onerror="alert(1)">/../é',
        student.clips[FIRST_BUTTON + student.buttons.index("jab")],
    )
    alone = with_clips(student, [*student.clips[:FIRST_BUTTON], jab])
    renamed = dataclasses.replace(jab, info=dataclasses.replace(jab.info, name=name))
    path = tmp_path_factory.mktemp("own") / "policy.safetensors"
    save_policy(dataclasses.replace(alone, clips=(*alone.clips[:FIRST_BUTTON], renamed)), path)
    return path, name


@pytest.fixture
def export(command):
    return functools.partial(command, "export")
