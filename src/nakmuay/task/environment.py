"""The training environment: `observation()` and `step(action)`, over many worlds that reset themselves."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from nakmuay.arena.arena import Arena
from nakmuay.arrays import Floats, Ints, Mask
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.control.command import Command
from nakmuay.control.controller import Controller
from nakmuay.control.state import RISING_CLIP
from nakmuay.errors import InputError
from nakmuay.geometry import length, yawed
from nakmuay.motion.clip import HEAD, SOLES
from nakmuay.physics.engines import Engine, make_worlds
from nakmuay.policy.policy import Policy
from nakmuay.task.black_box import BlackBox, Wreck
from nakmuay.task.coach import Coach
from nakmuay.task.config import TaskConfig
from nakmuay.task.rewards import WEIGHTS, reward_terms, standing_foot_error
from nakmuay.task.shoves import Shoves
from nakmuay.task.user_rewards import RewardTerm, earned, load_term

HINTS = 2
MOST_WRECKS = 10
"""How many diverged worlds are worth looking into. A bad scene can give thousands, all alike."""

_TYPICAL_IMPULSE_N_S = 10.0
_START_NOISE_RAD = 0.01
# Each repeat of a shove is a little weaker, so that he comes to one that he can only just take.
_REPEAT_STRENGTH = 0.95
# An episode ends as a fall as soon as it is past saving, or once a technique or a walk has strayed.
_LOW_PELVIS_M, _LOW_HEAD_M = 0.6, 0.4
_STRAY_HEADING_RAD, _STRAY_FOOT_M = 0.8, 0.65
# About 55 degrees. Without this he learns to kick off a flat foot, and never turns the hip over.
_STRAY_PIVOT_M = 0.125
# Without these he answers the stick with a safe, crouching shuffle.
_STRAY_SPACING_M, _STRAY_HEAD_M = 0.3, 0.2


@dataclass(frozen=True)
class Outcome:
    reward: Floats
    fell: Mask
    timed_out: Mask
    surprised: Mask
    """A shove or a technique begins with the next tick, through no doing of his."""
    diverged: Mask
    term_means: Floats
    """Each weighted term's mean over the worlds, in the order of `term_names`."""
    wrecks: list[Wreck]
    """Of the first few worlds that diverged."""


@dataclass(frozen=True)
class Tick:
    terms: Floats
    """The weighted terms (terms, n), in the order of `term_names`."""
    fell: Mask
    timed_out: Mask
    diverged: Mask


def going_down(controller: Controller) -> Mask:
    sunk = controller.senses.point_errors[:, HEAD, 2] < -_LOW_HEAD_M
    return (controller.view.qpos[:, 2] < _LOW_PELVIS_M) | sunk


