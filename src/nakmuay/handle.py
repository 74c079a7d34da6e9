"""What a program can ask of one fighter and read from him, whether he is alone or in a bout."""

import contextlib
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import astuple, replace

import numpy as np
from numpy.typing import ArrayLike

from nakmuay.arena.arena import Arena
from nakmuay.arena.disturb import SHOVE_SECONDS, towards_him
from nakmuay.arrays import Floats
from nakmuay.body.muscles import FORCE_PARAMETER, MUSCLE_BODIES, muscles_named, musculature, require_strength
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.body.servo import MAX_TORQUE_NM
from nakmuay.body.skeleton import HINGE_NAMES
from nakmuay.control.command import NO_BUTTON, Command
from nakmuay.control.controller import Controller
from nakmuay.control.flow import Reach, reach
from nakmuay.control.modes import MODES
from nakmuay.control.strike import StrikeResult
from nakmuay.errors import InputError, require_array, require_choice, require_count, require_number
from nakmuay.geometry import yawed
from nakmuay.motion.technique import shipped_names
from nakmuay.physics.single import SingleWorld
from nakmuay.policy.policy import FIRST_BUTTON

QUIET_STANCE_SECONDS = 3.0
ONLY_WORLD = np.array([0])
_REACH_UNITS = ((2, " m"), (0, "°"), (2, " m"))


