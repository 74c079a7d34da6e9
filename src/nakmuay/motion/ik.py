"""Whole-body inverse kinematics: tracks to poses, and the same poses aimed at another target."""

import copy
import functools
from collections.abc import Mapping

import mink
import mujoco
import numpy as np

from nakmuay.arrays import Floats
from nakmuay.body.scene import Scene
from nakmuay.body.skeleton import HINGE_ANGLES, HINGE_NAMES, HINGE_SPEEDS, SIDES
from nakmuay.motion.tracks import Tracks, guard

Ranges = Mapping[str, tuple[float, float]]

_HINGE = {name: index for index, name in enumerate(HINGE_NAMES)}
SIDED_HINGES = {
    "hip": ("hip_flex", "hip_abduct", "hip_outward"),
    "knee": ("knee",),
    "ankle": ("ankle_flex",),
    "girdle": ("girdle_forward", "girdle_raise"),
    "shoulder": ("shoulder_flex", "shoulder_abduct", "shoulder_inward"),
    "elbow": ("elbow",),
    "pronate": ("forearm_pronate",),
    "wrist": ("wrist_flex",),
}
_LEG_HINGES = ("hip_flex", "hip_abduct", "hip_outward", "knee", "ankle_flex", "ankle_roll")
VERTEBRAE = ("lumbar", "ribs", "chest")

_FIRST_FRAME_ITERATIONS, _ITERATIONS = 40, 5
_PLANTED_COST, _FOOT_TURN_COST, _FIST_COST, _AIM_COST, _COM_COST = 30.0, 4.0, 4.0, 40.0, 15.0
_HEIGHT_COST, _TURN_COST = 4.0, 3.0
_PUNCHING_HEIGHT_COST, _PUNCHING_TURN_COST, _PUNCHING_ELBOW_COST = 25.0, 6.0, 1.2
# Joints stop this far short of their limits, so that the reference never leans on one.
LIMIT_MARGIN_RAD = np.radians(2)


@functools.cache
def kinematic_model() -> mujoco.MjModel:
    """The fighter alone, for solving and measuring poses."""
    return Scene(complete=False, hanging_props=False).compile()


def position_task(task: mink.FrameTask, body: mink.Configuration, position: Floats) -> mink.FrameTask:
    """`task`, aimed at a position alone."""
    # mink's error couples position with rotation, so ask for the rotation that the frame already has.
    turn = body.get_transform_frame_to_world(task.frame_name, task.frame_type).rotation()
    task.set_target(mink.SE3.from_rotation_and_translation(turn, position))
    return task


def _rotation(yaw_pitch_roll_deg: Floats) -> mink.SO3:
    yaw, pitch, roll = np.radians(yaw_pitch_roll_deg)
    return mink.SO3.from_rpy_radians(roll, pitch, yaw)


def _posture(frame: Tracks) -> tuple[Floats, Floats]:
    """The hinge angles that one frame's channels ask for, and how firmly each is held."""
    degrees, cost = np.zeros(len(_HINGE)), np.full(len(_HINGE), 2.0)
    for vertebra in VERTEBRAE:
        for axis, value in zip(("twist", "lean", "side"), frame["spine"], strict=True):
            degrees[_HINGE[f"{vertebra}_{axis}"]] = value / len(VERTEBRAE)
    # He keeps his eyes on the opponent, whichever way the trunk turns.
    look = np.clip(frame["gaze"][0] - frame["pelvis"][0] - frame["spine"][0], -72, 72)
    lean, tilt = frame["neck"]
    for name, value in (("neck_twist", 0.57 * look), ("head_turn", 0.43 * look), ("neck_side", tilt)):
        degrees[_HINGE[name]] = value
    degrees[[_HINGE["neck_lean"], _HINGE["head_nod"]]] = 0.6 * lean, 0.4 * lean
    for side in SIDES:
        for channel, hinges in SIDED_HINGES.items():
            indices = [_HINGE[f"{side}_{hinge}"] for hinge in hinges]
            degrees[indices] = frame[f"{side}_{channel}"]
            if channel in ("shoulder", "elbow"):
                cost[indices] = 0.4
        free = frame[f"{side}_free"][0]
        degrees[_HINGE[f"{side}_toes"]] = frame[f"{side}_heel"][0] * (1 - free)
        cost[[_HINGE[f"{side}_{hinge}"] for hinge in _LEG_HINGES]] = 0.02 + 0.6 * free
        cost[_HINGE[f"{side}_ankle_outward"]] = 0.25 + 0.6 * free
    return np.radians(degrees), cost


