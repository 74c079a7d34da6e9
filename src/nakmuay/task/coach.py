"""Works the buttons and the stick in training, and calls most for what he does worst."""

import numpy as np

from nakmuay.arena.arena import Arena
from nakmuay.arena.targets import within_leeway, within_reach
from nakmuay.arrays import Floats, Ints, Mask
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.control.command import Command
from nakmuay.control.library import NO_FOOT
from nakmuay.control.modes import STANCE_MODE, WALK_MODE
from nakmuay.control.state import RISING_CLIP
from nakmuay.control.strike import StrikeResult
from nakmuay.errors import InputError, require_choice
from nakmuay.geometry import length, yawed
from nakmuay.policy.policy import FIRST_BUTTON
from nakmuay.task.config import TaskConfig

_REST_TICKS = (1, 22)
_QUIET_TICKS = (60, 160)
_HELD_SHARE, _HELD_TICKS = 0.4, (20, 80)
_AT_ONCE_SHARE = 0.65
"""Of combinations. In the rest, the next press comes at any moment of the technique."""
_LEAD_IN_SHARE, _BAG_KEPT_SHARE = 0.25, 0.7
_BLOCKED_EARLY_M, _ROOM_FOR_THE_BAG_M = (0.03, 0.22), 0.6
_DRILL_GOES_ON_SHARE = 0.85
_BAG_PLACES_M = ((0.74, -0.18), (1.05, 0.2))
"""Two corners of where a bag may be hung, ahead and left of him."""
_ROAMING_TURN_SHARE, _STICK_HELD_SHARE = 0.6, 0.4
"""Of roaming walks, and of presses if every walk roams."""
_LYING_SHARE, _RISING_STARTS = 0.5, 50
_MOVED_TARGET_SHARE, _MOVED_TARGET_M = 0.5, 0.075
_MEMORY = 0.98
_BAR_STEP, _BAR_CLEARED_SHARE, _BAR_RADII = 0.05, 0.6, 3