class Environment:
    def __init__(
        self,
        policy: Policy,
        config: TaskConfig,
        count: int,
        seed: int,
        threads: int = 0,
        physics: Engine = "cpu",
        extra_rewards: Mapping[str, RewardTerm] | None = None,
    ) -> None:
        if config.technique_share and not policy.buttons:
            raise InputError("task.technique_share is above 0, but the recipe lists no techniques.")
        scene = config.scene(policy.scene)
        self.worlds = make_worlds(physics, scene.compile(), count, threads)
        self.arena = Arena(self.worlds, policy)
        self.controller, self.controllers = self.arena.controller, self.arena.controllers
        self.config = config
        self.draw_from(np.random.default_rng(seed))
        self._weights = np.array([config.rewards[name] for name in WEIGHTS])
        self._extra_rewards = {name: load_term(source) for name, source in config.extra_rewards.items()}
        self._extra_rewards |= extra_rewards or {}
        self.term_names = (*WEIGHTS, *self._extra_rewards)
        self._unpaid = {name for name in WEIGHTS if not config.rewards[name]}
        self._episode_ticks = round(config.episode_seconds / TICK_SECONDS)
        self._hinting = config.critic_hints
        self.repeat_share = 0.0
        """The share of falls after which the next episode begins with the last shove again."""
        self.age = np.zeros(count, int)
        self._black_box = BlackBox(count)
        self.reset(self.worlds.everyone)
        self.stagger()

    def draw_from(self, random: np.random.Generator) -> None:
        """Take all chance from `random`, with a coach who remembers nothing. Reset every world afterwards."""
        self.random = random
        self.coach = Coach(self.config, self.arena, random)
        self.shoves = Shoves(self.config, self.worlds.count, random)
        self._repeating = np.zeros(self.worlds.count, bool)

    def stagger(self) -> None:
        """Cut the episodes under way short at random, so that the worlds do not all time out together."""
        self.age[:] = self.random.integers(0, self._episode_ticks, self.worlds.count)

    def observation(self) -> Floats:
        return self.controller.observation()

    def hints(self) -> Floats:
        """What only the critic is told, and only in training (n, HINTS): the rest of a shove under way."""
        impulse = yawed(self.shoves.impulse_to_come()[:, :2], -self.controller.senses.facing)
        return (self._hinting * impulse / _TYPICAL_IMPULSE_N_S).astype(np.float32)

    def step(self, action: Floats) -> Outcome:
        """Advance one tick. Worlds whose episode ends are already reset on return."""
        worlds = self.worlds
        self._black_box.record(
            qpos=worlds.qpos, qvel=worlds.qvel, act=worlds.activation, mocap_pos=worlds.mocap_pos,
            action=action, shove_n=self.shoves.forces(), clip=self.controller.state.clip,
        )  # fmt: skip
        tick = self.play(action)
        wrecks = [self._black_box.wreck(int(world)) for world in np.flatnonzero(tick.diverged)[:MOST_WRECKS]]
        surprised = self.move_on(tick.fell | tick.timed_out)
        reward, means = tick.terms.sum(axis=0), tick.terms.mean(axis=1)
        return Outcome(reward, tick.fell, tick.timed_out, surprised, tick.diverged, means, wrecks)

    def play(self, action: Floats, over: Mask | None = None) -> Tick:
        """The first half of `step`, which leaves each world as the tick did.

        Worlds whose episode is already `over` move with the batch, but nothing that they do counts.
        """
        controller, state = self.controller, self.controller.state
        soles, correction, clip = controller.senses.soles_world, state.correction.copy(), state.clip.copy()
        progress, spinning_freely = state.progress.copy(), self._spinning_freely()
        self.arena.shove(self.shoves.forces(), TICK_SECONDS, segment=self.shoves.segment)
        self.arena.step(action)
        self.age += 1
        # He gets one attempt at getting up, and a later fall ends the episode as any other does.
        if (risen := (clip == RISING_CLIP) & ~state.rising).any():
            self.arena.command(np.flatnonzero(risen), Command(get_up=False))

        diverged = self.arena.diverged.copy()
        fell = self._past_saving() | (spinning_freely & state.surviving) | diverged
        terms = reward_terms(controller, soles, correction, self.coach.speed_bar[0], self._unpaid)
        terms["power"] = terms["power"] * self.coach.asks_for_power()
        weighted = np.where(fell, 0, self._weights[:, None] * np.array([terms[name] for name in WEIGHTS]))
        if self._extra_rewards:
            own = [earned(name, term, controller, ~fell) for name, term in self._extra_rewards.items()]
            weighted = np.vstack([weighted, own])
        timed_out = ((self.age >= self._episode_ticks) | (risen & (self.config.rise_share == 1))) & ~fell
        if over is not None:
            for record in (weighted.T, fell, timed_out, diverged, clip, controller.scorer.just_ended):
                record[over] = 0
        self.coach.record(clip, progress, fell)
        if self.repeat_share:
            drawn = self.random.random(len(fell)) < self.repeat_share
            self._repeating |= fell & drawn & self.shoves.force.any(axis=1)
        return Tick(weighted, fell, timed_out, diverged)

    def move_on(self, restart: Mask) -> Mask:
        """The second half: reset some worlds, and give the next tick's orders. Returns who is surprised."""
        state = self.controller.state
        if (ids := np.flatnonzero(restart)).size:
            self.reset(ids)
        clip = state.clip.copy()
        self.coach.give_orders()
        again, self._repeating = self._repeating & restart, self._repeating & ~restart
        self.shoves.ticks_until[again], repeated = 1, _REPEAT_STRENGTH * self.shoves.force[again]
        shoved = self.shoves.advance(state)
        self.shoves.force[again] = repeated
        # A press that waited begins within a tick, and he could not see it coming either.
        return shoved | (state.clip != clip) | (state.in_technique & (state.progress == 0))

    def _spinning_freely(self) -> Mask:
        """With nothing in the way. Giving that up counts as a fall, or he would take the easy way back."""
        state, hanging = self.controller.state, self.arena.hanging
        hindered = state.on_prop | (hanging.bag_stays if hanging else False)
        return self.controller.library.spins[state.clip] & ~hindered

    def _past_saving(self) -> Mask:
        state, senses = self.controller.state, self.controller.senses
        lost = going_down(self.controller)
        turned_away = np.abs(senses.heading_error) > _STRAY_HEADING_RAD
        if state.in_technique.any():
            astray = turned_away | (length(senses.point_errors[:, SOLES]).max(axis=1) > _STRAY_FOOT_M)
            # Once he has struck, a foot that stays turned is left to the reward, and to his next steps.
            striking = self.controller.scorer.state.outward | (self.controller.settings.flow is None)
            astray |= (standing_foot_error(self.controller) > _STRAY_PIVOT_M) & striking
            lost |= astray & state.in_technique
        if state.stick.any():
            shambling = turned_away | (senses.spacing_error > _STRAY_SPACING_M)
            shambling |= length(senses.point_errors[:, HEAD]) > _STRAY_HEAD_M
            lost |= shambling & state.stepping & state.stick.any(axis=1)
        return lost & ~state.gets_up

    def reset(self, ids: Ints) -> None:
        self.arena.reset(ids, self.random, _START_NOISE_RAD)
        self.age[ids] = 0
        self._black_box.forget(ids)
        self.shoves.restart(ids)
        self.coach.begin_episodes(ids)
        self.shoves.knock_down(ids, self.controller.state)

    def arrays(self) -> dict[str, Floats]:
        """Every live array that a checkpoint must hold, by name. After writing to them, call `restored`."""
        # Private arrays follow from the recipe.
        own = {
            f"{part}.{name}": value
            for part, owner in {"coach": self.coach, "shoves": self.shoves}.items()
            for name, value in vars(owner).items()
            if isinstance(value, np.ndarray) and not name.startswith("_")
        }
        return self.arena.arrays() | own | {"physics": self.worlds.saved_state(), "age": self.age}

    def restored(self) -> None:
        self._black_box.forget(self.worlds.everyone)
        # A checkpoint of format 1 may hold the last tick's shove, which `shoves` is about to give again.
        self.worlds.xfrc_applied[:] = 0
        self.arena.refresh()
