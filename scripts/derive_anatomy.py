"""Derive the leg anatomies in `src/nakmuay/assets/anatomy/` from myo-sim, and the values that test them.

myo-sim needs MuJoCo 3, whose tendons wrap differently, so it gets an environment of its own:

    python -m venv /tmp/myo
    /tmp/myo/bin/pip install myo-sim==0.2.4 mujoco==3.17.0
    python scripts/derive_anatomy.py /tmp/myo/bin/python

The last line runs in nakmuay's environment. It prints the errors that docs/anatomy.md gives. Muscle policies
are trained on these files, so changing them means training again.
"""

import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from anatomy.compare import report
from anatomy.fit import Targets, fit_muscle
from anatomy.paths import PosedLeg
from anatomy.poses import AXES, pose_sets
from anatomy.ranges import add_path_ranges

from nakmuay.arrays import Floats
from nakmuay.body.anatomy import ANATOMIES, FORMAT, parse_anatomy

ROOT = Path(__file__).resolve().parent.parent
TEST_POSES_A_SET = 120
WORST_POSES_A_SET = 10


def record(myo_python: Path, body: str, poses_rad: Floats) -> dict[str, Floats]:
    with tempfile.TemporaryDirectory() as folder:
        poses, out = Path(folder, "poses.npy"), Path(folder, "recorded.npz")
        np.save(poses, poses_rad)
        subprocess.run([myo_python, ROOT / "scripts/anatomy/record.py", body, poses, out], check=True)
        with np.load(out) as recorded:
            return dict(recorded)


def write(body: str, table: dict) -> None:
    text = re.sub(r"\[[-\d.,e\s]+\]", lambda row: json.dumps(json.loads(row[0])), json.dumps(table, indent=1))
    (ROOT / f"src/nakmuay/assets/anatomy/{body}.json").write_text(text + "\n", encoding="utf-8")


def derive(myo_python: Path, body: str, sets: dict[str, Floats]) -> None:
    wanted = np.concatenate(list(sets.values()))
    labels = np.repeat(list(sets), [len(poses) for poses in sets.values()])
    recorded = record(myo_python, body, wanted)
    description = json.loads(str(recorded["description"]))
    has_axis = np.ptp(recorded["ranges_rad"], axis=1) > 0
    # Our leg takes the angle that MyoSuite's was held to, except where the fit looks beyond its ranges.
    in_use, fitted = labels != "fit_full_range", np.char.startswith(labels, "fit_")
    poses = np.where(has_axis & in_use[:, None], recorded["poses_rad"], wanted)
    lengths, levers = recorded["lengths_m"], recorded["levers_m"]

    targets = Targets(PosedLeg(poses[fitted]), lengths[fitted], levers[fitted], in_use[fitted], has_axis)
    in_clips = levers[labels == "clips"]
    both_ways = (np.median(in_clips.max(1), 0) > 0.002) & (np.median(in_clips.min(1), 0) < -0.002)
    table = {
        "format": FORMAT,
        "source": f"{description['source']}, changed as NOTICE says",
        "axes": [axis for axis, turned in zip(AXES, both_ways, strict=True) if turned],
        "lacking": [axis for axis, turned in zip(AXES, both_ways, strict=True) if not turned],
        "muscles": [fit_muscle(body, i, description, targets) for i in range(len(description["muscles"]))],
    }
    add_path_ranges(table)
    write(body, table)

    gains = np.array([muscle["gain"] for muscle in description["muscles"]])
    short_m, long_m = np.array([muscle["lengthrange"] for muscle in description["muscles"]]).T
    fibres = gains[:, 0] + (lengths - short_m) / (long_m - short_m) * (gains[:, 1] - gains[:, 0])
    theirs = {"poses_rad": poses, "levers_m": levers, "fibres": fibres}
    print(f"{body}: lacks {', '.join(table['lacking'])}")
    tested = []
    for name in ("sweeps", "clips", "box"):
        rows = np.flatnonzero(labels == name)
        worst = report(
            name, parse_anatomy(table), {key: each[rows] for key, each in theirs.items()}, has_axis
        )
        # The tests get the hardest poses too, so that they hold the published worst case.
        tested += [*rows[:: len(rows) // TEST_POSES_A_SET], *rows[worst.argsort()[-WORST_POSES_A_SET:]]]
    np.savez_compressed(
        ROOT / f"tests/data/{body}_mujoco3.npz",
        source=description["source"],
        has_axis=has_axis,
        gains=gains,
        poses_rad=poses[tested].astype(np.float32),
        levers_m=levers[tested].round(6).astype(np.float16),
        fibres=fibres[tested].astype(np.float16),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("myo_python", type=Path, help="a Python that has myo-sim and MuJoCo 3")
    myo_python, sets = parser.parse_args().myo_python, pose_sets()
    for body in ANATOMIES:
        derive(myo_python, body, sets)


if __name__ == "__main__":
    main()
