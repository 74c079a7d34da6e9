"""Techniques thrown one after another in simulation, for a film, an animation or a table."""

import dataclasses
import functools
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from nakmuay.body.scene import PLAY_HZ
from nakmuay.body.skeleton import HINGE_SPEEDS, POSE
from nakmuay.brain.joints import hinge_share
from nakmuay.errors import require_choice
from nakmuay.fighter import Fighter
from nakmuay.geometry import length, smoothstep
from nakmuay.measure.trial import WARM_UP_SECONDS, ticks
from nakmuay.render.staging import Frame

_LEAD_SECONDS, _TAIL_SECONDS = 0.5, 0.8
_GLIDE_SECONDS, _LONGEST_GLIDE_M = 0.24, 3.0
_PATIENCE_SECONDS = 4.0
"""How long after a technique he may take to find the stance again."""
_STANDING_SECONDS = 1.7
"""In place of the techniques, when there are none."""


def parse_moves(listed: str, buttons: Sequence[str]) -> list[str]:
    """The names in `jab,cross`."""
    return [require_choice("technique", name.strip(), buttons) for name in listed.split(",")]


def pressing(fighter: Fighter, names: Sequence[str], on: str) -> Iterator[int]:
    """Press each button as soon as he is back in the stance.

    It yields the number of presses so far, and the caller steps him one tick each time.
    """
    yield from [0] * ticks(_LEAD_SECONDS if names else _LEAD_SECONDS + _STANDING_SECONDS)
    pressed = 0
    for name in names:
        fighter.press(name, on=on)
        pressed, waited = pressed + 1, 0
        while fighter.mode not in ("stance", "down") and waited < ticks(_PATIENCE_SECONDS):
            yield pressed
            waited += not fighter.controller.state.in_technique[0]
        if fighter.mode == "down":
            break
    yield from [pressed] * ticks(_TAIL_SECONDS)


def play(fighter: Fighter, names: Sequence[str], on: str, watch: Callable[[int], None]) -> None:
    """`watch` is called after every physics step, with the number of presses so far."""
    fighter.step(ticks(WARM_UP_SECONDS))
    for pressed in pressing(fighter, names, on):
        fighter.step(watcher=functools.partial(watch, pressed))


def perform(fighter: Fighter, names: Sequence[str], on: str, fps: float) -> list[Frame]:
    """`play`, sampled `fps` times a second."""
    data, state = fighter.data, fighter.controller.state
    steps, presses = list[Frame](), list[int]()

    def watch(pressed: int) -> None:
        if pressed > len(presses):
            presses.append(len(steps))
        aimed = fighter.target if on == "air" and state.in_technique[0] else None
        target = None if aimed is None else aimed.copy()
        effort = hinge_share(data.qfrc_actuator[HINGE_SPEEDS])
        steps.append(Frame(data.qpos.copy(), data.mocap_pos.copy(), effort, target))

    play(fighter, names, on, watch)
    if presses:
        _ease_props(steps, presses)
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


def _ease_props(steps: list[Frame], presses: Sequence[int]) -> None:
    """Each press hangs the bag afresh. On film it is there from the start, and glides to each new place."""
    for index in range(presses[0]):
        steps[index] = dataclasses.replace(steps[index], mocap_pos=np.array(steps[presses[0]].mocap_pos))
    count = round(_GLIDE_SECONDS * PLAY_HZ)
    for press in presses[1:]:
        hung = steps[press]
        for index, share in zip(
            range(press - count, press), smoothstep(np.arange(count) / count), strict=True
        ):
            step = steps[index]
            assert step.mocap_pos is not None and hung.mocap_pos is not None
            travel = hung.mocap_pos - step.mocap_pos
            # One that is being put away or brought out would streak across the picture.
            step.mocap_pos[:] += share * travel * (length(travel) < _LONGEST_GLIDE_M)[:, None]
            step.qpos[POSE.stop :] += share * (hung.qpos - step.qpos)[POSE.stop :]
