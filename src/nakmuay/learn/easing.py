"""The motion nearest to a keyframed one that a body's muscles can make.

Keyframes are written for servos, which give their whole torque at any speed and about every axis at once.
Here Gauss-Newton steps move every frame, to lessen its `Burden` while the feet and the strike stay put.
"""

import mujoco
import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from nakmuay.arrays import Floats
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.body.skeleton import HINGE_ANGLES, HINGE_NAMES, HINGE_SPEEDS, SOLE_RADIUS
from nakmuay.geometry import length
from nakmuay.learn.burden import DOFS, Burden, Instant, Share
from nakmuay.motion.dynamics import inverse_dynamics
from nakmuay.motion.ik import Ranges, kinematic_model
from nakmuay.motion.technique import Strike

_STEPS, _DAMPINGS, _WORTHWHILE_SHARE, _FIXED_END_FRAMES = 10, (0.5, 30.0), 0.97, 2
_ROOT = HINGE_SPEEDS.start
_HINGES = DOFS[_ROOT:] - _ROOT

# Each of the amounts below costs 1 in a frame, as one muscle does when it works hard.
_STRAYING_BY_NAME = {"lumbar": 0.06, "ribs": 0.06, "chest": 0.06, "ankle": 0.3, "toes": 0.15, "": 0.22}
_STRAYING = np.array(
    [0.05, 0.05, 0.03, 0.12, 0.12, 0.12]
    + [next(rad for part, rad in _STRAYING_BY_NAME.items() if part in HINGE_NAMES[each]) for each in _HINGES]
)
"""From the keyframed pose, in metres or radians."""
_JOLT = np.array([100.0] * 3 + [25.0] * (len(DOFS) - 3))
"""The change in a tick of the force or torque that speeds a part up. Muscles take time to tense and relax."""
_PLANTED_M, _CLEARING_M, _AIM_M, _FOLLOWING_THROUGH_M = (0.002, 0.002, 0.0005), 0.004, 0.002, 0.012
_ARRIVAL_M_S, _PAST_A_LIMIT_RAD, _GRAZING_M = 0.06, 0.01, 0.01

_CLEARANCE_M, _APART_M, _ROOM_RAD = 0.05, 0.06, np.radians(10)
"""What a swinging leg keeps from the floor and the other leg, and a hinge from its limits."""
_PARTS = ("thigh", "shin", "foot")
_PASSING = [(f"left_{left}", f"right_{right}") for left in _PARTS for right in _PARTS][1:]
"""All but the two thighs, which always nearly touch."""
_ARRIVAL_SHARES = (1.7, 0.75)
"""The striker arrives at least this many times as fast as a hit must, and as it was keyframed to."""

Residuals = tuple[Floats, sparse.csr_array]
"""Amounts whose squares are costs, and their slopes with every frame's `DOFS`."""


def eased(body: str, poses: Floats, strike: Strike | None, ranges_deg: Ranges) -> Floats:
    problem = _Problem(body, poses, strike, ranges_deg)
    now = problem.judge(poses)
    for _ in range(_STEPS):
        curvature, slope = problem.quadratic(now)
        tries = (problem.judge(problem.stepped(now.poses, curvature, slope, each)) for each in _DAMPINGS)
        before, now = now, next((tried for tried in tries if tried.cost < now.cost), now)
        if now.cost > _WORTHWHILE_SHARE * before.cost:
            break
    return now.poses


class _Judged:
    def __init__(self, poses: Floats, instants: list[Instant], shares: list[Share], rest: Residuals) -> None:
        self.poses, self.instants, self.shares, self.rest = poses, instants, shares, rest
        self.cost = sum(share.cost for share in shares) + rest[0] @ rest[0]


