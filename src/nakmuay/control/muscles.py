"""What each muscle can do at this instant, by MuJoCo's own force curves."""

from dataclasses import dataclass

import numpy as np

from nakmuay.arrays import Floats, Ints
from nakmuay.body.muscles import musculature
from nakmuay.body.skeleton import HINGE_NAMES, HINGE_SPEEDS, HINGES, SIDES
from nakmuay.control.linear import like, product, working
from nakmuay.physics.view import View

LEG_HINGES = np.flatnonzero([hinge.region == "legs" for hinge in HINGES]).reshape(len(SIDES), -1)
_EVERYONE = slice(None)


@dataclass(frozen=True)
class Pull:
    """Arrays are (n, muscles), in newtons: a muscle pulls with `active * activation + passive`."""

    active: Floats
    passive: Floats
    leg_levers_m: Floats | None
    """Where the legs have real muscles."""


def force_length(length: Floats, shortest: Floats, longest: Floats) -> Floats:
    """The share of its peak force that a muscle has at `length`, in optimal lengths."""
    away = np.minimum(np.maximum((1 - length) / (1 - shortest), (length - 1) / (longest - 1)), 1)
    bend = 2 * np.minimum(away, 1 - away) ** 2
    return np.where(away < 0.5, 1 - bend, bend)


def force_velocity(speed: Floats, lengthening_gain: Floats) -> Floats:
    """The same at `speed`, as a share of the top speed; negative when shortening."""
    extra = lengthening_gain - 1
    shortening = np.maximum(speed + 1, 0) ** 2
    return np.where(speed <= 0, shortening, lengthening_gain - np.maximum(extra - speed, 0) ** 2 / extra)


def passive_force(length: Floats, longest: Floats, at_longest: Floats) -> Floats:
    stretch = np.maximum(2 * (length - 1) / (longest - 1), 0)
    curved = np.minimum(stretch, 1)
    return at_longest * (curved**2 / 2 + (stretch - curved))


