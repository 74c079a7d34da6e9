"""One fighter's part of a tick: command -> reference -> observation -> (the network) -> drive."""

import numpy as np

from nakmuay.arrays import Floats, Ints, Mask
from nakmuay.body.ropes import has_ropes
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.control import flow, footwork
from nakmuay.control.command import NO_BUTTON, Command
from nakmuay.control.drive import make_drive
from nakmuay.control.library import Library
from nakmuay.control.modes import MODES, STANCE_MODE, TECHNIQUE_MODE, TRANSITIONS, WALK_MODE
from nakmuay.control.observation import observe, standard_blocks
from nakmuay.control.reference import advance_reference, ease_into_clip
from nakmuay.control.senses import Sensing
from nakmuay.control.state import FOOTWORK_CLIP, RISING_CLIP, STANCE_CLIP, ControlState
from nakmuay.control.strike import StrikeScorer
from nakmuay.errors import InputError
from nakmuay.geometry import length, up_in_frame, wrap, yawed
from nakmuay.motion.clip import COLUMNS, HEAD, PELVIS, RISING, ROLLING_SECONDS
from nakmuay.physics.view import View
from nakmuay.physics.worlds import Control
from nakmuay.policy.policy import Policy

STALLED_SPIN_RAD = 0.7
_ALMOST_ONE = 1 - 1e-9
_RISEN_PELVIS_M, _RETRY_TICKS = 0.7, 15
# While he rolls over he may lie any way up. After that, this much tilt ends the attempt, as does a head
# or a pelvis this far too low.
_STRAYED_TILT_RAD, _STRAYED_SINK_M = 0.85, (0.42, 0.3)