class _Problem:
    def __init__(self, body: str, keyframed: Floats, strike: Strike | None, ranges_deg: Ranges) -> None:
        self._burden, self._keyframed, self._strike = Burden(body), keyframed, strike
        self._model = model = kinematic_model()
        self._data, frames = mujoco.MjData(model), len(keyframed)
        self._pads = [model.geom(self._burden.model.geom(pad).name).id for pad in self._burden.pads]
        self._passing = [[model.geom(name).id for name in pair] for pair in _PASSING]
        motion = inverse_dynamics(keyframed, TICK_SECONDS)
        self._grounded, self._places = motion.grounded, self._points(keyframed)[0]
        self._sliding = np.gradient(motion.pads, TICK_SECONDS, axis=0) * [1, 1, 0]
        ranges = [np.radians(ranges_deg[n]) if n in ranges_deg else model.joint(n).range for n in HINGE_NAMES]
        # The guard is where he starts and ends, even if it is near a limit.
        low, high, guard = *np.array(ranges)[_HINGES].T, keyframed[0, HINGE_ANGLES][_HINGES]
        self._low, self._high = np.minimum(low + _ROOM_RAD, guard), np.maximum(high - _ROOM_RAD / 2, guard)
        mujoco.mj_forward(model, self._data)
        self._jolts = np.tile(model.dof_M0[DOFS] / _JOLT, frames - 1)

        def differences(weights: list[float], first: int) -> sparse.csr_array:
            in_time = sum(weight * np.eye(frames, k=first + later) for later, weight in enumerate(weights))
            return sparse.csr_array(sparse.kron(sparse.csr_array(in_time), sparse.eye_array(len(DOFS))))

        self._derivatives = [
            differences([1], 0),
            differences([-0.5, 0, 0.5], -1) / TICK_SECONDS,
            differences([1, -2, 1], -1) / TICK_SECONDS**2,
        ]
        self._jerk = differences([-1, 3, -3, 1], -1)[: -len(DOFS)] / TICK_SECONDS**2
        self._movable = slice(_FIXED_END_FRAMES * len(DOFS), -_FIXED_END_FRAMES * len(DOFS))

    def judge(self, poses: Floats) -> _Judged:
        steps = np.pad(self._between(poses[:-1], poses[1:]), [(1, 1), (0, 0)]) / TICK_SECONDS
        velocity, acceleration = (steps[1:] + steps[:-1]) / 2, np.diff(steps, axis=0) / TICK_SECONDS
        columns = zip(poses, velocity, acceleration, self._grounded, self._sliding, strict=True)
        instants, points = [Instant(*frame) for frame in columns], self._points(poses)
        jolts = self._jolts * np.diff(acceleration[:, DOFS], axis=0).ravel()
        parts = [(jolts, _diagonal(self._jolts) @ self._jerk), *self._posture(poses)]
        parts += [self._footing(*points), self._legs_apart(poses), *self._striking(*points)]
        values, slopes = zip(*parts, strict=True)
        rest = np.concatenate(values), sparse.csr_array(sparse.vstack(slopes))
        return _Judged(poses, instants, [self._burden.share(instant) for instant in instants], rest)

    def quadratic(self, now: _Judged) -> tuple[sparse.csr_array, Floats]:
        """Half the cost's curvature and slope."""
        slopes = np.array([self._burden.slopes(*each) for each in zip(now.instants, now.shares, strict=True)])
        by_order = [_by_frame(slopes[:, order]) @ self._derivatives[order] for order in range(3)]
        needs = by_order[0] + by_order[1] + by_order[2]
        stiffness = _by_frame(np.array([share.stiffness for share in now.shares]))
        unmet, (rest, rest_slopes) = np.concatenate([share.unmet for share in now.shares]), now.rest
        curvature = needs.T @ stiffness @ needs + rest_slopes.T @ rest_slopes
        return sparse.csr_array(curvature), needs.T @ unmet + rest_slopes.T @ rest

    def stepped(self, poses: Floats, curvature: sparse.csr_array, slope: Floats, damping: float) -> Floats:
        damped = curvature + _diagonal(damping * np.tile(_STRAYING**-2, len(poses)))
        step, movable = np.zeros(len(slope)), self._movable
        step[movable] = -spsolve(damped[movable, movable].tocsc(), slope[movable], "NATURAL")
        steps = np.zeros((len(poses), self._model.nv))
        steps[:, DOFS] = step.reshape(len(poses), -1)
        return np.array([self._burden.moved(*frame) for frame in zip(poses, steps, strict=True)])

    def _between(self, poses: Floats, others: Floats) -> Floats:
        steps = np.zeros((len(poses), self._model.nv))
        for step, pose, other in zip(steps, poses, others, strict=True):
            mujoco.mj_differentiatePos(self._model, step, 1, pose, other)
        return steps

    def _points(self, poses: Floats) -> tuple[Floats, Floats]:
        """The pads' and then the striker's places (frames, points, 3), and their slopes (..., DOFS)."""
        model, data = self._model, self._data
        site = model.site(self._strike.striker).id if self._strike else 0
        bodies = [*model.geom_bodyid[self._pads], model.site_bodyid[site]]
        places = np.zeros((len(poses), len(bodies), 3))
        slopes = np.zeros((*places.shape, model.nv))
        for pose, place, slope in zip(poses, places, slopes, strict=True):
            data.qpos[:] = pose
            mujoco.mj_kinematics(model, data)
            mujoco.mj_comPos(model, data)
            place[:] = [*data.geom_xpos[self._pads], data.site_xpos[site]]
            for point, body in enumerate(bodies):
                mujoco.mj_jac(model, data, slope[point], None, place[point], body)
        return places, slopes[..., DOFS]

    def _posture(self, poses: Floats) -> list[Residuals]:
        strayed, angles = self._between(self._keyframed, poses)[:, DOFS], poses[:, HINGE_ANGLES][:, _HINGES]
        past = np.pad(angles - np.clip(angles, self._low, self._high), [(0, 0), (_ROOT, 0)]).ravel()
        return [
            ((strayed / _STRAYING).ravel(), _diagonal(np.tile(1 / _STRAYING, len(poses)))),
            (past / _PAST_A_LIMIT_RAD, _diagonal((past != 0) / _PAST_A_LIMIT_RAD)),
        ]

    def _footing(self, places: Floats, slopes: Floats) -> Residuals:
        """Grounded pads stay where they were keyframed, and the others stay off the floor."""
        keyframed, frames = self._places[:, :-1], len(places)
        planted, wanted = self._grounded.reshape(frames, -1) > 0.05, keyframed.copy()
        wanted[..., 2] = np.minimum(wanted[..., 2], SOLE_RADIUS + _CLEARANCE_M)
        off = places[:, :-1] - wanted
        weights = planted[..., None] / np.array(_PLANTED_M)
        weights[..., 2] += (~planted & (off[..., 2] < 0)) / _CLEARING_M
        rows = (weights[..., None] * slopes[:, :-1]).reshape(frames, -1, len(DOFS))
        return (weights * off).ravel(), _by_frame(rows)

    def _legs_apart(self, poses: Floats) -> Residuals:
        model, data, ends = self._model, self._data, np.zeros((2, 3))
        short, jacobians = np.zeros((len(poses), len(_PASSING))), np.zeros((2, 3, model.nv))
        slopes = np.zeros((*short.shape, len(DOFS)))
        for pose, lacking, slope in zip(poses, short, slopes, strict=True):
            data.qpos[:] = pose
            mujoco.mj_kinematics(model, data)
            mujoco.mj_comPos(model, data)
            for index, geoms in enumerate(self._passing):
                if (gap := mujoco.mj_geomDistance(model, data, *geoms, _APART_M, ends.ravel())) < _APART_M:
                    for jacobian, end, geom in zip(jacobians, ends, geoms, strict=True):
                        mujoco.mj_jac(model, data, jacobian, None, end, model.geom_bodyid[geom])
                    lacking[index] = gap - _APART_M
                    slope[index] = (ends[1] - ends[0]) / gap @ (jacobians[1] - jacobians[0])[:, DOFS]
        return short.ravel() / _GRAZING_M, _by_frame(slopes / _GRAZING_M)

    def _striking(self, places: Floats, slopes: Floats) -> list[Residuals]:
        """The striker passes the middle target on time, as keyframed and fast enough, and goes on beyond."""
        if not (strike := self._strike):
            return []
        due, keyframed = strike.time / TICK_SECONDS, self._places[:, -1]

        def at(frame: float) -> Floats:
            return np.maximum(1 - np.abs(np.arange(len(places)) - frame), 0)

        passing = (at(due + 1) - at(due - 1)) / (2 * TICK_SECONDS)
        target = [*strike.target, strike.heights[1]]
        keyframed_speed = length(velocity := passing @ keyframed)
        speed = max(_ARRIVAL_SHARES[0] * strike.speed, _ARRIVAL_SHARES[1] * keyframed_speed)
        # The cheapest kick rises straight up, and would glance off the bag.
        heading = velocity / keyframed_speed + np.array(strike.approach) / np.linalg.norm(strike.approach)
        beyond = (at(due + 3) - at(due)) @ keyframed * min(speed / keyframed_speed, 1)
        wishes = [
            (at(due), target, _AIM_M),
            (passing, speed * heading / length(heading), _ARRIVAL_M_S),
            (at(due + 3), target + beyond, _FOLLOWING_THROUGH_M),
        ]
        return [
            (
                (mix @ places[:, -1] - wanted) / unit,
                sparse.csr_array(np.hstack(mix[:, None, None] * slopes[:, -1]) / unit),
            )
            for mix, wanted, unit in wishes
        ]


def _diagonal(values: Floats) -> sparse.csr_array:
    return sparse.csr_array(sparse.diags_array(values))


def _by_frame(blocks: Floats) -> sparse.csr_array:
    """A block-diagonal matrix."""
    frames = np.arange(len(blocks) + 1)
    return sparse.csr_array(sparse.bsr_array((blocks, frames[:-1], frames)))
