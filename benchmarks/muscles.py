"""The muscle bodies' figures: a part of `nakmuay evaluate`, with fewer trials, that takes minutes a body.

python benchmarks/muscles.py [BODY or POLICY...]
"""

import sys

from nakmuay.body.muscles import MUSCLE_BODIES
from nakmuay.learn.run.runtime import limit_threads
from nakmuay.measure.balance import quiet_stance, shove_trials
from nakmuay.measure.techniques import technique_trials
from nakmuay.policy.file import load_policy

PUNCHES = ("jab", "cross", "lead_hook", "rear_hook", "lead_uppercut")
LEGS = ("rear_knee", "switch_knee", "teep", "low_kick", "left_high_kick", "right_high_kick")


def measure(name: str, threads: int) -> None:
    policy = load_policy(name)
    stood = quiet_stance(policy, count=2, threads=threads)
    print(f"{name}\nQuiet stance, 60 s: falls | {stood.falls} of {stood.trials}")
    print(f"Tremor, rad/s | {stood.tremor_rad_s:.3f}\nThe head's rise and fall, cm | {stood.head_bob_cm:.1f}")
    print(f"Creep, cm | {stood.creep_cm:.1f}")
    print(f"Rear knee: furthest from the reference, ° | {stood.rear_knee_error_deg:.1f}")
    print(f"Rear knee: nearest to its limit, ° | {stood.rear_knee_margin_deg:.0f}")
    shoved = shove_trials(policy, 260, 64, threads=threads)
    print(f"260 N shove: falls | {shoved.falls} of {shoved.trials}")
    for button in (button for button in PUNCHES + LEGS if button in policy.buttons):
        found = technique_trials(policy, button, 4 if button in PUNCHES else 1, threads=threads)
        hits = sum(aim.hits for aim in found.aims) / found.trials
        slowest = min(aim.peak_speed_m_s for aim in found.aims if aim.aim.on == "air")
        print(f"{button} | {hits:.0%}, {slowest:.1f} m/s, {found.falls} of {found.trials}", flush=True)


if __name__ == "__main__":
    for chosen in sys.argv[1:] or MUSCLE_BODIES:
        measure(chosen, limit_threads(1))
