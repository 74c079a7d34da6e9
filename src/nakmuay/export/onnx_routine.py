"""One routine as a folder that runs without nakmuay: the model, the controller as ONNX, and a script.

The routine is rehearsed once. What the controller planned at each tick (the reference, its clocks, when each
technique begins) goes into the graph as tables. What it senses is worked out in the graph from MuJoCo's
state, as control/senses.py and observation.py do; a test holds the two to the same motion.

The controller fixes a target in the world, and bends the reference to it as his body strays. Here the
reference is a table, so the target goes with him instead, and stays where the rehearsal had it from his body.
"""

import itertools
import json
from collections.abc import Sequence
from importlib import resources
from typing import Any

import numpy as np

from nakmuay.body.scene import TICK_SECONDS
from nakmuay.body.servo import SPARED_RANGES_RAD
from nakmuay.body.skeleton import HINGE_ANGLES, HINGE_SPEEDS, HINGES, SITE_NAMES
from nakmuay.control.controller import STALLED_SPIN_RAD, Controller
from nakmuay.control.library import points_of
from nakmuay.control.observation import WEIGHT_N
from nakmuay.control.spin import frame_turn
from nakmuay.control.state import STANCE_CLIP
from nakmuay.errors import InputError
from nakmuay.export.mjcf import encode_mjcf
from nakmuay.export.onnx_actor import actor
from nakmuay.export.onnx_graph import Graph, Value
from nakmuay.export.routine import GET_UP, gets_up, pressing
from nakmuay.fighter import Fighter
from nakmuay.geometry import quat_difference, yawed
from nakmuay.measure.trial import WARM_UP_SECONDS, ticks
from nakmuay.motion.clip import ANKLES, COLUMNS, POINT_BODIES, POINT_SITES, SOLES

FORMAT = 1
FILES = ("fighter.xml", "routine.onnx", "run.py")

_STATE = ("qpos", "qvel", "xpos", "site_xpos", "sensordata")
# The memory holds the filtered action, the ticks of survive mode that remain, and the technique's origin.
_CORRECTION, _SURVIVE_TICKS, _ANCHOR = (
    slice(0, len(HINGES)),
    len(HINGES),
    slice(len(HINGES) + 1, len(HINGES) + 4),
)
_PLANNED_BLOCKS = (
    "step_phase", "planned_velocity", "reference_points", "reference_spin", "reference_grounded",
    "reference_soon", "technique_clock", "aim", "buttons", "aim_ahead", "held", "rising",
)  # fmt: skip
_LEVEL, _XY = np.array([1.0, 1.0, 0.0]), slice(0, 2)
_SETTLING_SECONDS = 10

Plan = dict[str, Value]


def routine_files(fighter: Fighter, names: Sequence[str]) -> dict[str, bytes]:
    """Name -> content, for a fighter who has just been reset."""
    if fighter.body != "servo":
        raise InputError(f"A routine ends in servo targets, so it needs the servo body, not {fighter.body}.")
    if gets_up(names, fighter.policy):
        raise InputError(f"A routine has fixed timing, and no two falls are alike. Leave {GET_UP} out.")
    model = encode_mjcf(fighter)
    script = (resources.files("nakmuay") / "assets" / "routine" / "run.py").read_bytes()
    return dict(zip(FILES, (model, _encode(fighter, names), script), strict=True))


def _encode(fighter: Fighter, names: Sequence[str]) -> bytes:
    controller, policy, settings, graph = fighter.controller, fighter.policy, fighter.policy.settings, Graph()
    cycle = ticks(controller.library.seconds[STANCE_CLIP])
    rows = _rehearse(fighter, names, cycle)
    # After the routine the last cycle of the stance repeats for ever.
    tick, last_cycle = graph.input("tick", [], np.int64), len(rows) - cycle
    row = tick.apply("Min", (tick - last_cycle).apply("Mod", cycle) + last_cycle)
    plan = {
        name: graph.apply("Gather", np.array([each[name] for each in rows], float), row) for name in rows[0]
    }
    state = {
        name: graph.input(name, getattr(fighter.data, name).shape, np.float64).as_float().reshape(-1)
        for name in _STATE
    }
    memory = graph.input("memory", [_ANCHOR.stop])

    blocks, survive_ticks, anchor = _observe(controller, state, plan, memory)
    action = actor(policy, graph.joined(*(blocks[block.name] for block in policy.blocks)).reshape(1, -1))
    usual, surviving = controller.drive.action_scale
    scale = survive_ticks.above(0.0) * (surviving - usual) + usual
    asked = scale * action.reshape(-1).clipped(-settings.action_limit, settings.action_limit)
    correction = memory[_CORRECTION] + (asked - memory[_CORRECTION]) * settings.action_filter
    targets = plan["servo_targets"] + correction
    if settings.flow and settings.flow.spares_limits:
        spared = targets.apply("Max", SPARED_RANGES_RAD[0]).apply("Min", SPARED_RANGES_RAD[1])
        targets = targets + (spared - targets) * plan["in_technique"]
    graph.output("ctrl", [len(HINGES)], targets)
    graph.output("next_memory", [_ANCHOR.stop], graph.joined(correction, survive_ticks, anchor))
    starts = [index for index, each in enumerate(rows) if each["begins"]]
    thrown = [name for name in names if name in policy.buttons]
    facts = {
        "format": FORMAT,
        "tick_seconds": TICK_SECONDS,
        "ticks": len(rows),
        "techniques": [*zip(thrown, starts, strict=True)],
    }
    return graph.encoded("routine", {key: json.dumps(value) for key, value in facts.items()})


