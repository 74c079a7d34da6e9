"""What teaching cost the other techniques: their hits and falls in each policy, beside the first's.

python benchmarks/teaching.py servo runs/my_kick [POLICY...]
"""

import sys

from nakmuay.learn.run.runtime import limit_threads
from nakmuay.measure.techniques import technique_trials
from nakmuay.policy.file import load_policy

REPEATS = 4


def main(names: list[str], threads: int) -> None:
    policies = [load_policy(name) for name in names]
    print(" | ".join(["Button", *names]))
    for button in dict.fromkeys(button for policy in policies for button in policy.buttons):
        cells = []
        for policy in policies:
            if button not in policy.buttons:
                cells.append("–")
                continue
            found = technique_trials(policy, button, REPEATS, threads=threads)
            hits = f"{sum(aim.hits for aim in found.aims)} hits, " if found.aims else ""
            cells.append(f"{hits}{found.falls} falls of {found.trials}")
        print(" | ".join([button, *cells]), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:], limit_threads(0))
