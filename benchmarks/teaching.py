"""What teaching cost his other skills: hits, falls, combinations and getting up, in each policy side by side.

python benchmarks/teaching.py servo runs/my_kick [POLICY...]
"""

import sys

from nakmuay.learn.run.runtime import limit_threads
from nakmuay.measure.flow import CLASSIC, aim_trials, flow_trials, strike_names
from nakmuay.measure.staying_up import getting_up
from nakmuay.measure.techniques import technique_trials
from nakmuay.policy.file import load_policy
from nakmuay.policy.policy import Policy

REPEATS, AIMED_THROWS, COMBINATIONS, KNOCKDOWNS = 4, 10, 20, 40
NOTHING = "–"


def throws(policy: Policy, button: str, threads: int) -> str:
    if button not in policy.buttons:
        return NOTHING
    found = technique_trials(policy, button, REPEATS, threads=threads)
    hits = f"{sum(aim.hits for aim in found.aims)} hits, " if found.aims else ""
    cell = f"{hits}{found.falls} falls of {found.trials}"
    if policy.settings.flow and button in strike_names(policy):
        aimed = aim_trials(policy, button, AIMED_THROWS, threads=threads)
        cell += f"; {aimed.hits} of {aimed.trials} over its reach"
    return cell


def combinations(policy: Policy, threads: int) -> str:
    if not (policy.settings.flow and set(CLASSIC) <= set(policy.buttons)):
        return NOTHING
    triples = flow_trials(policy, COMBINATIONS, threads=threads).triples
    return f"{triples.hits} hits of {triples.strikes}, {triples.falls} falls"


def rises(policy: Policy, threads: int) -> str:
    if not policy.rising:
        return NOTHING
    found = getting_up(policy, KNOCKDOWNS, threads=threads)
    return f"{found.in_time} of {found.knockdowns}"


def main(names: list[str], threads: int) -> None:
    policies = [load_policy(name) for name in names]
    print(" | ".join(["Skill", *names]))
    for button in dict.fromkeys(button for policy in policies for button in policy.buttons):
        print(" | ".join([button, *(throws(policy, button, threads) for policy in policies)]), flush=True)
    for skill, measure in (("combinations of three", combinations), ("getting up", rises)):
        print(" | ".join([skill, *(measure(policy, threads) for policy in policies)]), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:], limit_threads(0))
