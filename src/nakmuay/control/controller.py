"""One tick: command -> reference -> observation -> (the network) -> drive -> physics."""

import numpy as np

from nakmuay.arrays import Floats, Ints, Mask
from nakmuay.body import props
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.body.skeleton import HINGE_ANGLES, HINGE_SPEEDS
from nakmuay.control import footwork
from nakmuay.control.drive import make_drive
from nakmuay.control.library import Library, points_of
from nakmuay.control.observation import WEIGHT_N, observe, standard_blocks
from nakmuay.control.reference import advance_reference, clip_rows, ease_into_clip
from nakmuay.control.senses import Sensing
from nakmuay.control.state import (
    FOOTWORK_CLIP,
    STANCE_CLIP,
    STANCE_MODE,
    SURVIVE_MODE,
    TECHNIQUE_MODE,
    WALK_MODE,
    ControlState,
)
from nakmuay.control.strike import StrikeScorer
from nakmuay.errors import InputError
from nakmuay.geometry import length, yawed
from nakmuay.motion.clip import COLUMNS, PELVIS
from nakmuay.physics.worlds import Watcher, Worlds
from nakmuay.policy.policy import Policy

_ALMOST_ONE = 1 - 1e-9


class Controller:
    """Drives every world of `worlds` with one policy's clips and settings. It has no randomness."""

    def __init__(self, policy: Policy, worlds: Worlds) -> None:
        _check_blocks(policy)
        self.worlds, self.settings, self.blocks = worlds, policy.settings, policy.blocks
        self.library = Library(policy.clips)
        self.state = ControlState.zeros(worlds.count, policy.actions)
        self.drive = make_drive(policy, worlds, self.state)
        self.scorer = StrikeScorer(worlds, self.library, self.settings)
        self.rhythm_rate = 1.0
        """Zero holds the guard still, which is how training begins."""
        self._sensing = Sensing(worlds, self.settings)
        self.reset(worlds.everyone, np.zeros(worlds.count))

    def reset(self, ids: Ints, phase: Floats, angle_noise: Floats | float = 0.0) -> None:
        """Stand worlds at the origin, facing +x, at `phase` (0 to 1) of the rhythm."""
        self.worlds.reset(ids)
        self.state.clear(ids)
        self.scorer.clear(ids)
        self.state.progress[ids] = phase
        self.pose_as_reference(ids, angle_noise)

    def pose_as_reference(self, ids: Ints, angle_noise: Floats | float = 0.0) -> None:
        """Begin an episode in the pose and motion of the current clip. Only resets may call this."""
        state, worlds = self.state, self.worlds
        rows = clip_rows(state, self.library, self.settings, ids)
        progress, nudge = state.progress[ids], 1e-3
        state.progress[ids] += nudge
        rate = (clip_rows(state, self.library, self.settings, ids) - rows) / nudge
        rate *= self._progress_rate()[ids, None]
        state.progress[ids] = progress

        state.reference[ids], state.reference_speeds[ids] = rows, rate[:, COLUMNS["angles"]]
        state.blend_offset[ids] = 0
        worlds.qpos[ids, :3] = points_of(rows)[:, PELVIS] + rows[:, COLUMNS["com"]] * [1, 1, 0]
        quat = rows[:, COLUMNS["pelvis_quat"]]
        worlds.qpos[ids, 3:7] = quat / length(quat)[:, None]
        worlds.qpos[ids, HINGE_ANGLES] = rows[:, COLUMNS["angles"]] + angle_noise
        worlds.qvel[ids, :3] = points_of(rate)[:, PELVIS] + rows[:, COLUMNS["com_velocity"]] * [1, 1, 0]
        worlds.qvel[ids, 3:6] = rows[:, COLUMNS["pelvis_spin"]]
        worlds.qvel[ids, HINGE_SPEEDS] = state.reference_speeds[ids]
        grounded = rows[:, COLUMNS["grounded"]]
        worlds.foot_load_n[ids] = WEIGHT_N * grounded / np.maximum(grounded.sum(axis=1, keepdims=True), 1)
        worlds.forward(ids)
        # Muscles are tensed for the lengths that the pose gives them, which in turn changes the forces.
        self.drive.begin(ids)
        worlds.forward(ids)
        self.sense()

    def sense(self) -> None:
        """Read the worlds again, after something other than a tick has changed them."""
        self.senses = self._sensing(self.state)

    def press(self, ids: Ints, clip: Ints | int, height: Floats | float, on_prop: Mask | bool) -> None:
        """Start a technique now where he is in the stance; elsewhere queue it, in place of any waiting."""
        state = self.state
        state.queued_clip[ids], state.queued_height[ids], state.queued_on_prop[ids] = clip, height, on_prop
        state.queued_clip[state.down] = 0
        self._start_techniques(ids[state.mode[ids] == STANCE_MODE])

    def observation_blocks(self) -> dict[str, Floats]:
        return observe(self.state, self.senses, self.worlds, self.library, self.settings)

    def observation(self) -> Floats:
        blocks = self.observation_blocks()
        return np.concatenate([blocks[block.name] for block in self.blocks], axis=1, dtype=np.float32)

    def tick(self, action: Floats, watcher: Watcher | None = None) -> None:
        """Apply `action` (n, actions), step the physics, and work out the next reference."""
        state, settings = self.state, self.settings
        asked = self.drive.action_scale.take(state.surviving, axis=0)
        asked *= np.clip(action, -settings.action_limit, settings.action_limit)
        asked[state.down] = 0
        asked -= state.correction
        asked *= settings.action_filter
        state.correction[:] += asked
        self.worlds.step(self.drive.control(), self._watching(watcher))

        asked_velocity = footwork.asked_velocity(state, self.library, settings)
        footwork.plan_velocity(state, asked_velocity, self.senses.heading_error, settings)
        half_before = state.progress >= 0.5
        state.progress[:] += self._progress_rate() * TICK_SECONDS
        ended = state.progress >= _ALMOST_ONE
        looped = ended & ~state.in_technique
        state.progress[looped] = np.maximum(state.progress[looped] - 1, 0)
        advance_reference(state, self.library, settings)
        self.sense()
        self.scorer.after_tick(state)
        self._choose_clips(ended, (state.progress >= 0.5) != half_before, asked_velocity)

    def _watching(self, watcher: Watcher | None) -> Watcher | None:
        if not (self.scorer.feels_touch and (self.state.on_prop & self.state.in_technique).any()):
            return watcher

        def watch_touch_too() -> None:
            self.scorer.after_substep(self.state)
            if watcher:
                watcher()

        return watch_touch_too

    def _progress_rate(self) -> Floats:
        state = self.state
        rate = 1 / self.library.seconds[state.clip]
        if (stepping := state.stepping.nonzero()[0]).size:
            rate[stepping] = 1 / footwork.cycle_seconds(state.velocity[stepping], self.library)
        return np.where(state.clip == STANCE_CLIP, rate * self.rhythm_rate * ~state.surviving, rate)

    def _update_survival(self) -> tuple[Mask, Mask]:
        """Return where survive mode has just come on, and where it has just gone off."""
        state, senses, settings = self.state, self.senses, self.settings
        was_surviving, standing = state.surviving, state.clip == STANCE_CLIP
        state.down[:] |= self.worlds.qpos[:, 2] < settings.fallen_height_m
        state.queued_clip[state.down] = 0
        toppling = senses.imbalance > np.where(standing, settings.stance_margin_m, settings.moving_margin_m)
        restless = was_surviving & standing & (length(senses.com_velocity) > settings.calm_speed)
        alarmed = toppling | restless | state.down
        state.survive_ticks[:] = np.where(
            alarmed, settings.calm_ticks, np.maximum(state.survive_ticks - 1, 0)
        )
        return state.surviving & ~was_surviving, was_surviving & ~state.surviving

    def _choose_clips(self, ended: Mask, on_beat: Mask, asked_velocity: Floats) -> None:
        state, senses, settings = self.state, self.senses, self.settings
        alarmed, calmed = self._update_survival()
        settled = (senses.spacing_error < settings.settled_spacing_m) & (
            np.abs(senses.heading_error) < settings.settled_heading_rad
        )
        on_beat = on_beat & state.stepping
        idle = (length(state.velocity[:, :2]) < 1e-9) & (asked_velocity[:, 2] == 0)
        state.beats[:] += on_beat
        state.idle_beats[:] = (state.idle_beats + on_beat) * idle
        stopped = on_beat & idle & (settled | (state.idle_beats >= settings.settling_beats))
        finished = state.in_technique & (ended | state.down)
        state.pause_ticks[:] = np.where(stopped, settings.pause_ticks, np.maximum(state.pause_ticks - 1, 0))
        self._switch(np.flatnonzero(finished | stopped | (alarmed & ~state.in_technique)), STANCE_CLIP, 0.0)

        free = (state.clip == STANCE_CLIP) & ~state.surviving
        unsettled = free & ~settled & ~stopped & (ended | calmed) & (self.rhythm_rate > 0)
        self._start_techniques(np.flatnonzero(free & ~unsettled & (state.queued_clip > 0)))
        asked_to_move = asked_velocity.any(axis=1)
        walking = free & ~state.in_technique & asked_to_move & (state.pause_ticks == 0)
        if (ids := np.flatnonzero(walking | unsettled)).size:
            self._start_steps(ids, asked_velocity[ids])
            state.stepping_mode[ids] = np.where(
                calmed, SURVIVE_MODE, np.where(finished, TECHNIQUE_MODE, WALK_MODE)
            )[ids]
        state.stepping_mode[asked_to_move] = WALK_MODE

    def _start_steps(self, ids: Ints, asked_velocity: Floats) -> None:
        """The foot on the side he is going to moves first or, going nowhere, the less loaded one."""
        lead_side = asked_velocity[:, :2] @ self.library.spacing
        load = self.worlds.foot_load_n[ids]
        lead_first = np.where(lead_side != 0, lead_side > 0, load[:, 0] <= load[:, 1])
        self._switch(ids, FOOTWORK_CLIP, np.where(lead_first, 0.0, 0.5))

    def _start_techniques(self, ids: Ints) -> None:
        if not ids.size:
            return
        state, library, heading = self.state, self.library, self.state.heading[ids]
        clip = state.queued_clip[ids]
        between_soles = yawed(np.tile(library.between_soles, (len(ids), 1)), heading)
        state.anchor[ids] = self.senses.soles_world[ids, :, :2].mean(axis=1) - between_soles
        state.target[ids, :2] = state.anchor[ids] + yawed(library.target[clip], heading)
        state.target[ids, 2] = state.queued_height[ids]
        state.on_prop[ids] = state.queued_on_prop[ids] & library.strikes[clip]
        state.queued_clip[ids] = 0
        self._switch(ids, clip, 0.0)
        self.scorer.begin(state, ids)
        self.hang_props(ids)

    def hang_props(self, ids: Ints) -> None:
        """Hang the technique's prop at its target where it asks for one, and put the others away."""
        if not self.worlds.model.nmocap:
            return
        state = self.state
        for world in ids:
            strike = self.library.infos[state.clip[world]].strike
            for prop in props.HANGING_PROPS:
                centre = None
                if strike and state.on_prop[world] and strike.prop == prop.name:
                    approach = yawed(np.array(strike.approach), state.heading[world])
                    centre = props.hanging_centre(prop, state.target[world], approach)
                self.worlds.hang(world, prop, centre)
        self.worlds.forward(ids)

    def _switch(self, ids: Ints, clip: Ints | int, progress: Floats | float) -> None:
        if ids.size:
            state = self.state
            state.clip[ids], state.progress[ids] = clip, progress
            state.velocity[ids], state.beats[ids], state.idle_beats[ids] = 0, 0, 0
            ease_into_clip(state, self.library, self.settings, ids)


def _check_blocks(policy: Policy) -> None:
    known = standard_blocks(len(policy.buttons), len(policy.drive.resting))
    for block in policy.blocks:
        if block not in known:
            raise InputError(
                f"The policy observes {block.name!r} ({block.size} numbers), which this nakmuay does not "
                "provide. Upgrade nakmuay if the policy came from a later release."
            )
