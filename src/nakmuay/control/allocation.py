"""From wanted joint torques to muscle excitations. Here coordination is solved, not learnt."""

import numpy as np

from nakmuay.arrays import Floats, Ints
from nakmuay.body.skeleton import HINGE_NAMES
from nakmuay.control.linear import MANY_WORLDS, like, product, ridge_solve, working
from nakmuay.control.muscles import LEG_HINGES, Muscles, Pull
from nakmuay.geometry import clipped, dot
from nakmuay.policy.drive import DriveSettings

HORIZON_SECONDS = 0.004
"""Excitations aim to reach their activations in this time. It is the longest physics step for muscles."""
_WEAK_AXES_NM = {"left_hip_outward": 80.0, "left_ankle_roll": 50.0}
LEG_ERROR_NM = np.array([_WEAK_AXES_NM.get(HINGE_NAMES[hinge], 150.0) for hinge in LEG_HINGES[0]])
"""The unit of torque error at each of a leg's hinges. A weak axis has a smaller one, or it is neglected."""
STEP_ITERATIONS, SETTLING_ITERATIONS = 2, 20
"""Of Newton's method: when it carries on from the last physics step, and when it starts afresh."""

Bounds = tuple[Floats, Floats]

_FEEBLE_NM, _TINY = 1e-6, 1e-18


def share_in_pairs(torque: Floats, gains: Floats, low: Floats, high: Floats) -> Floats:
    """The least activations (..., 2), within bounds, that come nearest to `torque` (...).

    `gains` (..., 2) is the torque of the plus and the minus muscle at full activation, both positive.
    """
    short, extra = torque - gains[..., 0] * low[..., 0] + gains[..., 1] * low[..., 1], np.empty_like(low)
    extra[..., 0], extra[..., 1] = short, -short
    return np.minimum(low + np.maximum(extra, 0) / np.maximum(gains, _FEEBLE_NM), high)


def bounded_least_squares(
    matrix: Floats,
    wanted: Floats,
    rest: Floats,
    cost: float,
    bounds: Bounds,
    start: Floats,
    duals: Floats,
    steps: int,
) -> Floats:
    """Minimise |matrix @ x - wanted|² + cost |x - rest|² within `bounds`, doing no worse than `start`.

    Newton's method runs on the dual, which has one unknown a row instead of one a column. `duals` is where
    it begins, and is updated in place. All arguments may have the same leading axes.
    """
    (low, high), columns = bounds, matrix.mT
    unbounded = rest + product(columns, duals)
    for done in range(steps):
        x = clipped(unbounded, low, high)
        uphill = wanted - product(matrix, x) - cost * duals
        # Muscles that rest at zero all begin on their lower bound, and none would be free to move.
        free = (unbounded >= low) & (unbounded < high)
        step = ridge_solve(matrix, free, cost, uphill)
        change, slope = product(columns, step), _dot(step, uphill)
        # A full step overshoots when it frees more muscles. A secant finds about where the dual peaks, and
        # keeps up with a moving body, but can cycle. Counting every muscle that it passes as free cannot.
        if done < STEP_ITERATIONS:
            moved = clipped(unbounded + change, low, high) - x
        else:
            lowest, highest = unbounded + np.minimum(change, 0), unbounded + np.maximum(change, 0)
            moved = change * ((highest > low) & (lowest < high))
        share = np.minimum(slope / (_dot(moved, change) + cost * _dot(step, step) + _TINY), 1)
        duals += share * step
        unbounded += share * change
    x = clipped(unbounded, low, high)

    # An unfinished dual can give a wild answer, so go only as far towards it as helps.
    move = x - start
    moved = product(matrix, move)
    gain = _dot(wanted - product(matrix, start), moved) + cost * _dot(rest - start, move)
    return start + move * np.clip(gain / (_dot(moved, moved) + cost * _dot(move, move) + _TINY), 0, 1)


def _dot(first: Floats, second: Floats) -> Floats:
    return dot(first, second)[..., None]


