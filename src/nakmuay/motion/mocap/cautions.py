"""What a user should hear about an import that went through, but may not be what they meant."""

from collections.abc import Iterator

import numpy as np

from nakmuay.motion.feasibility import spin_gained_on_one_foot
from nakmuay.motion.mocap.framing import Framing
from nakmuay.motion.mocap.strikes import Found
from nakmuay.motion.mocap.targeting import HIT_SPEED_M_S
from nakmuay.motion.solve import Solution
from nakmuay.motion.tracks import keyframed_tracks

_SPIN_DEG, _WIDEST_BEARING_DEG = 120, 60
_SPARE_SPEED_M_S = 0.6
_OFF_FLOOR_M = 0.15
_CUT_SECONDS = 0.05
_MOST_SPIN_GAINED = 15.0
"""In kg m²/s. The ball of his foot grips with about 23 N m, and a kick is in the air for half a second."""
_HOPELESS_EXCESS = 1.5
"""Both figures are rough, so a smaller excess gets no warning."""


def cautions(solution: Solution, framing: Framing, whole: Found, soles_at_m: float) -> Iterator[str]:
    """`whole` is the strike as the file has it, whatever the window."""
    technique, strike = solution.technique, solution.technique.strike
    assert strike is not None
    if framing.start > whole.leaves + _CUT_SECONDS or framing.end < whole.furthest + _CUT_SECONDS:
        yield f"The window cuts the strike, which is --start {whole.start:.2f} --end {whole.end:.2f}."
    if abs(soles_at_m) > _OFF_FLOOR_M:
        yield f"The soles rest at {soles_at_m:+.2f} m from the floor; check --floor."
    if abs(framing.strike_bearing_deg) > _WIDEST_BEARING_DEG:
        yield "The strike does not go in front of him; check --facing."
    else:
        yaw = keyframed_tracks(technique, np.array([framing.technique_time(framing.end)]))["pelvis"][0, 0]
        if abs(yaw - 360 * technique.turns) > _SPIN_DEG:
            way = "on round" if technique.turns else "back"
            yield f"The capture ends facing another way, so he turns {way} to where he began."
    if not solution.balanced:
        yield "It could not be balanced, as happens with a jump, so he is unlikely to learn it."
    if (gained := spin_gained_on_one_foot(solution.middle)) > _HOPELESS_EXCESS * _MOST_SPIN_GAINED:
        yield (
            f"It gains {gained:.0f} kg m²/s of spin on one foot, where the floor can give about "
            f"{_MOST_SPIN_GAINED:.0f}, so he is unlikely to learn it. A real kicker pushes off first."
        )
    if strike.speed < HIT_SPEED_M_S:
        yield f"It peaks at only {strike.peak_speed:g} m/s, so a hit needs {strike.speed:g}."
    elif strike.peak_speed < HIT_SPEED_M_S + _SPARE_SPEED_M_S:
        yield f"It peaks at {strike.peak_speed:g} m/s, so he must nearly match it to hit at {strike.speed:g}."
