"""`nakmuay muscles`: the experiment that compares bodies and drives."""

import functools
import json
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import tyro

from nakmuay import schema
from nakmuay.body.scene import BODIES
from nakmuay.errors import require_choice, require_count, require_number
from nakmuay.files import write_atomically
from nakmuay.policy.drive import DriveKind


@dataclass(frozen=True)
class Muscles:
    """Teach each body the stance from nothing, under each drive, and compare them. Run it again to carry on.

    docs/muscles.md defines each measure.
    """

    out: Path
    """Each run gets a folder in here, beside experiment.md, experiment.png and experiment.json."""
    bodies: tuple[str, ...] = BODIES
    drives: tuple[DriveKind, ...] = ("allocated", "direct")
    seeds: tuple[int, ...] = (0,)
    minutes: float = 30
    """The longest that one run may train for. A larger number carries unsolved runs on."""
    steps: int | None = None
    """Cut every run short at this many steps, to try the experiment out."""
    threads: int = 0
    """0 uses every core, or on a cluster one for each run."""
    ray: str | None = None
    """HOST:PORT of a running Ray cluster, to train the runs side by side. Its nodes must share --out."""


def run(arguments: list[str]) -> None:
    command = tyro.cli(Muscles, args=arguments, prog="nakmuay muscles")
    bodies = [require_choice("body", body, BODIES) for body in dict.fromkeys(command.bodies)]
    seeds = [require_count("A seed", seed, 0, 2**32 - 1) for seed in dict.fromkeys(command.seeds)]
    minutes = require_number("minutes", command.minutes, 0.01)

    from nakmuay.learn.parallel.cluster import joined
    from nakmuay.learn.parallel.jobs import Job, folder_for_jobs, run_jobs
    from nakmuay.studies import experiment, experiment_report

    plan, finished, text = experiment.planned(bodies, list(dict.fromkeys(command.drives)), seeds), {}, ""
    with joined(command.ray) as cluster:
        out = folder_for_jobs(command.out, cluster)
        jobs = {
            f"{run.name}, seed {run.seed}": Job(
                functools.partial(experiment.conduct, run, out, minutes, command.steps)
            )
            for run in plan
        }
        announce = functools.partial(print, flush=True)
        with closing(run_jobs(jobs, out, command.threads, cluster, announce)) as ended:
            for name, result in ended:
                if result is None:
                    print("Saved. Run the same command to carry on.")
                    raise KeyboardInterrupt
                finished[name] = result
                results = [finished[name] for name in jobs if name in finished]
                text = "\n".join(table.markdown() for table in experiment_report.tables(results))
                everything = {"format": experiment.FORMAT, "runs": [schema.plain(run) for run in results]}
                write_atomically(out / "experiment.json", json.dumps(everything, indent=2).encode())
                write_atomically(out / "experiment.md", text.encode())
                experiment_report.draw(results, out / "experiment.png")
    print(text)
