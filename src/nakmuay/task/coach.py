"""Works the buttons and the stick in training, and calls most for what he does worst."""

import numpy as np

from nakmuay.arena.arena import Arena
from nakmuay.arrays import Floats, Ints, Mask
from nakmuay.control.command import Command
from nakmuay.control.modes import STANCE_MODE, WALK_MODE
from nakmuay.control.strike import StrikeResult
from nakmuay.errors import require_choice
from nakmuay.geometry import yawed
from nakmuay.policy.policy import FIRST_BUTTON
from nakmuay.task.config import TaskConfig

_WALK_TICKS = (40, 170)
_REST_TICKS = (1, 22)
_QUIET_TICKS = (60, 160)
_COMBINATION_SHARE = 0.35
_MOVED_TARGET_SHARE, _MOVED_TARGET_M = 0.5, 0.075
_MEMORY = 0.98
_BAR_STEP, _BAR_CLEARED_SHARE, _BAR_RADII = 0.05, 0.6, 3


class Coach:
    def __init__(self, config: TaskConfig, arena: Arena, random: np.random.Generator) -> None:
        controller = arena.controller
        self._config, self._arena, self._controller, self._random = config, arena, controller, random
        self.ticks_left = np.zeros(controller.worlds.count, int)
        """Of the current walk or rest."""
        clips = len(controller.library.infos)
        self.hit_rate, self.fall_rate = np.zeros(clips), np.zeros(clips)
        """Running averages by clip. Hits count strikes in the air."""
        buttons = [info.name for info in controller.library.infos[FIRST_BUTTON:]]
        practised = [require_choice("button to practise", name, buttons) for name in config.practised]
        self._practised = [name in (practised or buttons) for name in buttons]
        self._favoured = config.favoured and require_choice("button to favour", config.favoured, buttons)
        self._is_favoured = np.array([name == self._favoured for name in buttons], bool)
        self.speed_bar = np.array([config.first_speed_bar, 0.0])
        """The share of their speeds that strikes are paid in full for, and how often he has lately met it."""

    def begin_episodes(self, ids: Ints) -> None:
        """Start some freshly reset worlds midway, so that late parts are met before early ones are learnt."""
        random = self._random
        self.ticks_left[ids] = random.integers(*_REST_TICKS, len(ids))
        striking, walking, _ = self._choose(ids[random.random(len(ids)) < self._config.midway_share])
        if striking.size or walking.size:
            self._press(striking)
            self._move_targets(striking)
            progress = np.floor(random.uniform(0, 0.8, len(striking)) * 50) / 50
            self._push_stick(walking)
            self._arena.start_midway(striking, progress, walking)

    def give_orders(self) -> None:
        state, random = self._controller.state, self._random
        holding = state.stick.any(axis=1) | (state.turn != 0)
        self.ticks_left -= holding | (state.mode == STANCE_MODE)
        due = self.ticks_left <= 0
        self._arena.command(np.flatnonzero(due), Command(stick=np.zeros(2), turn=0.0))
        self.ticks_left[due] = random.integers(*_REST_TICKS, due.sum())
        # Half of all walks end by letting go, and the rest run straight into the next order.
        striking, walking, quiet = self._choose(
            np.flatnonzero(due & ~(holding & (random.random(len(due)) < 0.5)))
        )
        self._press(striking)
        self._push_stick(walking)
        self.ticks_left[quiet] = random.integers(*_QUIET_TICKS, len(quiet))

        if (started := np.flatnonzero(state.in_technique & (state.progress == 0))).size:
            self._move_targets(started)
            self._press(started[random.random(len(started)) < _COMBINATION_SHARE])
        # A prop left hanging would be in the way of a walk.
        if state.on_prop.any():
            self._arena.command(
                np.flatnonzero(state.on_prop & (state.mode == WALK_MODE)), Command(on_prop=False)
            )

    def record(self, clip_before: Ints, fell: Mask) -> None:
        """Note the strikes and techniques that the last tick ended."""
        controller = self._controller
        state, score = controller.state, controller.scorer.state
        if not score.clip.any():
            return
        for world in np.flatnonzero(controller.scorer.just_ended & ~score.on_prop):
            result, clip = controller.scorer.result(int(world)), score.clip[world]
            self.hit_rate[clip] += (1 - _MEMORY) * (bool(result and result.hit) - self.hit_rate[clip])
            if result and self.speed_bar[0] < 1:
                self.raise_bar(result, clip)
        ended = (clip_before >= FIRST_BUTTON) & (~state.in_technique | (state.progress == 0))
        for world in np.flatnonzero((ended | fell) & (score.clip >= FIRST_BUTTON)):
            clip = score.clip[world]
            self.fall_rate[clip] += (1 - _MEMORY) * (fell[world] - self.fall_rate[clip])

    def figures(self) -> dict[str, float]:
        """The running averages, named for logging."""
        buttons = list(enumerate(self._controller.library.infos))[FIRST_BUTTON:]
        hits = {f"hits/{info.name}": float(self.hit_rate[clip]) for clip, info in buttons if info.strike}
        if self._config.first_speed_bar < 1:
            hits["speed_bar"] = float(self.speed_bar[0])
        return hits | {f"technique_falls/{info.name}": float(self.fall_rate[clip]) for clip, info in buttons}

    def raise_bar(self, strike: StrikeResult, clip: int) -> None:
        library, (bar, cleared) = self._controller.library, self.speed_bar
        near = strike.miss <= _BAR_RADII * library.radius[clip]
        cleared += (1 - _MEMORY) * ((near and strike.speed >= bar * library.hit_speed[clip]) - cleared)
        self.speed_bar[:] = (min(1.0, bar + _BAR_STEP), 0) if cleared > _BAR_CLEARED_SHARE else (bar, cleared)

    def _choose(self, ids: Ints) -> tuple[Ints, Ints, Ints]:
        draw, config = self._random.random(len(ids)), self._config
        striking = draw < config.technique_share
        walking = ~striking & (draw < config.technique_share + config.walk_share)
        return ids[striking], ids[walking], ids[~striking & ~walking]

    def _press(self, ids: Ints) -> None:
        if not ids.size:
            return
        library, random = self._controller.library, self._random
        need = (0.3 + (1 - self.hit_rate) * library.strikes + 3 * self.fall_rate)[FIRST_BUTTON:]
        need *= self._practised
        if self._favoured:
            need[self._is_favoured] = need[~self._is_favoured].sum() / 2 or 1
        clip = FIRST_BUTTON + random.choice(len(need), len(ids), p=need / need.sum())
        low, _, high = library.heights[clip].T
        # The ends of the range are the hardest, and get more than their share.
        height = low + (high - low) * np.clip(random.uniform(-0.2, 1.2, len(ids)), 0, 1)
        self._arena.command(ids, Command(clip, height, random.random(len(ids)) < self._config.prop_share))

    def _move_targets(self, ids: Ints) -> None:
        """Move some targets sideways as their techniques begin, before any limb has moved."""
        ids = ids[self._random.random(len(ids)) < _MOVED_TARGET_SHARE]
        if ids.size:
            state = self._controller.state
            sideways = np.outer(self._random.uniform(-1, 1, len(ids)), [0, _MOVED_TARGET_M, 0])
            self._arena.command(ids, Command(target=state.target[ids] + yawed(sideways, state.heading[ids])))

    def _push_stick(self, ids: Ints) -> None:
        if not ids.size:
            return
        random, count = self._random, len(ids)
        kind = random.random(count)
        dashing, only_turning = kind < 0.35, kind > 0.9
        bearing = np.where(dashing, random.normal(0, 0.12, count), random.uniform(-np.pi, np.pi, count))
        # Half of the dashes fall between a walk and full speed, so that the one leads him to the other.
        dash_push, walk_push = random.uniform(0.8, 0.96, count), random.uniform(0.02, 1.1, count) ** 0.6
        push: Floats = np.where(dashing, dash_push, np.minimum(walk_push, 1)) * ~only_turning
        stick = push[:, None] * np.column_stack([np.cos(bearing), np.sin(bearing)])
        turn = np.clip(random.uniform(-1.3, 1.3, count), -1, 1) * (kind > 0.75)
        self._arena.command(ids, Command(stick=stick, turn=turn))
        self.ticks_left[ids] = random.integers(*_WALK_TICKS, count)
