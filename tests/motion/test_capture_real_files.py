"""Public captures that are not ours to ship. These tests are skipped where the folder is missing."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from nakmuay.motion.mocap.bvh import read_bvh
from nakmuay.motion.mocap.capture import Overrides, capture_from

FOLDER = Path(__file__).parents[3] / "shared" / "mocap"
pytestmark = pytest.mark.skipif(not FOLDER.is_dir(), reason="no real BVH files")

USUAL_ARM = "LeftArm LeftForeArm LeftHand"
ANATOMICAL_ARM = "LeftShoulder LeftElbow LeftWrist"


@pytest.mark.parametrize(
    ("name", "unit", "up", "left_out", "left_arm"),
    [
        ("144_05_front_kick", "cmu", "y", 0, USUAL_ARM),
        ("135_07_roundhouse_daz", "cm", "y", 5, "lShldr lForeArm lHand"),
        ("90_05_jump_kick", "cmu", "y", 1, USUAL_ARM),
        ("assimp_boxing_toes", "cm", "y", 0, ANATOMICAL_ARM),
        ("mass_kick_character1", "cm", "y", 0, USUAL_ARM.replace("Left", "Character1_Left")),
        ("xsens_style_no_final_newline", "cm", "y", 0, ANATOMICAL_ARM),
        ("zup_inches_mixed_orders", "inch", "z", 0, USUAL_ARM),
    ],
)
def test_a_real_file_is_read_the_same_with_or_without_its_names(name, unit, up, left_out, left_arm):
    bvh = read_bvh(FOLDER / f"{name}.bvh")
    capture = capture_from(bvh, Overrides())
    assert (capture.unit.split()[0], capture.up) == (unit, up)
    assert len(bvh.values) - len(capture.times) == left_out
    assert [capture.roles[f"left_{part}"] for part in ("shoulder", "elbow", "wrist")] == left_arm.split()
    assert capture.roles["head"].lower().endswith("head")
    assert capture.warnings == bvh.warnings
    lower_ankle_m = np.minimum(capture.landmarks["left_ankle"], capture.landmarks["right_ankle"])[:, 2]
    assert 0.05 < np.median(lower_ankle_m) < 0.11

    numbered = [replace(joint, name=str(i)) for i, joint in enumerate(bvh.joints)]
    nameless = capture_from(replace(bvh, joints=numbered), Overrides())
    for role, track in capture.landmarks.items():
        np.testing.assert_allclose(nameless.landmarks[role], track, atol=1e-6, err_msg=role)