class FighterHandle:
    """One fighter of an arena that has a single world. `Fighter` is one, and a `Bout` has two."""

    def __init__(self, arena: Arena, fighter: int = 0) -> None:
        self._arena, self._fighter = arena, fighter
        self.policy = self.controller.policy
        self.body = self.policy.body
        self._quiet_levels: list[Floats] | None = None
        self.after_reset()

    @property
    def controller(self) -> Controller:
        return self._arena.controllers[self._fighter]

    @property
    def techniques(self) -> tuple[str, ...]:
        """The policy's button names."""
        return self.policy.buttons

    def press(
        self, name: str, height: str | float = "middle", on: str = "air", at: ArrayLike | None = None
    ) -> Floats | None:
        """Throw a technique, and return its target; None for a defence, or if that is not known yet.

        `height` is low, middle, high or metres. `on` is air or bag (the ball, for an uppercut on its own).
        `at` is a point in the world, which takes the place of `height`; he steps and turns to it if he can.
        Presses are thrown in order.
        """
        clip = self._clip(name)
        things = ("air", "bag") if self._arena.hanging else ("air",)
        on_prop = require_choice("thing to strike", on, things) == "bag"
        metres = self.policy.clips[clip].info.height_in_metres(height)
        self._notice_edits()
        point = None if at is None else self._require_in_reach(name, require_array("at", at, 3))
        self._presses.append((name, Command(clip, metres, on_prop, point)))
        self.after_tick()
        if point is not None:
            return point.copy()
        started = not self._presses and self.controller.state.in_technique[0]
        return self._target.copy() if started and self._target is not None else None

    def hold(self, name: str) -> None:
        """Press a check, a block or the cover, and keep it up until `release` or the next press."""
        holdable = [clip.info.name for clip in self.policy.clips if clip.info.hold]
        clip = self._clip(require_choice("defence that can be held", name, holdable))
        self._presses.append((name, Command(clip, hold=True)))
        self.after_tick()

    def release(self) -> None:
        """Let go of any defence that is held, or is waiting to be."""
        self._presses = deque((name, replace(command, hold=None)) for name, command in self._presses)
        self._command(Command(hold=False))

    def get_up(self) -> None:
        """Rise from `down`, through the mode `rising`, to the stance. It does nothing if he is not down."""
        if not self.policy.rising:
            raise InputError("This policy has not learnt to get up. Reset him instead.")
        self._command(Command(get_up=self.controller.state.down | self.controller.state.gets_up))

    @property
    def queue(self) -> tuple[str, ...]:
        """The names of the presses that are waiting, the next one first."""
        return tuple(name for name, _ in self._presses)

    def cancel(self) -> None:
        """Forget the presses that are waiting. A technique under way goes on."""
        self._presses.clear()
        self._command(Command(NO_BUTTON))
        self._handed_over = False

    def reach(self, name: str) -> Reach:
        """How far away, how far round and how high a strike's target can be."""
        if not self.policy.clips[clip := self._clip(name)].info.strike:
            raise InputError(f"{name} is a defence, and has no target.")
        return reach(self.controller.library, self.policy.settings, clip)

    @property
    def target(self) -> Floats | None:
        """The latest technique's target in the world, or None. Assign to it after a press to move it."""
        return self._target

    @target.setter
    def target(self, position: ArrayLike) -> None:
        if self._target is None:
            raise InputError("There is no target to move. Press a strike first.")
        self._target = require_array("target", position, 3)
        self._notice_edits()

    @property
    def last_strike(self) -> StrikeResult | None:
        """How the latest strike has gone so far: hit, miss, speeds and impulse."""
        return self.controller.scorer.result(0)

    def walk(self, forward: float, left: float) -> None:
        """Hold the stick, relative to his facing. Beyond 0.8 he dashes; (0, 0) lets go."""
        stick = np.array([require_number("forward", forward), require_number("left", left)])
        self._command(Command(stick=stick / max(1.0, float(np.hypot(*stick)))))

    def turn(self, left: float) -> None:
        """Turn by pivoting steps, from -1 (to his right, at 1 rad/s) to 1; 0 lets go."""
        self._command(Command(turn=require_number("turn", left, -1, 1)))

    def shove(self, newtons: float, heading: float, seconds: float = SHOVE_SECONDS) -> None:
        """Push the chest. `heading`, in degrees, is where the push comes from: 0 front, 90 his left."""
        force = require_number("newtons", newtons, 0, 1e5) * towards_him(self._bearing(heading))
        self._arena.shove(force, require_number("seconds", seconds, 0), self._fighter)

    @property
    def mode(self) -> str:
        """One of stance, technique, walk, survive, down and rising."""
        return MODES[self.controller.state.mode[0]]

    @property
    def technique(self) -> str | None:
        """The name of the technique under way, or None."""
        state = self.controller.state
        return self.policy.clips[state.clip[0]].info.name if state.in_technique[0] else None

    @property
    def falls(self) -> int:
        """How often he has fallen since the reset."""
        return int(self._arena.falls[0, self._fighter])

    @property
    def position(self) -> Floats:
        """Of his centre of mass, in the world."""
        self._notice_edits()
        return self.controller.senses.com_world[0].copy()

    @property
    def facing(self) -> float:
        """The pelvis's yaw in the world less the reference's, in degrees."""
        self._notice_edits()
        return float(np.degrees(self.controller.senses.facing[0]))

    @property
    def observation(self) -> Floats:
        """What the policy would see now, before normalising."""
        self._notice_edits()
        return self.controller.observation()[0]

    @property
    def neurons(self) -> tuple[Floats, ...]:
        """The outputs of the actor's hidden layers, for the current observation."""
        layers = self.policy.actor.activations(self.policy.normalise(self.observation[None]), self._held)
        return tuple(layer[0] for layer in layers[:-1])

    @property
    def forecast(self) -> float:
        """The critic's value of the current observation."""
        return float(self.policy.forecast(self.observation[None])[0])

    @property
    def effort(self) -> dict[str, float]:
        """Joint name -> the size of its net torque, as a fraction of its servo's maximum."""
        shares = np.abs(self.controller.view.hinge_torque_nm[0]) / MAX_TORQUE_NM
        return dict(zip(HINGE_NAMES, shares.tolist(), strict=True))

    @property
    def activations(self) -> dict[str, float]:
        """Muscle name -> its activation, from 0 to 1. Empty on the servo body."""
        return self._by_muscle(self.controller.view.activation[0])

    @property
    def muscle_forces(self) -> dict[str, float]:
        """Muscle name -> its tension in newtons, active plus passive. Empty on the servo body."""
        self._notice_edits()
        # MuJoCo counts a pull as negative.
        return self._by_muscle(-self._arena.worlds.field("actuator_force")[0, self.controller.view.actuators])

    def muscles_named(self, name: str) -> tuple[str, ...]:
        """The keys of `activations` and `muscle_forces` that a name such as `right_triceps` stands for."""
        return muscles_named(self.body, name)

    def set_strength(self, muscle: str, strength: float) -> None:
        """Make a muscle `strength` times as strong as a healthy one: 0 cuts it. It outlasts `reset`.

        A common name, such as `left_calf`, sets every muscle that it stands for.
        """
        share = require_strength(self.body, muscle, strength)
        for name in self.muscles_named(muscle):
            actuator = self._arena.worlds.model.actuator(self.controller.view.prefix + name)
            force_n = share * musculature(self.body).peak_force_n(name)
            actuator.gainprm[FORCE_PARAMETER] = actuator.biasprm[FORCE_PARAMETER] = force_n

    def silence(self, layer: int, neurons: Iterable[int], hold: ArrayLike | None = None) -> None:
        """Hold neurons of hidden layer 1 or 2 at their quiet-stance level, or at `hold`, until `reset`."""
        sizes = self.policy.actor.hidden_sizes
        width = sizes[require_count("layer", layer, 1, len(sizes)) - 1]
        listed = neurons if isinstance(neurons, Iterable) else [neurons]
        chosen = [require_count("A neuron's number", neuron, 0, width - 1) for neuron in listed]
        if hold is None:
            levels = self.quiet_levels()[layer - 1][chosen]
        else:
            levels = require_array("hold", [hold] * len(chosen) if np.ndim(hold) == 0 else hold, len(chosen))
        self._held.setdefault(layer, np.full(width, np.nan, np.float32))[chosen] = levels

    def quiet_levels(self) -> list[Floats]:
        """Each hidden neuron's mean output over three seconds of quiet stance, layer by layer."""
        if self._quiet_levels is None:
            arena, outputs = Arena(SingleWorld(self.policy.scene.compile()), self.policy), []
            arena.reset(ONLY_WORLD, np.random.default_rng(0))
            twin = FighterHandle(arena)
            for _ in range(round(QUIET_STANCE_SECONDS / TICK_SECONDS)):
                arena.step(twin.next_action())
                twin.after_tick()
                outputs.append(twin.neurons)
            self._quiet_levels = [np.mean(layer, axis=0) for layer in zip(*outputs, strict=True)]
        return self._quiet_levels

    # The next four are for whoever steps the arena.

    @contextlib.contextmanager
    def in_other_hands(self) -> Iterator[None]:
        """Round commands that go straight to the arena, so that they are not taken for a user's edits."""
        self._notice_edits()
        yield
        self._remember_state()

    def after_reset(self) -> None:
        self._presses: deque[tuple[str, Command]] = deque()
        self._handed_over = False
        """Whether the controller, which holds one waiting press, has been given the first of `_presses`."""
        self._held: dict[int, Floats] = {}
        self._target: Floats | None = None
        self._remember_state()

    def next_action(self) -> Floats:
        """The policy's (1, actions), with silenced neurons held."""
        return self.policy.act(self.observation[None], self._held)

    def after_tick(self) -> None:
        """Hand the controller the next press as soon as the last has begun. A fall forgets them all."""
        state = self.controller.state
        if state.down[0]:
            self.cancel()
        elif not state.rising[0] and state.gets_up[0]:
            self._command(Command(get_up=False))
        while self._presses:
            if not self._handed_over:
                self._command(self._presses[0][1])
            self._handed_over = bool(state.queued_clip[0] != NO_BUTTON)
            if self._handed_over:
                break
            self._presses.popleft()
        self._remember_state()

    def _by_muscle(self, values: Floats) -> dict[str, float]:
        if self.body not in MUSCLE_BODIES:
            return {}
        return dict(zip(musculature(self.body).names, values.tolist(), strict=True))

    def _clip(self, name: str) -> int:
        if isinstance(name, str) and name not in self.techniques and name in shipped_names():
            offered = ", ".join(self.techniques) or "(none)"
            raise InputError(f"This {self.body} fighter does not offer {name!r}. Choose from: {offered}.")
        return FIRST_BUTTON + self.techniques.index(require_choice("technique", name, self.techniques))

    def _command(self, command: Command) -> None:
        self._arena.command(ONLY_WORLD, command, self._fighter)

    def _bearing(self, heading: float) -> Floats:
        return np.radians([self.facing + require_number("heading", heading)])

    def _require_in_reach(self, name: str, at: Floats) -> Floats:
        controller, state, spans = self.controller, self.controller.state, astuple(self.reach(name))
        # In a kick his feet are no guide to where he will stand.
        place = state.anchor[0] if state.in_technique[0] else controller.standing_place(ONLY_WORLD)[0]
        ahead, left = yawed(at[:2] - place, -state.heading[0])
        given = np.hypot(ahead, left), np.degrees(np.arctan2(left, ahead)), at[2]
        fits = [
            least - 1e-9 <= value <= most + 1e-9 for (least, most), value in zip(spans, given, strict=True)
        ]
        if not all(fits):
            away, around, high = (
                f"{least:.{digits}f} to {most:.{digits}f}{unit}"
                + ("" if fit else f" (not {value:.{digits}f})")
                for (least, most), value, fit, (digits, unit) in zip(
                    spans, given, fits, _REACH_UNITS, strict=True
                )
            )
            raise InputError(
                f"That point is out of reach: {name} lands {away} away, {around} to his left, "
                f"and {high} above the floor."
            )
        return at

    def _physical_state(self) -> Floats:
        return np.concatenate([self._arena.worlds.qpos[0], self._arena.worlds.qvel[0]])

    def _remember_state(self) -> None:
        self._known_state = self._physical_state()
        # Each strike's target is a new array, so that one which the caller has kept never changes.
        controller = self.controller
        if not controller.library.strikes[controller.scorer.state.clip[0]]:
            self._target = None
        elif self._target is None or not np.array_equal(self._target, controller.state.target[0]):
            self._target = controller.state.target[0].copy()

    def _notice_edits(self) -> None:
        """Follow the caller's writes to `target` and `data`. If turned, he keeps the new facing."""
        controller = self.controller
        if self._target is not None and not np.array_equal(self._target, controller.state.target[0]):
            self._command(Command(target=require_array("target", self._target, 3)))
        if np.array_equal(self._known_state, self._physical_state()):
            return
        self._arena.worlds.forward(ONLY_WORLD)
        controller.follow_move()
        self._remember_state()
