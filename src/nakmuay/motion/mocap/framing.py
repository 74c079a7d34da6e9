"""Puts a stretch of capture into a technique's frame: his clock, his facing and his side."""

from dataclasses import dataclass

import numpy as np

from nakmuay.arrays import Floats
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.geometry import length, smoothstep, yawed
from nakmuay.motion.mocap.placing import Landmarks, middle
from nakmuay.motion.mocap.sampling import Smoothed
from nakmuay.motion.mocap.strikes import Found

# A kick needs longer, to get his weight from our stance on to one foot.
_LEAD_IN_SECONDS = {True: 0.4, False: 0.24}
_LEAD_OUT_SECONDS = {True: 0.5, False: 0.36}
_EASING_SECONDS = 0.09
_BLEND_OVERLAP_SECONDS = 0.1
_SOUTHPAW_LEAD_M = 0.1
# A kick that lands this far from where it left needs one more step to end in the stance.
_NEW_STANCE_M, _LANDED_M = 0.7, 0.3
_ADDED_STEP_SECONDS = (0.3, 0.8)


@dataclass(frozen=True)
class Framing:
    start: float
    end: float
    """On the file's clock."""
    lead_in: float
    seconds: float
    """Of the whole technique."""
    origin: Floats
    facing_deg: float
    """The way he strikes, anticlockwise from +x once z is up."""
    strike_bearing_deg: float
    """From his facing to where the strike reaches."""
    left_leads_m: float
    mirrored: bool
    opening_step: range | None
    """The ticks of a first step, where the capture kicks from a stance with the other foot in front."""
    closing_step: range | None
    """The ticks of a last step that makes our stance again, where the capture ends in quite another."""

    @staticmethod
    def around(
        motion: Smoothed,
        found: Found,
        whole: Found,
        start: float,
        end: float,
        facing_deg: float | None,
        mirror: bool | None,
        floor_m: float,
    ) -> "Framing":
        ends = motion.at(np.array([start, found.furthest, end]))
        origin = np.append(middle(ends, "ankle")[0, :2], floor_m)
        forward, left, _ = ends[found.landmark][1] - origin
        striking_deg = float(np.degrees(np.arctan2(left, forward)))
        facing_deg = striking_deg if facing_deg is None else facing_deg
        spacing, _, last_spacing = ends["left_ankle"] - ends["right_ankle"]
        # A window may begin with the kicking foot already on its way past the other.
        before = motion.at(np.array([min(start, whole.leaves)]))
        left_leads_m = float(
            yawed((before["left_ankle"] - before["right_ankle"])[0], np.array(-np.radians(facing_deg)))[0]
        )
        mirrored = left_leads_m < -_SOUTHPAW_LEAD_M if mirror is None else mirror
        lead_in, opening_step = _LEAD_IN_SECONDS[found.by_leg], None
        if found.by_leg and (-left_leads_m if mirrored else left_leads_m) < -_SOUTHPAW_LEAD_M:
            opening_step = range(*(round(at / TICK_SECONDS) for at in _ADDED_STEP_SECONDS))
            lead_in += _ADDED_STEP_SECONDS[1]
        seconds, closing_step = lead_in + end - start, None
        changes_stance = length(last_spacing - spacing) > _NEW_STANCE_M
        if changes_stance != bool(opening_step) and abs(last_spacing[2]) < _LANDED_M:
            closing_step = range(*(round((seconds + after) / TICK_SECONDS) for after in _ADDED_STEP_SECONDS))
            seconds += _ADDED_STEP_SECONDS[1]
        ticks = round((seconds + _LEAD_OUT_SECONDS[found.by_leg]) / TICK_SECONDS)
        return Framing(
            start,
            end,
            lead_in,
            round(ticks * TICK_SECONDS, 2),
            origin,
            facing_deg,
            (striking_deg - facing_deg + 180) % 360 - 180,
            left_leads_m,
            mirrored,
            opening_step,
            closing_step,
        )

    @property
    def times(self) -> Floats:
        """One a tick, from the press."""
        return np.arange(round(self.seconds / TICK_SECONDS) + 1) * TICK_SECONDS

    @property
    def file_times(self) -> Floats:
        """The moment of the capture that each tick shows. It eases to a stop at each end of the window."""

        def ramp(seconds: Floats) -> Floats:
            easing = np.clip(seconds + _EASING_SECONDS, 0, 2 * _EASING_SECONDS)
            return easing**2 / (4 * _EASING_SECONDS) + np.maximum(seconds - _EASING_SECONDS, 0)

        elapsed = self.times - self.lead_in
        return self.start + ramp(elapsed) - ramp(elapsed - (self.end - self.start))

    def technique_time(self, file_time: float) -> float:
        return file_time - self.start + self.lead_in

    @property
    def capture_share(self) -> Floats:
        """For each tick, from 0 in our stance to 1 in the capture."""
        leaves = self.technique_time(self.end) - _BLEND_OVERLAP_SECONDS
        rising = smoothstep(self.times / (self.lead_in + _BLEND_OVERLAP_SECONDS))
        return rising * smoothstep((self.seconds - self.times) / (self.seconds - leaves))

    def place(self, points: Floats) -> Floats:
        """The capture's points (..., 3) in this frame."""
        turned = yawed(points - self.origin, np.array(-np.radians(self.facing_deg)))
        return turned * [1, -1 if self.mirrored else 1, 1]

    def sided(self, name: str) -> str:
        """What the capture's `left` or `left_knee` is to him."""
        side, *rest = name.split("_")
        return "_".join(
            [{"left": "right", "right": "left"}.get(side, side) if self.mirrored else side, *rest]
        )

    def landmarks(self, motion: Smoothed) -> Landmarks:
        return {self.sided(name): self.place(path) for name, path in motion.at(self.file_times).items()}
