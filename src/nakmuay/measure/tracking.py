"""How closely a policy's throw follows the motion that it was taught."""

from dataclasses import dataclass

import numpy as np

from nakmuay.arrays import Floats
from nakmuay.body.skeleton import POSE
from nakmuay.geometry import length
from nakmuay.motion.feasibility import way_out_peak_speed
from nakmuay.motion.solve import Solution, site_path


@dataclass(frozen=True)
class Tracking:
    rms_cm: dict[str, float]
    """Of the striker, each knee and the pelvis: over the whole technique, tick for tick, in the world."""
    peak_speed_m_s: float | None
    reference_peak_speed_m_s: float | None


def tracking(solution: Solution, simulated: Floats) -> Tracking:
    """For poses, one a tick from the press on, of a throw at the middle target that began at the origin."""
    wanted, strike = solution.middle, solution.technique.strike
    simulated = simulated[: len(wanted), POSE]
    sites = ([strike.striker] if strike else []) + ["left_knee", "right_knee"]
    errors = {site: site_path(simulated, site) - site_path(wanted, site) for site in sites}
    errors["pelvis"] = simulated[:, :3] - wanted[:, :3]
    return Tracking(
        {name: 100 * float(np.sqrt(np.mean(length(error) ** 2))) for name, error in errors.items()},
        strike and way_out_peak_speed(simulated, strike),
        strike and way_out_peak_speed(wanted, strike),
    )
