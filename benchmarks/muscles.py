"""The muscle policies' figures: a part of `nakmuay evaluate`, with fewer trials, that takes minutes for each.

python benchmarks/muscles.py [POLICY...]
"""

import sys

from nakmuay.body.muscles import MUSCLE_BODIES
from nakmuay.learn.run.runtime import limit_threads
from nakmuay.measure import staying_up
from nakmuay.measure.balance import quiet_stance, shove_trials
from nakmuay.measure.footwork import walk_trials
from nakmuay.measure.techniques import technique_trials
from nakmuay.measure.text_table import TextTable
from nakmuay.policy.file import load_policy
from nakmuay.policy.policy import Policy


def staying_up_cells(policy: Policy, threads: int) -> dict[str, str]:
    stood = quiet_stance(policy, count=2, threads=threads)
    cells = {
        "Quiet stance, 60 s: falls": f"{stood.falls} of {stood.trials}",
        "Tremor, rad/s": f"{stood.tremor_rad_s:.3f}",
        "Creep, cm": f"{stood.creep_cm:.1f}",
    }
    for newtons in (260, 450):
        shoved = shove_trials(policy, newtons, 64, threads=threads)
        cells[f"{newtons} N shove: falls"] = f"{shoved.falls} of {shoved.trials}"
    if "footwork" in policy.skills:
        walks = [walk for name, walk in walk_trials(policy, 2, threads=threads).items() if name != "dash"]
        cells["Walks and turns: falls"] = f"{sum(walk.falls for walk in walks)} of {2 * len(walks)}"
        played = staying_up.free_play(policy, 15, threads=threads)
        cells["Free play, 15 minutes: falls"] = f"{played.falls}, in {played.presses} presses"
    if "footwork" in policy.skills and policy.dashes:
        dashes = staying_up.dash_trials(policy, 8, threads=threads).values()
        cells["Dashes: falls"] = (
            f"{sum(each.falls for each in dashes)} of {sum(each.trials for each in dashes)}"
        )
    if policy.rising:
        rose = staying_up.getting_up(policy, 32, threads=threads)
        cells["Knockdowns from which he gets up in 7 s"] = f"{rose.in_time} of {rose.knockdowns}"
    return cells


def technique_cell(policy: Policy, button: str, threads: int) -> str:
    found = technique_trials(policy, button, 4, threads=threads)
    falls = f"{found.falls} of {found.trials}"
    if not found.aims:
        return falls
    hits = 100 * sum(aim.hits for aim in found.aims) / found.trials
    slowest = min(aim.peak_speed_m_s for aim in found.aims if aim.aim.on == "air")
    return f"{hits:.0f} %, {slowest:.1f} m/s, {falls}"


if __name__ == "__main__":
    names, columns, cores = sys.argv[1:] or [*MUSCLE_BODIES, "myoleg26-direct"], [], limit_threads(1)
    for measured in map(load_policy, names):
        thrown = {button: technique_cell(measured, button, cores) for button in measured.buttons}
        columns.append(staying_up_cells(measured, cores) | thrown)
    labels = dict.fromkeys(label for column in columns for label in column)
    rows = [(label, *(column.get(label, "–") for column in columns)) for label in labels]
    print(TextTable("Muscle policies", ("", *(f"`{name}`" for name in names)), rows).markdown())
