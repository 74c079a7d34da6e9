"""Landmarks for the joints that a skeleton lacks."""

import numpy as np

from nakmuay.arrays import Floats
from nakmuay.geometry import length
from nakmuay.motion.mocap.placing import ABOVE_SOLE_LEGS, Landmarks, middle, unit_vectors
from nakmuay.motion.mocap.roles import ABOVE_SHOULDERS_LEGS, ANKLE_TO_BALL_LEGS


def ball_short_of_tip(landmarks: Landmarks, side: str, leg_m: float) -> Floats:
    """A toeless foot's End Site is at the ball in some rigs, and at the tips of the toes in others."""
    ankle = landmarks[f"{side}_ankle"]
    foot = landmarks[f"{side}_ball"] - ankle
    foot_m = float(np.median(length(foot)))
    return ankle + foot * min(1, ANKLE_TO_BALL_LEGS * leg_m / max(foot_m, 1e-30))


def ball_from_stance(landmarks: Landmarks, side: str, foot_to_world: Floats, leg_m: float) -> Floats:
    """For a foot with no length: while it is down, it is taken to lie flat and point where the knee does."""
    hip, knee, ankle = (landmarks[f"{side}_{part}"] for part in ("hip", "knee", "ankle"))
    # The hips decide only where the knee is too straight to.
    to_left = np.cross(knee - hip, ankle - knee) / leg_m + 0.1 * (
        landmarks["left_hip"] - landmarks["right_hip"]
    )
    forward = np.cross(to_left, (0, 0, 1))
    drop = ABOVE_SOLE_LEGS["ankle"] - ABOVE_SOLE_LEGS["ball"]
    ahead = np.sqrt(ANKLE_TO_BALL_LEGS**2 - drop**2)
    flat = leg_m * (ahead * unit_vectors(forward) - (0, 0, drop))
    down = ankle[:, 2] <= np.quantile(ankle[:, 2], 0.3) + 0.01 * leg_m
    in_foot = np.einsum("fij,fi->fj", foot_to_world[down], flat[down]).mean(axis=0)
    return ankle + foot_to_world @ in_foot


def on_spine(landmarks: Landmarks, role: str, leg_m: float) -> Floats:
    """A neck or a head for a skeleton that has none."""
    shoulders = middle(landmarks, "shoulder")
    spine = shoulders - middle(landmarks, "hip")
    return shoulders + ABOVE_SHOULDERS_LEGS[role] * leg_m * unit_vectors(spine)