class PoseSolver:
    """Solves frame after frame, each starting from the last."""

    def __init__(self, ranges_deg: Ranges | None = None) -> None:
        """`ranges_deg` narrows the ranges of some hinges."""
        self._model = model = copy.copy(kinematic_model())
        for hinge, ends in (ranges_deg or {}).items():
            model.joint(hinge).range = np.radians(ends)
        self._body = mink.Configuration(model)
        self._posed = mink.Configuration(model)
        self._limits = [mink.ConfigurationLimit(model, min_distance_from_limits=LIMIT_MARGIN_RAD)]
        self._posture = mink.PostureTask(model, 1.0)
        self._pelvis = mink.FrameTask("pelvis", "body", [0, 0, _HEIGHT_COST], _TURN_COST)
        self._com = mink.ComTask([_COM_COST, _COM_COST, 0])
        self._sites: dict[str, mink.FrameTask] = {}
        self._feet = {side: mink.FrameTask(f"{side}_foot", "body", 0, 1) for side in SIDES}

    def follow(self, tracks: Tracks) -> Floats:
        """The poses (frames, nq) that best follow the tracks."""
        poses = []
        for index in range(len(tracks["com"])):
            frame = {name: track[index] for name, track in tracks.items()}
            angles, cost = _posture(frame)
            turn, height = _rotation(frame["pelvis"]), frame["height"][0]
            wanted = np.concatenate([frame["com"], [height], turn.wxyz, angles])
            if not poses:
                self._body.update(self._within_limits(wanted))
            self._hold(wanted, cost, frame["com"])
            for _ in range(_ITERATIONS if poses else _FIRST_FRAME_ITERATIONS):
                # Where joint angles alone would put the limbs, from where the pelvis now is.
                self._posed.update(np.concatenate([self._body.q[:7], angles]))
                self._step([task for side in SIDES for task in self._limb_tasks(side, frame)])
            poses.append(self._body.q)
        return np.array(poses)

    def aim(self, poses: Floats, tracks: Tracks, striker: str, shifts: Floats, due: float) -> Floats:
        """The same poses with the striker moved by `shifts` (frames, 3), and balance and footing kept.

        It is aimed once, at the frame `due` (with a fraction), and that change of pose is eased in and out.
        Aimed at every frame, a limb that is straight or still hangs could follow only by snapping the
        standing knee straight.
        """
        aimed, sizes = poses.copy(), np.linalg.norm(shifts, axis=1)
        if not (moved := np.flatnonzero(sizes > 1e-5)).size:
            return aimed
        frames = [{name: track[index] for name, track in tracks.items()} for index in range(len(poses))]
        full = int(np.argmax(sizes > sizes.max() - 1e-9))
        before = int(due)
        pose = self._within_limits(poses[before] + (due - before) * (poses[before + 1] - poses[before]))
        there, wanted, shift = pose, pose.copy(), shifts[full]
        cost = np.maximum(_posture(frames[full])[1], 0.1)
        if striker.endswith(("fist", "elbow")):
            # A boxer goes to a lower target partly with his knees, and to a further one by leaning. His hips
            # have no time to do more, and an elbow that straightened for it would have no speed left.
            wanted[2] += 0.22 * min(shift[2], 0)
            self._pelvis.set_position_cost([0, 0, _PUNCHING_HEIGHT_COST])
            self._pelvis.set_orientation_cost(_PUNCHING_TURN_COST)
            if shift[0] > -0.04:
                cost[_HINGE[f"{striker.split('_')[0]}_elbow"]] = _PUNCHING_ELBOW_COST
        for _ in range(2):
            there = self._adjust(pose, frames[full], there, wanted, {striker: shift}, cost)
        change = there - pose
        for index in moved:
            wanted = self._within_limits(poses[index] + change * sizes[index] / sizes[full])
            cost = np.maximum(_posture(frames[index])[1], 0.1)
            aimed[index] = self._adjust(poses[index], frames[index], wanted, wanted, {}, cost)
        self._pelvis.set_position_cost([0, 0, _HEIGHT_COST])
        self._pelvis.set_orientation_cost(_TURN_COST)
        return aimed

    def _adjust(
        self,
        pose: Floats,
        frame: Tracks,
        start: Floats,
        wanted: Floats,
        site_shifts: dict[str, Floats],
        cost: Floats,
    ) -> Floats:
        """A pose near `wanted` with the balance and footing of `pose`, and those of its sites shifted."""
        self._posed.update(pose)
        self._body.update(self._within_limits(start))
        self._hold(wanted, cost, self._posed.data.subtree_com[1, :2])
        tasks = [
            self._site_task(site, self._posed_site(site) + by, _AIM_COST) for site, by in site_shifts.items()
        ]
        for side in SIDES:
            sole, planted = f"{side}_sole", (1 - frame[f"{side}_free"][0]) ** 2
            if sole not in site_shifts:
                tasks.append(self._site_task(sole, self._posed_site(sole), _PLANTED_COST * planted))
            tasks.append(self._foot_task(side, self._posed_foot(side), _FOOT_TURN_COST * planted))
        for _ in range(_ITERATIONS):
            self._step(tasks)
        return self._body.q

    def _limb_tasks(self, side: str, frame: Tracks) -> list[mink.Task]:
        """Each goal slides between the keyframed place and the posed one, so hand-overs are smooth."""
        free, reach = frame[f"{side}_free"][0], frame[f"{side}_reach"][0]
        firmness = 0.01 + (1 - free) ** 2
        sole = (1 - free) * frame[f"{side}_foot"] + free * self._posed_site(f"{side}_sole")
        if free > 0:
            sole[2] = max(sole[2], 0.0)
        placed = _rotation(np.array([frame[f"{side}_foot_yaw"][0], frame[f"{side}_heel"][0], 0]))
        turn = placed.interpolate(self._posed_foot(side), float(np.clip(free, 0, 1)))
        tasks: list[mink.Task] = [
            self._site_task(f"{side}_sole", sole, _PLANTED_COST * firmness),
            self._foot_task(side, turn, _FOOT_TURN_COST * firmness),
        ]
        if reach > 0:
            fist = reach * frame[f"{side}_fist"] + (1 - reach) * self._posed_site(f"{side}_fist")
            tasks.append(self._site_task(f"{side}_fist", fist, _FIST_COST * min(1, 4 * reach)))
        return tasks

    def _hold(self, pose: Floats, hinge_cost: Floats, com: Floats) -> None:
        cost = np.zeros(self._model.nv)
        cost[HINGE_SPEEDS] = hinge_cost
        self._posture.set_cost(cost)
        self._posture.set_target(pose)
        self._pelvis.set_target(mink.SE3.from_rotation_and_translation(mink.SO3(pose[3:7]), pose[:3]))
        self._com.set_target(np.append(com, 0))

    def _site_task(self, site: str, position: Floats, cost: float) -> mink.FrameTask:
        if site not in self._sites:
            self._sites[site] = mink.FrameTask(site, "site", 1, 0)
        task = self._sites[site]
        task.set_position_cost(cost)
        return position_task(task, self._body, position)

    def _foot_task(self, side: str, turn: mink.SO3, cost: float) -> mink.FrameTask:
        task = self._feet[side]
        task.set_orientation_cost(cost)
        task.set_target(mink.SE3.from_rotation(turn))
        return task

    def _posed_site(self, site: str) -> Floats:
        return self._posed.data.site(site).xpos.copy()

    def _posed_foot(self, side: str) -> mink.SO3:
        return mink.SO3(self._posed.data.body(f"{side}_foot").xquat.copy())

    def _step(self, limb_tasks: list[mink.Task] | list[mink.FrameTask]) -> None:
        # Only the pelvis's height is asked for, so its goal follows it over the floor.
        goal = self._pelvis.transform_target_to_world
        assert goal is not None
        goal.wxyz_xyz[4:6] = self._body.q[:2]
        tasks = [self._posture, self._pelvis, self._com, *limb_tasks]
        velocity = mink.solve_ik(self._body, tasks, 1.0, "daqp", damping=0.02, limits=self._limits)
        self._body.integrate_inplace(0.8 * velocity, 1.0)

    def _within_limits(self, pose: Floats) -> Floats:
        low, high = self._model.jnt_range[1:].T
        pose = pose.copy()
        pose[3:7] /= np.linalg.norm(pose[3:7])
        pose[HINGE_ANGLES] = np.clip(pose[HINGE_ANGLES], low + LIMIT_MARGIN_RAD, high - LIMIT_MARGIN_RAD)
        return pose


@functools.cache
def guard_pose() -> Floats:
    """The pose (nq,) in which every technique starts and ends."""
    return PoseSolver().follow({name: value[None] for name, value in guard().items()})[0]
