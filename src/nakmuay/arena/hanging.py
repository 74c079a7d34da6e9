"""The bag and the ball: where they hang, and for how long."""

import numpy as np

from nakmuay.arrays import Floats, Ints, Mask
from nakmuay.body import props
from nakmuay.control.controller import Controller
from nakmuay.geometry import length, up_in_frame, yawed

NEAR_BAG_M = 2.0
"""A press on the bag means the one that hangs this near, if one does."""
_SQUARENESS_OF_A_KICK = (0.45, 0.75)
"""The least and the most, from 0 at the front of the bag to 1 at the kick's own side."""
_INVERSE = np.array([1, -1, -1, -1])


def _bearing(vectors: Floats) -> Floats:
    return np.arctan2(vectors[:, 1], vectors[:, 0])


class Hanging:
    """A prop is either hung for one strike, at its target, or is a bag that stays until it is removed."""

    def __init__(self, controller: Controller) -> None:
        self._controller, self._worlds = controller, controller.worlds
        self._bag, self._ball = controller.policy.scene.hanging
        infos = controller.library.infos
        self._approach = np.array(
            [info.strike.approach if info.strike else (1, 0, 0) for info in infos], float
        )
        self._on_ball = np.array([bool(info.strike and info.strike.prop == "ball") for info in infos])
        self.bag_stays = np.zeros(self._worlds.count, bool)

    def hang_bag(self, ids: Ints, place: Floats) -> None:
        """At rest, over `place` (n, 2) on the floor."""
        self._put(self._bag, ids, np.column_stack([place, np.full(len(ids), props.BAG.lowest_centre)]))
        self.bag_stays[ids] = True
        self._worlds.forward(ids)

    def remove_bag(self, ids: Ints) -> None:
        self._put(self._bag, ids, self._bag.parked_at)
        self.bag_stays[ids] = False
        self._worlds.forward(ids)

    def bag_near(self) -> Mask:
        away = (
            self._worlds.mocap_pos[:, self._mocap(self._bag), :2] - self._controller.senses.com_world[:, :2]
        )
        return self.bag_stays & (length(away) <= NEAR_BAG_M)

    def hang_for_strikes(self, ids: Ints) -> None:
        """Put away what the last technique had, and hang a prop where this one asks for it and has none."""
        state, flows = self._controller.state, self._controller.settings.flow is not None
        if not ids.size:
            return
        self._put(self._ball, ids, self._ball.parked_at)
        self._put(self._bag, ids[~self.bag_stays[ids]], self._bag.parked_at)
        for world in ids[(state.on_prop & ~self.bag_near())[ids]]:
            prop = self._ball if self._on_ball[state.clip[world]] else self._bag
            approach = yawed(self._approach[state.clip[world]], state.heading[world])
            centre = props.hanging_centre(prop, state.target[world], approach)
            if prop is self._bag:
                self.bag_stays[world], centre[2] = flows, prop.lowest_centre if flows else centre[2]
            self._put(prop, world, centre)
        self._worlds.forward(ids)

    def point_on_bag(self, ids: Ints, clip: Ints, origin: Floats, height: Floats, seconds: Floats) -> Floats:
        """Where (n, 3) each strike from `origin` would meet the bag's surface at `height`, in `seconds`."""
        worlds, (position, velocity) = self._worlds, self._worlds.body_state("bag")
        hook = worlds.mocap_pos[ids, self._mocap(self._bag)] + [0, 0, self._bag.chain_length]
        axis = up_in_frame(worlds.qpos[ids, position] * _INVERSE)
        below = (hook[:, 2] - height)[:, None]
        now = hook[:, :2] - axis[:, :2] / axis[:, 2:] * below
        # The spin is in the bag's own frame, which may have twisted on its chain.
        w, _, _, z = worlds.qpos[ids, position].T
        spin = yawed(worlds.qvel[ids, velocity], 2 * np.arctan2(z, w))
        centre = now + np.column_stack([-spin[:, 1], spin[:, 0]]) * below * seconds[:, None]
        # A hook or a round kick lands squarely on its own side of the bag. If that is a stretch, it lands
        # nearer to the front, as a person's would.
        heading, squarely = self._controller.state.heading[ids], _bearing(self._approach[clip])
        easiest = _bearing(yawed(centre - origin, -heading) - self._controller.library.target[clip])
        # A shin is long: it can neither get to the front past the side, nor right round to the side.
        by_shin = self._controller.library.limb[clip, None] == "shin"
        ends = squarely[:, None] * np.where(by_shin, _SQUARENESS_OF_A_KICK, (0, 1))
        inwards = heading + np.clip(easiest, ends.min(axis=1), ends.max(axis=1))
        surface = centre - self._bag.radius * np.column_stack([np.cos(inwards), np.sin(inwards)])
        return np.column_stack([surface, height])

    def place_behind_target(self, ids: Ints, gap: Floats) -> Floats:
        """Where (n, 2) the bag would hang with its surface `gap` metres behind the latest strike's target."""
        state = self._controller.state
        return state.target[ids, :2] + (self._bag.radius + gap)[:, None] * self._inwards(ids, state.clip[ids])

    def _inwards(self, ids: Ints, clip: Ints) -> Floats:
        towards = yawed(self._approach[clip, :2], self._controller.state.heading[ids])
        return towards / length(towards)[:, None]

    def _mocap(self, prop: props.HangingProp) -> int:
        return self._worlds.model.body(f"{prop.name}_rest").mocapid[0]

    def _put(self, prop: props.HangingProp, ids: Ints, centre: Floats | tuple[float, float, float]) -> None:
        worlds, (position, velocity) = self._worlds, self._worlds.body_state(prop.name)
        worlds.qpos[ids, position], worlds.qvel[ids, velocity] = worlds.model.qpos0[position], 0
        worlds.mocap_pos[ids, self._mocap(prop)] = centre