def _rehearse(fighter: Fighter, names: Sequence[str], cycle: int) -> list[dict[str, Any]]:
    """A row for each tick, until he has stood quietly for a whole cycle."""
    rows, quiet, state = list[dict[str, Any]](), 0, fighter.controller.state

    def step() -> None:
        last = rows[-1] if rows else {"standing": True, "spinning": False}
        before = {"stood": last["standing"], "spun": last["spinning"], "stepped": bool(rows)}
        rows.append(_planned(fighter.controller) | before)
        fighter.step()

    for _ in itertools.chain(range(ticks(WARM_UP_SECONDS)), pressing(fighter, names, "air")):
        step()
    for _ in range(ticks(_SETTLING_SECONDS)):
        quiet = (quiet + 1) * (
            fighter.mode == "stance" and state.blend_age[0] == fighter.policy.settings.blend_ticks
        )
        step()
        if quiet == cycle and sum(row["begins"] for row in rows) == sum(map(fighter.techniques.count, names)):
            return rows
    raise InputError(
        "He fell or never settled when rehearsing the routine. Another --seed gives another start."
    )


def _planned(controller: Controller) -> dict[str, Any]:
    state, senses, library = controller.state, controller.senses, controller.library
    clip, blocks, angle = state.clip[0], controller.observation_blocks(), 2 * np.pi * state.progress[0]
    row = {name: state.reference[0, columns].copy() for name, columns in COLUMNS.items()}
    striker = np.eye(len(SITE_NAMES))[library.striker[clip]]
    begins, anchor = state.in_technique[0] and state.progress[0] == 0, np.append(state.anchor[0], 0)
    on_its_way = (
        library.strikes[clip] and state.progress[0] * library.seconds[clip] < library.strike_time[clip]
    )
    follows = controller.settings.flow is not None and on_its_way and not begins
    leader = senses.com_world[0] if follows else senses.soles_world[0].mean(axis=0)
    planned = [block.name for block in controller.policy.blocks if block.name in _PLANNED_BLOCKS]
    turn = frame_turn(state, library)
    return row | {name: blocks[name][0].copy() for name in planned} | {
        "frame_turn": turn[0],
        "points": yawed(points_of(state.reference), -turn)[0],
        "com_velocity": yawed(state.reference[:, COLUMNS["com_velocity"]], -turn)[0],
        "speeds": state.reference_speeds[0].copy(),
        # Multiplying the pelvis's quaternion by this gives its difference from the reference's.
        "unturn": quat_difference(np.eye(4), np.tile(row["pelvis_quat"], (4, 1))),
        "travel": (senses.com_velocity - senses.unplanned_velocity)[0],
        "rhythm": np.array([np.sin(angle), np.cos(angle)]) * (clip == STANCE_CLIP),
        "standing": clip == STANCE_CLIP,
        "stepping": state.stepping[0],
        "in_technique": state.in_technique[0],
        "spinning": controller.spinning()[0],
        "begins": begins,
        "follows": follows,
        "anchor_offset": anchor - leader * _LEVEL,
        "strikes": library.strikes[clip],
        "striker_site": striker,
        "target": state.target[0] - anchor,
    }  # fmt: skip


