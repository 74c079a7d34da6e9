"""`nakmuay muscles`: the experiment that compares bodies and drives."""

import functools
from dataclasses import dataclass
from pathlib import Path

import tyro

from nakmuay import schema
from nakmuay.body.scene import BODIES
from nakmuay.cli.runs import RUN_AGAIN, advising, announce
from nakmuay.destination import OutFolder
from nakmuay.errors import require_choice, require_count, require_number
from nakmuay.policy.drive import DriveKind

_REPORT = ("experiment.md", "experiment.json", "experiment.png")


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
    overwrite: bool = False
    """Replace files in the folder that this command did not write, or that you have changed."""
    threads: int = 0
    """0 uses every core, or on a cluster one for each run."""
    ray: str | None = None
    """HOST:PORT of a running Ray cluster, to train the runs side by side. Its nodes must share --out."""


def run(arguments: list[str]) -> None:
    command = tyro.cli(Muscles, args=arguments, prog="nakmuay muscles")
    bodies = [require_choice("body", body, BODIES) for body in dict.fromkeys(command.bodies)]
    seeds = [require_count("A seed", seed, 0, 2**32 - 1) for seed in dict.fromkeys(command.seeds)]
    minutes = require_number("minutes", command.minutes, 0.01)
    guard = OutFolder(command.out, "muscles", _REPORT, overwrite=command.overwrite)

    from nakmuay.learn.parallel.cluster import joined
    from nakmuay.learn.parallel.jobs import Job, run_jobs
    from nakmuay.learn.run.folder import encode_json
    from nakmuay.studies import experiment, experiment_report

    jobs, out = {}, command.out.absolute()
    for each in experiment.planned(bodies, list(dict.fromkeys(command.drives)), seeds):
        experiment.claimed(each, out, command.overwrite)
        call = functools.partial(experiment.conduct, each, out, minutes, command.steps, command.overwrite)
        jobs[f"{each.name}, seed {each.seed}"] = Job(call)

    def report(*_: object) -> None:
        results = experiment.measured(out)
        text = "\n".join(table.markdown() for table in experiment_report.tables(results))
        everything = {"format": experiment.FORMAT, "runs": [schema.plain(each) for each in results]}
        contents = (text.encode(), encode_json(everything), experiment_report.chart(results))
        guard.update({command.out / name: each for name, each in zip(_REPORT, contents, strict=True)})

    with joined(command.ray) as cluster, advising(RUN_AGAIN):
        # In turn, so that every run is timed with the same cores.
        run_jobs(jobs, out, command.threads, cluster, announce, report, in_turn=True)
    print((out / _REPORT[0]).read_text(encoding="utf-8"))