class Controller:
    """Drives one fighter in every world. It has no randomness, and the arena steps the physics for it."""

    def __init__(self, policy: Policy, view: View) -> None:
        _check_blocks(policy)
        self.policy, self.settings = policy, policy.settings
        self.view, self.worlds = view, view.worlds
        self.library = Library(policy)
        self.state = ControlState.zeros(view.count, policy.actions)
        self.drive = make_drive(policy, view, self.state)
        self.scorer = StrikeScorer(view, self.library, self.settings)
        self.rhythm_rate = 1.0
        """Zero holds the guard still, which is how training begins."""
        self._roped = has_ropes(view.worlds.model)
        self._sensing = Sensing(view, self.settings)
        self.sense()

    def sense(self) -> None:
        """Read the body again, after something other than a tick has changed it."""
        self.senses = self._sensing(self.state)

    def follow_move(self) -> None:
        """The same after a program has moved him. If it turned him, he means to keep the new facing."""
        before = self.senses.facing
        self.sense()
        self.state.heading[:] += wrap(self.senses.facing - before)
        self.sense()

    def command(self, ids: Ints, command: Command) -> None:
        """Give some rows a command. Call `start_presses` next, so that a press does not lose a tick."""
        state = self.state
        if command.stick is not None:
            state.stick[ids] = command.stick
        if command.turn is not None:
            state.turn[ids] = command.turn
        if command.get_up is not None:
            state.gets_up[ids] = command.get_up
        if command.button is not None:
            state.queued_clip[ids], state.queued_height[ids] = command.button, command.height
            state.queued_on_prop[ids] = False if command.on_prop is None else command.on_prop
            state.queued_aimed[ids], state.queued_held[ids], state.closing_ticks[ids] = False, False, 0
            state.queued_clip[state.down] = NO_BUTTON
        elif command.on_prop is not None:
            (state.on_prop if command.at is None else state.queued_on_prop)[ids] = command.on_prop
        if command.hold is not None:
            state.queued_held[ids] = command.hold
            state.held[ids] &= command.hold
        if command.at is not None:
            at = np.broadcast_to(command.at, (len(ids), 3))
            aimed = state.queued_aimed[ids] = (
                ~np.isnan(at[:, 0]) & self.library.strikes[state.queued_clip[ids]]
            )
            state.queued_place[ids[aimed]], state.queued_height[ids[aimed]] = at[aimed, :2], at[aimed, 2]
        if command.target is not None:
            state.target[ids] = command.target

    def start_presses(self, ids: Ints) -> Ints:
        """Start the presses of those who are in the stance and in range, and return who they are."""
        state = self.state
        ids = ids[(state.mode[ids] == STANCE_MODE) & (state.queued_clip[ids] != NO_BUTTON)]
        if state.queued_aimed[ids].any():
            ids = ids[~flow.steer(state, self.senses, self.library, self.settings)[ids]]
        self._start_techniques(ids)
        return ids

    def observation_blocks(self) -> dict[str, Floats]:
        return observe(self.state, self.senses, self.view, self.library)

    def observation(self) -> Floats:
        blocks = self.observation_blocks()
        return np.concatenate([blocks[block.name] for block in self.policy.blocks], axis=1, dtype=np.float32)

    def before_physics(self, action: Floats) -> Control:
        """Filter `action` (n, actions), and return the actuators' controls for the tick."""
        state, settings = self.state, self.settings
        asked = self.drive.action_scale.take(state.surviving, axis=0)
        asked *= np.clip(action, -settings.action_limit, settings.action_limit)
        asked[state.down & ~state.rising] = 0
        asked -= state.correction
        asked *= settings.action_filter
        state.correction[:] += asked
        return self.drive.control()

    def after_physics(self) -> Ints:
        """Move the reference on, sense the body and choose the next clip. Returns who began a technique."""
        state, settings = self.state, self.settings
        closing = flow.steer(state, self.senses, self.library, settings)
        if self._roped:
            footwork.keep_off_the_ropes(state, self.senses.com_world[:, :2], settings)
        asked_velocity = footwork.asked_velocity(state, self.library, settings)
        footwork.plan_velocity(state, asked_velocity, self.senses.heading_error, settings)
        half_before = state.progress >= 0.5
        state.progress[:] += self.progress_rate() * TICK_SECONDS
        ended = state.progress >= _ALMOST_ONE
        looped = ended & ~state.in_technique & ~state.rising
        state.progress[looped] = np.maximum(state.progress[looped] - 1, 0)
        if settings.flow:
            flow.follow_with_anchor(state, self.senses, self.library)
        advance_reference(state, self.library, settings)
        self.sense()
        if (rising := state.rising).any():
            # Which way he faces means little on the floor, so he keeps whichever he gets up with.
            state.heading[rising], self.senses.heading_error[rising] = self.senses.facing[rising], 0
        self.scorer.after_tick(state)
        facts = self._facts(ended, (state.progress >= 0.5) != half_before, asked_velocity)
        facts |= self._flow_facts(closing)
        facts["steered"] &= ~closing
        return self._follow_transitions(facts, asked_velocity)

    def progress_rate(self) -> Floats:
        """The share of its clip that each row covers in a second."""
        state = self.state
        rate = 1 / self.library.seconds[state.clip]
        if (stepping := state.stepping.nonzero()[0]).size:
            rate[stepping] = 1 / footwork.cycle_seconds(state.velocity[stepping], self.library)
        if self.settings.flow:
            rate *= flow.pace(state, self.settings.flow)
        if state.held.any():
            rate[
                state.held
                & (state.progress >= self.library.hold[state.clip] / self.library.seconds[state.clip] - 1e-6)
            ] = 0
        return np.where(state.clip == STANCE_CLIP, rate * self.rhythm_rate * ~state.surviving, rate)

    def standing_place(self, ids: Ints) -> Floats:
        """Where on the floor (n, 2) a technique that began now would have its origin."""
        return flow.standing_place(self.state, self.senses, self.library, self.settings)[ids]

    def spinning(self) -> Mask:
        """Where he has struck, and is to go on right round."""
        return self.library.spins[self.state.clip] & ~self.scorer.state.outward

    def _update_survival(self) -> None:
        state, senses, settings = self.state, self.senses, self.settings
        standing = state.clip == STANCE_CLIP
        height, rising = self.view.qpos[:, 2], state.rising
        state.down[:] = (state.down | (height < settings.fallen_height_m)) & ~(
            rising & (height > _RISEN_PELVIS_M)
        )
        # The count stays near its end while he rises, so that after a failed roll he soon tries again.
        most = settings.flow.lying_ticks - _RETRY_TICKS if settings.flow else 0
        state.down_ticks[:] = state.down * np.where(rising, most, state.down_ticks + 1)
        state.queued_clip[state.down] = NO_BUTTON
        toppling = senses.imbalance > np.where(standing, settings.stance_margin_m, settings.moving_margin_m)
        # A bag or a body stops a spin. He then puts his foot down, and steps round to face it again.
        toppling |= self.spinning() & (np.abs(senses.heading_error) > STALLED_SPIN_RAD)
        restless = state.surviving & standing & (length(senses.com_velocity) > settings.calm_speed)
        state.survive_ticks[:] = np.where(
            toppling | restless | state.down, settings.calm_ticks, np.maximum(state.survive_ticks - 1, 0)
        )
        state.survive_ticks[rising] = 0

    def _facts(self, ended: Mask, on_beat: Mask, asked_velocity: Floats) -> dict[str, Mask]:
        """Count the tick, and say where those of `modes.FACTS` hold that are about his balance and steps."""
        state, senses, settings = self.state, self.senses, self.settings
        was_surviving = state.surviving
        self._update_survival()
        settled = (senses.spacing_error < settings.settled_spacing_m) & (
            np.abs(senses.heading_error) < settings.settled_heading_rad
        )
        on_beat = on_beat & state.stepping
        idle = (length(state.velocity[:, :2]) < 1e-9) & (asked_velocity[:, 2] == 0)
        state.beats[:] += on_beat
        state.idle_beats[:] = (state.idle_beats + on_beat) * idle
        stopped = on_beat & idle & (settled | (state.idle_beats >= settings.settling_beats))
        state.pause_ticks[:] = np.where(stopped, settings.pause_ticks, np.maximum(state.pause_ticks - 1, 0))
        calmed = was_surviving & ~state.surviving
        return {
            "ended": ended,
            "down": state.down,
            "surviving": state.surviving,
            "alarmed": state.surviving & ~was_surviving,
            "staggered": state.surviving & (settings.flow is not None),
            "calmed": calmed,
            "finished": state.in_technique & ended,
            "stopped": stopped,
            "pausing": state.pause_ticks > 0,
            "steered": np.asarray(asked_velocity.any(axis=1)),
            "unsettled": ~settled & ~stopped & (ended | calmed) & (self.rhythm_rate > 0),
        }

    def _flow_facts(self, closing: Mask) -> dict[str, Mask]:
        """The same for the rest, which are about the waiting press and getting up."""
        state, senses, library, settings = self.state, self.senses, self.library, self.settings.flow
        waiting = state.queued_clip != NO_BUTTON
        state.closing_ticks[:] += closing & state.stepping
        state.held_ticks[:] = (state.held_ticks + 1) * state.held
        state.held[waiting | flow.held_long_enough(state, library)] = False
        facts = dict.fromkeys(("ready", "footed", "rested", "strayed"), np.zeros(len(waiting), bool))
        if settings and waiting.any():
            # A strike's result stands for a tick before the next one clears it.
            landed = ~self.scorer.state.outward & ~self.scorer.just_ended
            facts["ready"] = flow.ready(state, senses, library, settings) & landed
            facts["footed"] = flow.footed(state, senses, library, settings)
        if settings and self.policy.rising:
            rolled = state.progress * library.seconds[state.clip] > 1.5 * ROLLING_SECONDS
            facts["rested"] = state.gets_up & (state.down_ticks >= settings.lying_ticks)
            sunk = (senses.point_errors[:, [HEAD, PELVIS], 2] < np.negative(_STRAYED_SINK_M)).any(axis=1)
            facts["strayed"] = state.rising & rolled & (sunk | (length(senses.tilt) > _STRAYED_TILT_RAD))
        return facts | {"pressed": waiting & ~closing, "closing": waiting & closing}

    def _follow_transitions(self, facts: dict[str, Mask], asked_velocity: Floats) -> Ints:
        state, started = self.state, self.view.everyone[:0]
        for transition in TRANSITIONS:
            ids = facts[transition.when[0]].nonzero()[0]
            if not ids.size:
                continue
            due = [facts[fact][ids] for fact in transition.when[1:]]
            due += [~facts[fact][ids] for fact in transition.unless]
            ids = ids[np.all([self.library.kinds[state.clip[ids]] == transition.source, *due], axis=0)]
            if not ids.size:
                continue
            if transition.to == "technique":
                self._start_techniques(ids)
                started = np.union1d(started, ids)
            elif transition.to == RISING:
                self._start_rising(ids)
            elif transition.to == "footwork":
                self._start_steps(ids, asked_velocity[ids])
                state.stepping_mode[ids] = MODES.index(transition.mode)
            else:
                self._switch(ids, STANCE_CLIP, 0.0)
        state.stepping_mode[facts["steered"]] = WALK_MODE
        state.stepping_mode[facts["closing"]] = TECHNIQUE_MODE
        return started

    def _start_steps(self, ids: Ints, asked_velocity: Floats) -> None:
        """The foot on the side he is going to moves first or, going nowhere, the less loaded one."""
        lead_side = asked_velocity[:, :2] @ self.library.spacing
        load = self.view.foot_load_n[ids]
        lead_first = np.where(lead_side != 0, lead_side > 0, load[:, 0] <= load[:, 1])
        self._switch(ids, FOOTWORK_CLIP, np.where(lead_first, 0.0, 0.5))

    def _start_techniques(self, ids: Ints) -> None:
        if not ids.size:
            return
        state, library = self.state, self.library
        clip = state.queued_clip[ids]
        state.anchor[ids] = self.standing_place(ids)
        usual = state.anchor[ids] + yawed(library.target[clip], state.heading[ids])
        state.target[ids, :2] = np.where(state.queued_aimed[ids, None], state.queued_place[ids], usual)
        state.target[ids, 2] = state.queued_height[ids]
        state.on_prop[ids] = state.queued_on_prop[ids] & library.strikes[clip]
        state.queued_clip[ids] = NO_BUTTON
        self._switch(ids, clip, 0.0)
        state.held[ids] = state.queued_held[ids]
        self.scorer.begin(state, ids)

    def _start_rising(self, ids: Ints) -> None:
        """At the moment of the roll when the clip lies most as he does."""
        progress = np.arange(0, ROLLING_SECONDS + 1e-9, TICK_SECONDS) / self.library.seconds[RISING_CLIP]
        rows = self.library.sample_first_variant(np.full(len(progress), RISING_CLIP), progress)
        likeness = up_in_frame(self.view.qpos[ids, 3:7]) @ up_in_frame(rows[:, COLUMNS["pelvis_quat"]]).T
        self.state.survive_ticks[ids] = 0
        self._switch(ids, RISING_CLIP, progress[likeness.argmax(axis=1)])

    def _switch(self, ids: Ints, clip: Ints | int, progress: Floats | float) -> None:
        state = self.state
        state.clip[ids], state.progress[ids] = clip, progress
        state.velocity[ids], state.beats[ids], state.idle_beats[ids], state.held[ids] = 0, 0, 0, False
        ease_into_clip(state, self.library, self.settings, ids)


def _check_blocks(policy: Policy) -> None:
    known = standard_blocks(len(policy.buttons), len(policy.drive.resting), flows=True)
    for block in policy.blocks:
        if block not in known:
            raise InputError(
                f"The policy observes {block.name!r} ({block.size} numbers), which this nakmuay does not "
                "provide. Upgrade nakmuay if the policy came from a later release."
            )