class Allocator:
    def __init__(self, muscles: Muscles, settings: DriveSettings) -> None:
        self._muscles, self._settings = muscles, settings
        # The real muscles answer for the hinges that have no pair. Pairs then make up their own hinges.
        self._weights = ~np.isin(LEG_HINGES[0], muscles.paired) / LEG_ERROR_NM

    def activations(
        self,
        pull: Pull,
        torque_nm: Floats,
        rest: Floats | float,
        bounds: Bounds,
        start: Floats,
        duals: Floats,
        steps: int,
    ) -> Floats:
        """Activations (n, muscles) within `bounds` and near `rest` that give `torque_nm` (n, 48)."""
        muscles, count, (low, high) = self._muscles, len(torque_nm), bounds
        wanted, result = working(torque_nm).copy("F"), np.empty_like(low)
        rest = np.broadcast_to(like(rest, low), low.shape)
        if pull.leg_levers_m is not None:
            levers, of_legs = pull.leg_levers_m, muscles.of_legs
            gains = levers * of_legs(pull.active)[:, :, None]
            legs_nm = wanted[:, LEG_HINGES] - product(levers, of_legs(pull.passive))
            # Leaving out the rows with no weight changes only the rounding. But real legs are chaotic, so
            # one fighter keeps them, and a stored policy moves exactly as it always has.
            rows = (self._weights > 0) | (count < MANY_WORLDS)
            weights, used = like(self._weights[rows], low), working(duals[..., rows])
            matrix = gains[:, :, rows]
            matrix *= weights[:, None]
            # The solver charges the same for every unknown, so a strained muscle's is given a smaller unit.
            began = of_legs(start)
            dear = np.sqrt(1 + self._settings.strain_cost * began * began * np.maximum(began, 0))
            matrix /= dear[:, :, None]
            legs = bounded_least_squares(
                matrix, legs_nm[..., rows] * weights, dear * of_legs(rest), self._settings.effort_cost,
                (dear * of_legs(low), dear * of_legs(high)), dear * began, used, steps,
            ) / dear  # fmt: skip
            duals[..., rows], of_legs(result)[:] = used, legs
            wanted[:, LEG_HINGES] = legs_nm - product(gains, legs)

        def in_pairs(values: Floats) -> Floats:
            return values[:, muscles.pairs].reshape(count, len(muscles.paired), 2)

        levers = like(muscles.pair_levers_m, low).reshape(-1, 2)
        passive_nm = in_pairs(pull.passive) * levers
        in_pairs(result)[:] = share_in_pairs(
            wanted[:, muscles.paired] - passive_nm[..., 0] - passive_nm[..., 1],
            in_pairs(pull.active) * np.abs(levers),
            clipped(in_pairs(rest), in_pairs(low), in_pairs(high)),
            in_pairs(high),
        )
        return result

    def settled(self, torque_nm: Floats, rest: Floats | float, duals: Floats, ids: Ints) -> Floats:
        """The activations that would give `torque_nm` in some worlds, with all the time to reach them."""
        pull = self._muscles.pull(ids)
        low = np.zeros_like(pull.active)
        start = low + like(rest, low)
        return self.activations(pull, torque_nm, rest, (low, low + 1), start, duals, SETTLING_ITERATIONS)

    def excitations(self, torque_nm: Floats, duals: Floats) -> Floats:
        """The excitations that bring the torques nearest to `torque_nm` within the horizon.

        A muscle lets go slowly, so a quick reversal comes from its opponent pulling harder meanwhile.
        Leaving that out saves a sixth of his co-contraction, and makes him fall four times as often in kicks.
        """
        muscles, now = self._muscles, working(self._muscles.activation)
        sluggishness = 0.5 + 1.5 * np.clip(now, 0, 1)
        rising = HORIZON_SECONDS / (like(muscles.on_seconds, now) * sluggishness)
        falling = HORIZON_SECONDS * sluggishness / like(muscles.off_seconds, now)
        reach = now * (1 - falling), now + rising * (1 - now)
        tone = self._settings.tone
        change = self.activations(muscles.pull(), torque_nm, tone, reach, now, duals, STEP_ITERATIONS) - now
        return np.clip(now + change / np.where(change > 0, rising, falling), 0, 1)
