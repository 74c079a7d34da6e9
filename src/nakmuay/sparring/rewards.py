"""What a tactician earns from one decision to the next: named terms, times a table of weights."""

import numpy as np

from nakmuay.arrays import Floats, Ints, Mask
from nakmuay.body.ring import CORNERS
from nakmuay.control.controller import Controller
from nakmuay.control.library import NO_FOOT
from nakmuay.sparring import rules
from nakmuay.sparring.pair import Pair
from nakmuay.sparring.scripts import answers
from nakmuay.sparring.side import NEWEST_HABIT
from nakmuay.sparring.sight import IN

WEIGHTS = {
    # For each of the judges' points, and for each fall. If felling pays, both spend the round on the floor.
    "landed": 1.0,
    "taken": -1.0,
    "felled": 0.0,
    "fell": -16.0,
    "staggered": -0.4,
    # For each strike. Left to the points alone he throws one punch, and never rests.
    "thrown": 0.5,
    "kicked": 0.0,
    "repeated": -8.0,
    "tiring": -0.5,
    "combined": 0.25,
    # For each defence that fits a strike and comes in time. There are so few such moments that he would
    # give up defending before he found them.
    "answered": 2.0,
    # For any other defence. If they are free he throws two a second, and never gets to step.
    "flinched": -0.15,
    # For each decision. Without the first, two good fighters stand off and nothing happens.
    "apart": -0.04,
    "crowding": -0.05,
    "dithering": -0.004,
}
IN_RANGE_M, CROWDED_M = 1.4, 0.55
"""Between their centres of mass. Within the first, a kick lands with at most a short step."""
_USUAL_WORK_RATE = 30.0
_IN_TIME_SECONDS = 0.1


def _threatens(controller: Controller) -> Mask:
    """Where a strike of his is on its way out, and can still be met."""
    state, library = controller.state, controller.library
    to_go = library.strike_time[state.clip] - state.progress * library.seconds[state.clip]
    return library.strikes[state.clip] & (to_go > _IN_TIME_SECONDS)


class Purse:
    """Works out both fighters' terms from how the counts have changed since it last looked."""

    def __init__(self, pair: Pair) -> None:
        self._pair = pair
        libraries = [controller.library for controller in pair.arena.controllers]
        self._answers = answers(*libraries), answers(*libraries[::-1])
        count, clips = pair.arena.worlds.count, max(side.thrown.shape[1] for side in pair.sides)
        self.points = np.zeros((2, count))
        self.falls, self.combined, self.step, self.surviving = np.zeros((4, 2, count), int)
        self.thrown = np.zeros((2, count, clips), int)

    def arrays(self) -> dict[str, Floats]:
        return {name: array for name, array in vars(self).items() if not name.startswith("_")}

    def reset(self, ids: Ints) -> None:
        for array in self.arrays().values():
            array[:, ids] = 0

    def settle(self) -> dict[str, Floats]:
        """Every term (2, worlds), red's first."""
        arena, sides = self._pair.arena, self._pair.sides
        before = {name: array.copy() for name, array in self.arrays().items()}
        self.points[:] = [
            [sum(rules.points(blow) for blow in blows if blow.who == corner) for blows in arena.blows]
            for corner in CORNERS
        ]
        self.falls[:] = arena.falls.T
        thrown, kicked, repeated, tiring, answered, flinched = np.zeros((6, *self.points.shape))
        for fighter, (side, controller) in enumerate(zip(sides, arena.controllers, strict=True)):
            clips = side.thrown.shape[1]
            begun = side.thrown - before["thrown"][fighter, :, :clips]
            strikes = begun * controller.library.strikes
            thrown[fighter] = strikes.sum(axis=1)
            kicked[fighter] = strikes @ (controller.library.lifted_foot != NO_FOOT)
            other = arena.controllers[1 - fighter]
            fitting = self._answers[fighter][other.state.clip] * _threatens(other)[:, None]
            answered[fighter] = (begun * fitting).sum(axis=1)
            flinched[fighter] = (begun - strikes).sum(axis=1) - answered[fighter]
            # His habits count this strike already, and only the earlier ones are held against it. Defences
            # are left out, or he would throw them only to thin his habits.
            among_strikes = 1 - side.habits @ ~controller.library.strikes
            repeated[fighter] = (strikes * (side.habits - NEWEST_HABIT)).sum(axis=1) / np.maximum(
                among_strikes, NEWEST_HABIT
            )
            tiring[fighter] = thrown[fighter] * (side.work_rate / _USUAL_WORK_RATE) ** 2
            self.thrown[fighter, :, :clips] = side.thrown
            self.combined[fighter], self.step[fighter] = side.combined, side.step
            self.surviving[fighter] = controller.state.surviving
        landed, fell = self.points - before["points"], self.falls - before["falls"]
        distance = np.tile(self._pair.distance, (2, 1))
        return {
            "landed": landed,
            "taken": landed[::-1],
            "felled": fell[::-1],
            "fell": fell,
            "staggered": self.surviving > before["surviving"],
            "thrown": thrown,
            "kicked": kicked,
            "repeated": repeated,
            "tiring": tiring,
            "combined": self.combined - before["combined"],
            "answered": answered,
            "flinched": flinched,
            "apart": (distance > IN_RANGE_M) & (self.step != IN),
            "crowding": distance < CROWDED_M,
            "dithering": self.step != before["step"],
        }
