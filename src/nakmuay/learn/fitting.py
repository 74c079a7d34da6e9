"""A technique solved for one body: within the range of its muscles, and no faster than they can move it."""

import numpy as np

from nakmuay.arrays import Floats
from nakmuay.body.muscles import MUSCLE_BODIES
from nakmuay.body.scene import TICK_SECONDS, Scene
from nakmuay.body.servo import MAX_TORQUE_NM
from nakmuay.body.skeleton import HINGES, POSE, SIDES, VELOCITY
from nakmuay.control.allocation import Allocator
from nakmuay.control.muscles import LEG_HINGES, Muscles
from nakmuay.learn.drive_config import DriveConfig
from nakmuay.learn.easing import eased
from nakmuay.motion.dynamics import inverse_dynamics
from nakmuay.motion.feasibility import arrival_speed
from nakmuay.motion.ik import Ranges
from nakmuay.motion.solve import Solution, solve
from nakmuay.motion.technique import Technique
from nakmuay.physics.cpu import CpuWorlds
from nakmuay.physics.view import View

# Beyond these angles the real muscles have next to no lever to bring the joint back, or to take it further.
_MOST_DEG = {"myoleg26": {"knee": 116, "hip_flex": 112}, "myoleg80": {"knee": 128, "hip_abduct": 66}}
_SLOWINGS = (1.0, 1.05, 1.1, 1.15, 1.2, 1.25)
_USED_STRENGTH = 0.75
"""The rest is kept for his balance."""
_WORTH_SECONDS = 0.5
"""The shortfall that taking twice as long would have to save."""
_SPEED_IN_HAND = 1.25
"""A slowed strike still arrives this many times as fast as a hit must."""


def ranges_deg(body: str) -> Ranges:
    """Of the hinges whose muscles cannot work them as far as the skeleton would let them go."""
    most = {f"{side}_{axis}": end for side in SIDES for axis, end in _MOST_DEG.get(body, {}).items()}
    return {hinge.name: (hinge.range_deg[0], most[hinge.name]) for hinge in HINGES if hinge.name in most}


def solve_for(body: str, technique: Technique, eases: bool = False) -> Solution:
    solution = solve(technique, ranges := ranges_deg(body))
    if body not in MUSCLE_BODIES:
        return solution
    poses, strike = solution.middle, technique.strike
    speeds = [arrival_speed(each, strike) / strike.speed for each in solution.variants[:3]] if strike else []
    slowest = max(min(speeds, default=np.inf) / _SPEED_IN_HAND, 1)
    ticks = len(poses) - 1
    choices = [round(ticks * times) / ticks for times in _SLOWINGS if times <= slowest]
    best = choices[np.argmin(shortfalls_seconds(body, poses, choices) + _WORTH_SECONDS * np.array(choices))]
    paced = technique if best == 1 else technique.slowed(best)
    if eases and any(key.get(f"{side}_free") == 1 for key in technique.key for side in SIDES):
        return solve(paced, ranges, lambda poses: eased(body, poses, paced.strike, ranges))
    return solution if best == 1 else solve(paced, ranges)


def shortfalls_seconds(body: str, poses: Floats, slowings: list[float]) -> Floats:
    """The torque that the muscles lack for the poses at each pace, as seconds of a hinge's whole strength."""
    worlds = CpuWorlds(Scene(body, hanging_props=False, complete=False).compile(), len(poses), 1)
    muscles, shortfalls = Muscles(View(worlds), body), []
    allocator = Allocator(muscles, drive := DriveConfig().settings(body))
    for times in slowings:
        motion = inverse_dynamics(poses, times * TICK_SECONDS)
        worlds.qpos[:, POSE], worlds.qvel[:, VELOCITY] = poses, motion.velocity
        worlds.forward(worlds.everyone)
        wanted, duals = motion.torque_nm / _USED_STRENGTH, np.zeros((len(poses), *LEG_HINGES.shape))
        lacking = wanted - muscles.torque_nm(allocator.settled(wanted, drive.tone, duals, worlds.everyone))
        shortfalls.append(np.abs(lacking / MAX_TORQUE_NM).sum() * times * TICK_SECONDS)
    return np.array(shortfalls)