class Muscles:
    """One fighter's muscles. Within a tick, lengths and levers are one physics step old."""

    def __init__(self, view: View, body: str) -> None:
        worlds, own, layout = view.worlds, view.actuators, musculature(body)
        model, count = worlds.model, own.stop - own.start
        self.activation, self.length_m = view.activation, worlds.field("actuator_length")[:, own]
        self.speed_m_s = worlds.field("actuator_velocity")[:, own]
        # Views, so that a change of strength in the model is felt at once.
        self._curves = model.actuator_gainprm[own].T
        low, high, self.peak_force_n, _, self._shortest, self._longest, self._top_speed = self._curves[:7]
        self.on_seconds, self.off_seconds = model.actuator_dynprm[own].T[:2]
        self.optimal_length_m = np.ptp(model.actuator_lengthrange[own], axis=1) / (high - low)
        self._slack_m = model.actuator_lengthrange[own, 0] - low * self.optimal_length_m

        self.paired = np.array([HINGE_NAMES.index(hinge.name) for hinge in layout.paired])
        """The hinges that have a pair."""
        self.pairs, self.legs = slice(0, 2 * len(self.paired)), slice(2 * len(self.paired), count)
        self.pair_levers_m = -model.actuator_gear[own][self.pairs, 0]
        self.per_leg = (count - self.legs.start) // len(SIDES)
        if self.per_leg:
            self._jacobian = worlds.field("ten_J")
            tendons = model.actuator_trnid[own][self.legs, 0]
            entries = np.zeros((len(tendons), len(HINGES)), int) - 1
            for row, first, size in zip(
                entries, model.ten_J_rowadr[tendons], model.ten_J_rownnz[tendons], strict=True
            ):
                hinges = model.ten_J_colind[first : first + size] - view.first_dof - HINGE_SPEEDS.start
                row[hinges[hinges >= 0]] = first + np.flatnonzero(hinges >= 0)
            self._entries = entries[
                np.arange(len(tendons)).reshape(len(SIDES), 1, -1), LEG_HINGES[:, :, None]
            ]

    def fibre_lengths(self, ids: Ints | slice = _EVERYONE) -> Floats:
        """(n, muscles), in optimal lengths."""
        metres = working(self.length_m[ids])
        return (metres - like(self._slack_m, metres)) / like(self.optimal_length_m, metres)

    def isometric_share(self) -> Floats:
        return force_length(self.fibre_lengths(), self._shortest, self._longest)

    def pull(self, ids: Ints | slice = _EVERYONE) -> Pull:
        length = self.fibre_lengths(ids)
        speed = working(self.speed_m_s[ids]) / like(self.optimal_length_m * self._top_speed, length)
        peak, _, shortest, longest, _, at_longest, lengthening_gain = like(self._curves[2:9], length)
        active = force_length(length, shortest, longest)
        active *= force_velocity(speed, lengthening_gain)
        passive = passive_force(length, longest, at_longest)
        levers = self.leg_levers_m(ids) if self.per_leg else None
        return Pull(peak * active, peak * passive, levers)

    def torque_nm(self, activation: Floats) -> Floats:
        """What the hinges (n, 48) would get from these activations."""
        pull, torque = self.pull(), np.zeros((len(activation), len(HINGES)))
        force = pull.active * activation + pull.passive
        torque[:, self.paired] = (
            (force[:, self.pairs] * self.pair_levers_m).reshape(len(force), -1, 2).sum(axis=2)
        )
        if pull.leg_levers_m is not None:
            torque[:, LEG_HINGES] += product(pull.leg_levers_m, self.of_legs(force))
        return torque

    def opposing_torques_nm(self) -> Floats:
        """The sizes (n, 48, 2) of the active torque that turns each hinge one way, and the other."""
        pull = self.pull()
        force, torques = pull.active * self.activation, np.zeros((len(pull.active), len(HINGES), 2))
        in_pairs = force[:, self.pairs] * np.abs(self.pair_levers_m)
        torques[:, self.paired] = in_pairs.reshape(len(force), -1, 2)
        if pull.leg_levers_m is not None:
            each = pull.leg_levers_m * self.of_legs(force)[:, :, None]
            torques[:, LEG_HINGES] += np.maximum(each[..., None] * [1, -1], 0).sum(axis=-2)
        return torques

    def leg_levers_m(self, ids: Ints | slice = _EVERYONE) -> Floats:
        """Torque for each newton of pull: (n, side, the leg's hinges, the leg's muscles)."""
        jacobian = working(self._jacobian[ids])
        # The entry -1, of a hinge that the muscle does not cross, picks the last column's zero.
        levers = np.zeros((len(jacobian), jacobian.shape[1] + 1), jacobian.dtype, "F")
        np.negative(jacobian, out=levers[:, :-1])
        return levers[:, self._entries]

    def of_legs(self, values: Floats) -> Floats:
        """The real leg muscles' share of `values` (n, muscles), as (n, side, the leg's muscles)."""
        return values[:, self.legs].reshape(len(values), len(SIDES), self.per_leg)

    def stretch_of_pairs(self, turn_rad: Floats) -> Floats:
        """How much a turn of the hinges (n, 48) lengthens each muscle of a pair, in metres."""
        return -self.pair_levers_m * np.repeat(turn_rad[:, self.paired], 2, axis=1)

    def stretch(self, turn_rad: Floats) -> Floats:
        """How much a small turn of the hinges (n, 48) lengthens each muscle, in optimal lengths."""
        metres = self.stretch_of_pairs(turn_rad)
        if self.per_leg:
            legs = -product(self.leg_levers_m().mT, working(turn_rad)[:, LEG_HINGES])
            metres = np.concatenate([metres, legs.reshape(len(metres), len(SIDES) * self.per_leg)], axis=1)
        return metres / self.optimal_length_m