class Coach:
    def __init__(self, config: TaskConfig, arena: Arena, random: np.random.Generator) -> None:
        controller = arena.controller
        self._config, self._arena, self._controller, self._random = config, arena, controller, random
        self.ticks_left = np.zeros(controller.worlds.count, int)
        """Of the current walk or rest."""
        self.follow_ticks = np.zeros(controller.worlds.count, int)
        """Until he lets go of a defence, and may be given the next press of a combination. Zero is never."""
        self.rising_falls = np.zeros(_RISING_STARTS)
        """How often he has lately failed soon after each part of getting up."""
        clips = len(controller.library.infos)
        self.hit_rate, self.fall_rate = np.zeros(clips), np.zeros(clips)
        """Running averages by clip. Hits count strikes in the air."""
        buttons = [info.name for info in controller.library.infos[FIRST_BUTTON:]]
        practised = [require_choice("button to practise", name, buttons) for name in config.practised]
        lead_ins = [require_choice("button to lead in with", name, buttons) for name in config.lead_ins]
        drill = [
            FIRST_BUTTON + buttons.index(require_choice("button to drill", n, buttons)) for n in config.drill
        ]
        self._drilled_after = np.zeros(len(controller.library.seconds), int)
        """By clip: the press that the drill has next, or 0."""
        if drill:
            self._drilled_after[:FIRST_BUTTON], self._drilled_after[drill[:-1]] = drill[0], drill[1:]
        self._leads_in = np.array([False] * FIRST_BUTTON + [name in lead_ins for name in buttons])
        self._practised = [name in (practised or buttons) and name not in lead_ins for name in buttons]
        if (config.aimed_share or config.blocked_share or config.hung_share) and not controller.settings.flow:
            raise InputError("task.aimed_share, task.blocked_share and task.hung_share need task.flow.")
        heavy = [require_choice("heavy strike", name, buttons) for name in config.heavy]
        self._is_heavy = np.zeros(len(controller.library.seconds), bool)
        self._is_heavy[FIRST_BUTTON:clips] = [name in heavy for name in buttons]
        if config.rise_share and not controller.policy.rising:
            raise InputError("task.rise_share is above 0, but this policy has no clip of getting up.")
        self._favoured = config.favoured and require_choice("button to favour", config.favoured, buttons)
        self._is_favoured = np.array([name == self._favoured for name in buttons], bool)
        self.speed_bar = np.array([config.first_speed_bar, 0.0])
        """The share of their speeds that strikes are paid in full for, and how often he has lately met it."""

    def begin_episodes(self, ids: Ints) -> None:
        """Start some freshly reset worlds midway, so that late parts are met before early ones are learnt."""
        random = self._random
        self.ticks_left[ids] = random.integers(*_REST_TICKS, len(ids))
        self.follow_ticks[ids] = 0
        if self._config.rise_share:
            floored = random.random(len(ids)) < self._config.rise_share
            self._begin_on_the_floor(ids[floored])
            ids = ids[~floored]
        striking, walking, _ = self._choose(ids[random.random(len(ids)) < self._config.midway_share])
        if striking.size or walking.size:
            self._press(striking, may_step=False)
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
        if self._config.roaming_share:
            steered = random.random(len(striking)) < _STICK_HELD_SHARE * self._config.roaming_share
            self._push_stick(striking[steered & ~self._bag_hangs()[striking]])
        self.ticks_left[quiet] = random.integers(*_QUIET_TICKS, len(quiet))

        if (started := np.flatnonzero(state.in_technique & (state.progress == 0))).size:
            self._move_targets(started)
            self._block(started)
            self._plan_what_follows(started)
        if self.follow_ticks.any():
            self._follow_up(np.flatnonzero(self.follow_ticks == 1))
            self.follow_ticks[:] = np.maximum(self.follow_ticks - 1, 0)
        # A prop left hanging would be in the way of a walk.
        self._remove_bags(walking)
        if (in_the_way := np.flatnonzero(state.on_prop & (state.mode == WALK_MODE))).size:
            self._arena.command(in_the_way, Command(on_prop=False))

    def record(self, clip_before: Ints, progress_before: Floats, fell: Mask) -> None:
        """Note the strikes, the techniques and the attempts to get up that the last tick ended."""
        controller = self._controller
        state, score = controller.state, controller.scorer.state
        if self._config.rise_share:
            self.rising_falls *= 0.999
            for failed in (_RISING_STARTS * progress_before[fell & (clip_before == RISING_CLIP)]).astype(int):
                self.rising_falls[max(failed - 11, 0) : max(failed - 2, 1)] += 1
        if not score.clip.any():
            return
        for world in np.flatnonzero(controller.scorer.just_ended & ~score.on_prop & ~self._bag_hangs()):
            result, clip = controller.scorer.result(int(world)), score.clip[world]
            self.hit_rate[clip] += (1 - _MEMORY) * (bool(result and result.hit) - self.hit_rate[clip])
            if result and self.speed_bar[0] < 1:
                self.raise_bar(result, clip)
        ended = (clip_before >= FIRST_BUTTON) & (~state.in_technique | (state.progress == 0))
        for world in np.flatnonzero((ended | fell) & (score.clip >= FIRST_BUTTON)):
            clip = clip_before[world] if ended[world] else score.clip[world]
            self.fall_rate[clip] += (1 - _MEMORY) * (fell[world] - self.fall_rate[clip])

    def asks_for_power(self) -> Mask:
        return self._is_heavy[self._controller.state.clip]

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

    def _press(self, ids: Ints, may_step: bool = True) -> None:
        if not ids.size:
            return
        library, random = self._controller.library, self._random
        need = (0.3 + (1 - self.hit_rate) * library.strikes[: len(library.infos)] + 3 * self.fall_rate)[
            FIRST_BUTTON:
        ]
        need *= self._practised
        legs = library.lifted_foot[FIRST_BUTTON : len(library.infos)] != NO_FOOT
        if (share := self._config.leg_share) and need[legs].any() and need[~legs].any():
            need *= np.where(legs, share / need[legs].sum(), (1 - share) / need[~legs].sum())
        if self._favoured:
            need[self._is_favoured] = need[~self._is_favoured].sum() / 2 or 1
        if (leading := self._leads_in[FIRST_BUTTON:]).any():
            need[leading] = need.sum() * _LEAD_IN_SHARE / (1 - _LEAD_IN_SHARE) / leading.sum()
        clip = FIRST_BUTTON + random.choice(len(need), len(ids), p=need / need.sum())
        if self._config.drill:
            state = self._controller.state
            drilled = self._drilled_after[state.clip[ids]]
            share = np.where(state.in_technique[ids], _DRILL_GOES_ON_SHARE, self._config.drill_share)
            clip = np.where((random.random(len(ids)) < share) & (drilled > 0), drilled, clip)
        low, _, high = library.heights[clip].T
        # The ends of the range are the hardest, and get more than their share.
        height = low + (high - low) * np.clip(random.uniform(-0.2, 1.2, len(ids)), 0, 1)
        on_prop, hangs = random.random(len(ids)) < self._config.prop_share, self._bag_hangs()[ids]
        command = Command(clip, height, on_prop)
        if self._controller.settings.flow:
            # A bag is hung only while his limbs are home, and then mostly stays for the next strike.
            busy = self._controller.state.in_technique[ids]
            on_prop = np.where(hangs, busy | (random.random(len(ids)) < _BAG_KEPT_SHARE), on_prop & ~busy)
            self._remove_bags(ids[~on_prop])
            if self._config.hung_share and may_step:
                self._hang_at_random(ids[on_prop & ~hangs])
            at = self._points(ids, clip, height, may_step)
            at[on_prop | (random.random(len(ids)) >= self._config.aimed_share)] = np.nan
            held = np.isfinite(library.hold[clip]) & (random.random(len(ids)) < _HELD_SHARE * may_step)
            command = Command(clip, height, on_prop, at, held)
        self._arena.command(ids, command)

    def _hang_at_random(self, ids: Ints) -> None:
        ids = ids[self._random.random(len(ids)) < self._config.hung_share]
        if ids.size and self._arena.hanging:
            ahead = self._random.uniform(*_BAG_PLACES_M, (len(ids), 2))
            place = self._controller.standing_place(ids) + yawed(ahead, self._controller.state.heading[ids])
            self._arena.hanging.hang_bag(ids, place)

    def _points(self, ids: Ints, clip: Ints, height: Floats, may_step: bool) -> Floats:
        at = np.column_stack([within_leeway(self._controller, ids, clip, self._random), height])
        if (wide := self._random.random(len(ids)) < self._config.stepping_in_share * may_step).any():
            at[wide] = within_reach(self._controller, ids[wide], clip[wide], self._random)
        return at

    def _plan_what_follows(self, ids: Ints) -> None:
        state, random = self._controller.state, self._random
        any_tick = random.random(len(ids)) * self._controller.library.seconds[state.clip[ids]] / TICK_SECONDS
        at_once = (random.random(len(ids)) < _AT_ONCE_SHARE) | self._leads_in[state.clip[ids]]
        held_ticks = random.integers(*_HELD_TICKS, len(ids))
        self.follow_ticks[ids] = np.where(state.held[ids], held_ticks, 1 + any_tick * ~at_once)

    def _follow_up(self, ids: Ints) -> None:
        if ids.size:
            state = self._controller.state
            self._arena.command(ids, Command(hold=False))
            combining = self._random.random(len(ids)) < self._config.combination_share
            self._press(ids[(combining | self._leads_in[state.clip[ids]]) & (state.queued_clip[ids] == 0)])

    def _block(self, ids: Ints) -> None:
        """Hang the bag in the way of some strikes that have just begun, without telling him."""
        if not (self._config.blocked_share and (hanging := self._arena.hanging)):
            return
        state, senses, random = self._controller.state, self._controller.senses, self._random
        in_the_air = self._controller.library.strikes[state.clip] & ~state.on_prop & ~hanging.bag_stays
        ids = ids[in_the_air[ids] & (random.random(len(ids)) < self._config.blocked_share)]
        place = hanging.place_behind_target(ids, -random.uniform(*_BLOCKED_EARLY_M, len(ids)))
        limbs = yawed(senses.points[ids], senses.facing[ids])[..., :2] + senses.com_world[ids, None, :2]
        clear = length(place - senses.com_world[ids, :2]) > _ROOM_FOR_THE_BAG_M
        clear &= length(place[:, None] - limbs).min(axis=1, initial=np.inf) > _ROOM_FOR_THE_BAG_M / 2
        if clear.any():
            hanging.hang_bag(ids[clear], place[clear])

    def _bag_hangs(self) -> Mask:
        return self._arena.hanging.bag_stays if self._arena.hanging else np.zeros(len(self.ticks_left), bool)

    def _remove_bags(self, ids: Ints) -> None:
        if self._arena.hanging and (ids := ids[self._bag_hangs()[ids]]).size:
            self._arena.hanging.remove_bag(ids)

    def _begin_on_the_floor(self, ids: Ints) -> None:
        """Some lie, or await a knockdown. The rest start part of the way up, half of them where he fails."""
        if not ids.size:
            return
        random = self._random
        lying = random.random(len(ids)) < _LYING_SHARE
        need = self.rising_falls + self.rising_falls.mean() + 1e-6
        part = random.choice(_RISING_STARTS, (~lying).sum(), p=need / need.sum())
        progress = np.minimum((part + random.random(len(part))) / _RISING_STARTS, 0.85)
        rising, ids = ids[~lying], ids[lying]
        if self._config.knockdown_share:
            felled = random.random(len(ids)) < self._config.knockdown_share
            self._arena.command(ids[felled], Command(get_up=True))
            ids = ids[~felled]
        self._arena.start_on_the_floor(rising, progress, ids, random.uniform(-np.pi, np.pi, len(ids)))

    def _move_targets(self, ids: Ints) -> None:
        """Move some targets sideways as their techniques begin, before any limb has moved."""
        ids = ids[self._random.random(len(ids)) < _MOVED_TARGET_SHARE]
        if ids.size and not self._config.aimed_share:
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
        swerving = (kind < 0.12) & bool(self._controller.settings.flow)
        turn = np.clip(random.uniform(-1.3, 1.3, count), -1, 1) * ((kind > 0.75) | swerving)
        if self._config.roaming_share:
            roaming = random.random(count) < self._config.roaming_share
            anywhere = yawed(
                np.outer(np.sqrt(random.random(count)), [1, 0]), random.uniform(-np.pi, np.pi, count)
            )
            stick[roaming] = (anywhere * ~only_turning[:, None])[roaming]
            turn[roaming] = (random.uniform(-1, 1, count) * (kind > 1 - _ROAMING_TURN_SHARE))[roaming]
        self._arena.command(ids, Command(stick=stick, turn=turn))
        self.ticks_left[ids] = random.uniform(*self._config.walk_seconds, count) / TICK_SECONDS
