"""Run each event from the same starts, and keep every neuron, torque and activation."""

import dataclasses
from collections import defaultdict
from collections.abc import Callable, Sequence

import mujoco
import numpy as np

from nakmuay.arena.arena import Arena
from nakmuay.arrays import Floats
from nakmuay.body.skeleton import POSE, SEGMENTS
from nakmuay.brain.events import KNOCKDOWN, STANCE, TECHNIQUE, Event, begin_event, fork
from nakmuay.brain.recording import LEAD_TICKS, Recording, Segment, layer_names
from nakmuay.handle import QUIET_STANCE_SECONDS
from nakmuay.measure.trial import Trial, ticks
from nakmuay.policy.policy import Policy

KNOCKDOWN_GROWTH = 1.25
MAX_KNOCKDOWN_N = 10_000.0

_SHORTEST_SECONDS, _TAIL_SECONDS = 1.6, 0.5
_TRUNK = [segment for segment in SEGMENTS if not segment.name.startswith(("left_", "right_"))]


def record(
    policy: Policy,
    name: str,
    events: Sequence[Event],
    takes: int,
    seed: int = 0,
    threads: int = 0,
    announce: Callable[[str], None] = lambda _: None,
) -> Recording:
    """Each take is one reset, left to settle. Every event then runs on an exact copy of it."""
    starts = Trial(policy, takes, 2 * seed, threads).arena
    segments, tries_n = [], []

    def run(event: Event) -> Segment:
        announce(f"Recording {event.label}")
        return _record_segment(policy, fork(starts, starts.worlds.everyone, threads), event)

    for event in events:
        segment = run(event)
        if event.kind == KNOCKDOWN:
            tries_n.append(event.newtons)
            while not segment.fell.all() and KNOCKDOWN_GROWTH * tries_n[-1] <= MAX_KNOCKDOWN_N:
                tries_n.append(round(KNOCKDOWN_GROWTH * tries_n[-1], -1))
                segment = run(dataclasses.replace(event, newtons=tries_n[-1]))
        segments.append(segment)
    return Recording(name, policy.body, seed, tuple(segments), tuple(tries_n))


def _kept_ticks(event: Event) -> int:
    if event.kind == STANCE:
        return ticks(QUIET_STANCE_SECONDS)
    if event.kind == TECHNIQUE:
        return LEAD_TICKS + ticks(max(event.seconds + _TAIL_SECONDS, _SHORTEST_SECONDS))
    # He reaches the floor some time after the fall that ends the watch.
    return LEAD_TICKS + event.watched_ticks + (ticks(_TAIL_SECONDS) if event.kind == KNOCKDOWN else 0)


def _record_segment(policy: Policy, arena: Arena, event: Event) -> Segment:
    worlds, controller, state = arena.worlds, arena.controller, arena.controller.state
    layers = layer_names("actor", len(policy.actor.hidden_sizes))
    layers += layer_names("critic", len(policy.critic.hidden_sizes))
    scratch, kept = mujoco.MjData(worlds.model), _kept_ticks(event)
    rows: dict[str, list[Floats]] = defaultdict(list)
    poses, fell = [worlds.qpos[0, POSE].copy()], arena.falls[:, 0] > 0

    def watch() -> None:
        rows["torque_nm"].append(controller.view.hinge_torque_nm.astype(np.float16))
        rows["activation"].append(worlds.activation.astype(np.float16))
        poses.append(worlds.qpos[0, POSE].copy())

    for tick in range(max(kept, LEAD_TICKS + event.watched_ticks)):
        if tick == LEAD_TICKS:
            begin_event(arena, event)
        inputs = policy.normalise(controller.observation())
        *actor, action = policy.actor.activations(inputs)
        if tick < kept:
            *critic, value = policy.critic.activations(inputs)
            for name, array in zip(
                [*layers, "inputs", "action"], [*actor, *critic, inputs, action], strict=True
            ):
                rows[name].append(np.clip(array, -6e4, 6e4).astype(np.float16))
            rows["forecast"].append(value[:, 0])
            rows["mode"].append(state.mode.astype(np.int8))
            rows["trunk_height_m"].append(_trunk_height_m(worlds.model, scratch, worlds.qpos))
        arena.step(action, watcher=watch if tick < kept else None)
        if tick < LEAD_TICKS + event.watched_ticks:
            fell = arena.falls[:, 0] > 0

    arrays = {name: np.stack(column, axis=1) for name, column in rows.items()}
    struck = controller.library.strikes[controller.scorer.state.clip[0]]
    return Segment(
        event,
        {layer: arrays.pop(layer) for layer in layers},
        fell=fell,
        pose=np.array(poses[:-1], np.float32),
        target=state.target[0].copy() if struck else np.zeros(0),
        **arrays,
    )


def _trunk_height_m(model: mujoco.MjModel, scratch: mujoco.MjData, qpos: Floats) -> Floats:
    geoms = [model.geom(segment.name).id for segment in _TRUNK]
    radius, half_length = model.geom_size[geoms, :2].T
    heights = np.empty(len(qpos), np.float32)
    for world, pose in enumerate(qpos):
        scratch.qpos[:] = pose
        mujoco.mj_kinematics(model, scratch)
        upright = np.abs(scratch.geom_xmat[geoms, 8])
        heights[world] = (scratch.geom_xpos[geoms, 2] - half_length * upright - radius).min()
    return heights