def _observe(controller: Controller, state: Plan, plan: Plan, memory: Value) -> tuple[Plan, Value, Value]:
    """The observation's blocks, the ticks of survive mode that remain, and the technique's origin."""
    view, settings, graph = controller.view, controller.settings, memory.graph
    qpos, qvel, sensors = state["qpos"], state["qvel"], state["sensordata"]
    away = qpos[3:7] @ plan["unturn"]
    half_facing = (away[3] / away[0]).apply("Atan")
    to_own_frame = _unyaw(half_facing * 2.0 + plan["frame_turn"])
    com = sensors[view.sensor_columns("com")]
    velocity = sensors[view.sensor_columns("com_velocity")] @ to_own_frame
    sites = state["site_xpos"].reshape(-1, 3)[view.site_ids]
    bodies = state["xpos"].reshape(-1, 3)[[view.body_id(name) for name in POINT_BODIES]]
    in_world = graph.joined(sites[[SITE_NAMES.index(name) for name in POINT_SITES]], bodies).reshape(-1, 3)
    points = (in_world - com * _LEVEL) @ to_own_frame

    def capture(points: Value, velocity: Value) -> tuple[Value, Value]:
        feet = (points[SOLES] + points[ANKLES]) * 0.5
        left, along = feet[0][_XY], (feet[1] - feet[0])[_XY]
        from_left = velocity[_XY] * settings.capture_seconds - left
        share = (from_left @ along) / (along @ along + 1e-12)
        return from_left - along * 0.5, from_left - along * share.clipped(0, 1)

    imbalance = (
        capture(points, velocity)[1].length() - capture(plan["points"], plan["com_velocity"])[1].length()
    )
    margin = plan["stood"] * (settings.stance_margin_m - settings.moving_margin_m) + settings.moving_margin_m
    restless = (
        memory[_SURVIVE_TICKS].above(0.0) * plan["stood"] * velocity.length().above(settings.calm_speed)
    )
    stalled = (half_facing * 2.0).apply("Abs").above(STALLED_SPIN_RAD) * plan["spun"]
    alarm = imbalance.above(margin).apply("Max", restless).apply("Max", stalled) * float(settings.calm_ticks)
    survive_ticks = alarm.apply("Max", memory[_SURVIVE_TICKS] - 1.0)
    surviving = survive_ticks.above(0.0)

    # A technique's origin is set by his feet. If he flows, it then follows his body until the strike is due.
    leader = ((in_world[0] + in_world[1]) * 0.5 * plan["begins"] + com * plan["follows"]) * _LEVEL
    anchor = memory[_ANCHOR] + (leader + plan["anchor_offset"] - memory[_ANCHOR]) * (
        plan["begins"] + plan["follows"]
    )
    wanted_com = anchor + plan["com"] * _LEVEL
    w, x, y, z = (qpos[index] for index in range(3, 7))
    loads = sensors[[view.sensor_columns(name).stop - 1 for name in view.worlds.foot_sensors]].apply("Abs")
    blocks = {name: plan[name] for name in _PLANNED_BLOCKS if name in plan} | {
        "up": graph.joined(x * z - w * y, y * z + w * x, (x * x + y * y - 0.5) * -1.0) * 2.0,
        "tilt": (away[1:4] @ _unyaw(half_facing + plan["frame_turn"]))[_XY] * away[0].apply("Sign") * 2.0,
        "height_error": com[2] - plan["com"][2],
        "heading_error": (half_facing * 2.0).clipped(-1, 1),
        "com_velocity": velocity - plan["travel"],
        "com_velocity_error": velocity - plan["com_velocity"],
        "spin_error": qvel[3:6] - plan["pelvis_spin"],
        "capture_point": graph.joined(*capture(points, velocity - plan["travel"])),
        "angle_errors": qpos[HINGE_ANGLES] - plan["angles"],
        "speed_errors": qvel[HINGE_SPEEDS] - plan["speeds"],
        "point_errors": points - plan["points"],
        "sole_heights": graph.joined(points[0][2], points[1][2]).apply("Min", 0.3),
        # Before the first physics step, he is taken to stand evenly on both feet.
        "foot_load": ((loads / WEIGHT_N).apply("Min", 1.5) - 0.5) * plan["stepped"],
        "correction": memory[_CORRECTION],
        "rhythm": plan["rhythm"] - plan["rhythm"] * surviving,
        "mode": graph.joined(surviving, plan["stepping"], plan["in_technique"]),
        "target": (anchor + plan["target"] - com) @ to_own_frame * plan["strikes"],
        "striker_error": (plan["striker_site"] @ sites - wanted_com - plan["striker"])
        @ to_own_frame
        * plan["strikes"],
        "drift": ((com - wanted_com) @ to_own_frame)[_XY] * plan["in_technique"],
    }
    return blocks, survive_ticks, anchor


def _unyaw(angle: Value) -> Value:
    """The matrix that turns row vectors by -`angle` about the vertical."""
    across = np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 0]])
    return angle.apply("Cos") * np.diag(_LEVEL) + angle.apply("Sin") * across + np.diag(1 - _LEVEL)
