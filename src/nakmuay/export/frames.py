"""A routine as frames, for a film or an animation."""

import dataclasses
from collections.abc import Mapping, Sequence

import numpy as np

from nakmuay.arrays import Floats
from nakmuay.body.scene import PLAY_HZ
from nakmuay.body.skeleton import HINGE_SPEEDS, POSE
from nakmuay.brain.joints import hinge_share
from nakmuay.export.routine import play
from nakmuay.fighter import Fighter
from nakmuay.geometry import length, smoothstep
from nakmuay.render.staging import BLOCK_LINGERS_SECONDS, Frame, pushing_block

_GLIDE_SECONDS, _LONGEST_GLIDE_M = 0.24, 3.0


def perform(fighter: Fighter, moves: Sequence[str], on: str, fps: float) -> list[Frame]:
    """`play`, sampled `fps` times a second."""
    data, state, (bag, _) = fighter.data, fighter.controller.state, fighter.policy.scene.hanging
    chest = data.body("chest")
    steps, starts, pushes = list[Frame](), list[int](), dict[int, tuple[Floats, float]]()

    def watch(begun: int) -> None:
        if begun > len(starts):
            starts.append(len(steps))
        if (force := chest.xfrc_applied[:2]).any():
            pushes[len(steps)] = chest.xpos.copy(), np.arctan2(-force[1], -force[0])
        aimed = fighter.target if on == "air" and state.in_technique[0] else None
        target = None if aimed is None else aimed.copy()
        effort = hinge_share(data.qfrc_actuator[HINGE_SPEEDS])
        steps.append(Frame(data.qpos.copy(), data.mocap_pos.copy(), effort, target, bag=bag))

    play(fighter, moves, on, watch)
    if starts:
        _ease_props(steps, starts)
    if pushes:
        _show_pushes(steps, pushes)
    return sampled(steps, fps)


def sampled(steps: Sequence[Frame], fps: float) -> list[Frame]:
    """From one for each physics step. A frame's effort is the mean until the next frame."""
    stride = PLAY_HZ / fps
    frames = []
    for moment in np.arange(0, len(steps) - 1.001, stride).tolist():
        start = int(moment)
        # The nearest physics step can be 1 ms off, which is a centimetre at a fist, and shows as judder.
        qpos = steps[start].qpos.copy()
        qpos[POSE] += (moment - start) * (steps[start + 1].qpos - qpos)[POSE]
        efforts = np.array([step.effort for step in steps[start : start + round(stride)]])
        frames.append(dataclasses.replace(steps[start], qpos=qpos, effort=efforts.mean(axis=0)))
    return frames


def _ease_props(steps: list[Frame], starts: Sequence[int]) -> None:
    """A prop that is hung for one strike is on film from the start, and glides to each new place."""
    for index in range(starts[0]):
        steps[index] = dataclasses.replace(steps[index], mocap_pos=np.array(steps[starts[0]].mocap_pos))
    count = round(_GLIDE_SECONDS * PLAY_HZ)
    for start in starts[1:]:
        hung = steps[start]
        if np.array_equal(np.array(hung.mocap_pos), np.array(steps[start - 1].mocap_pos)):
            continue
        for step, share in zip(
            steps[start - count : start], smoothstep(np.arange(count) / count), strict=True
        ):
            assert step.mocap_pos is not None and hung.mocap_pos is not None
            travel = hung.mocap_pos - step.mocap_pos
            # One that is being put away or brought out would streak across the picture.
            step.mocap_pos[:] += share * travel * (length(travel) < _LONGEST_GLIDE_M)[:, None]
            step.qpos[POSE.stop :] += share * (hung.qpos - step.qpos)[POSE.stop :]


def _show_pushes(steps: list[Frame], pushes: Mapping[int, tuple[Floats, float]]) -> None:
    """`pushes` has the chest's place and the push's bearing, for each step that has one."""
    pushed = np.array(list(pushes))
    for index, step in enumerate(steps):
        nearest = int(pushed[np.abs(pushed - index).argmin()])
        if (seconds := abs(nearest - index) / PLAY_HZ) < BLOCK_LINGERS_SECONDS:
            steps[index] = dataclasses.replace(step, block=pushing_block(*pushes[nearest], seconds))
