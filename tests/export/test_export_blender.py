"""The animations as Blender imports them, and the script that renders the glTF there."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from nakmuay.body.look import GLOWS
from nakmuay.body.skeleton import HINGE_NAMES, SEGMENTS
from nakmuay.export.bvh import encode_bvh
from nakmuay.export.glb import encode_glb

BPY_PYTHON = os.environ.get("NAKMUAY_BPY_PYTHON")
_ABSENT = "Needs `blender` on the path, or in NAKMUAY_BPY_PYTHON a Python that has the package bpy."
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (BPY_PYTHON or shutil.which("blender")), reason=_ABSENT),
]

HERE = Path(__file__).parent
SCRIPT = HERE.parents[1] / "scripts" / "blender_render.py"
FROM_BLENDER = np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]])
"""He faces -y there."""


def blender(script, *arguments):
    flags = ["--background", "--factory-startup", "--threads", "1", "--python-exit-code", "1"]
    program = [BPY_PYTHON] if BPY_PYTHON else ["blender", *flags, "--python"]
    command = [*program, script, "--", *arguments]
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.fixture(scope="module")
def folder(routine, tmp_path_factory):
    folder = tmp_path_factory.mktemp("blender")
    (folder / "routine.bvh").write_bytes(encode_bvh(routine, 60))
    (folder / "routine.glb").write_bytes(encode_glb(routine, 60, "routine"))
    blender(HERE / "in_blender.py", SCRIPT, folder)
    return folder


@pytest.mark.parametrize("kind", ["bvh", "glb"])
def test_blender_puts_every_joint_where_the_simulation_had_it(folder, simulated, kind):
    tracks = np.load(folder / f"{kind}.npz")
    errors_m = [tracks[segment.name] @ FROM_BLENDER - simulated[segment.name] for segment in SEGMENTS]
    worst_m = np.linalg.norm(errors_m, axis=-1).max()
    print(f"{kind}: at most {1000 * worst_m:.4f} mm off, over {len(tracks['pelvis'])} frames")
    assert worst_m < 1e-4


def test_the_glows_follow_their_joints_and_efforts_in_blender(folder, routine, simulated):
    tracks, efforts = np.load(folder / "glb.npz"), np.array([frame.effort for frame in routine])
    for glow in GLOWS:
        effort = efforts[:, [HINGE_NAMES.index(name) for name in glow.hinges]].max(axis=1)
        np.testing.assert_allclose(tracks[f"{glow.segment}_glow_scale"][:, 0] ** 2, effort, atol=1e-4)
        np.testing.assert_allclose(
            tracks[f"{glow.segment}_glow"] @ FROM_BLENDER, simulated[glow.segment], atol=1e-4
        )


def test_the_script_renders_him_glowing_in_the_kick(folder):
    yellow = []
    for seconds in (0, 1.0):
        path = folder / f"{seconds}.png"
        blender(
            SCRIPT, folder / "routine.glb", "--out", path, "--at", seconds, "--size", 192, 108, "--samples", 4
        )
        _, green, blue = np.asarray(Image.open(path).convert("RGB"), int).T
        yellow.append((green > blue + 30).sum())
    assert yellow[1] > 2 * yellow[0] > 0
