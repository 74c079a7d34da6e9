"""Feeds damaged BVH files to the importer's reader. Anything but a sound capture or an InputError is a bug.

    pip install atheris
    python scripts/fuzz_bvh.py -max_total_time=60 -seed=1

Flags go to libFuzzer. The input that fails is saved as `crash-*`; give its path to run it again.
"""

import runpy
import sys
import tempfile
import warnings
from pathlib import Path

import atheris
import numpy as np

with atheris.instrument_imports(include=["nakmuay.motion.mocap"]):
    from nakmuay.errors import InputError
    from nakmuay.motion.mocap.bvh import parse_bvh
    from nakmuay.motion.mocap.capture import Overrides, capture_from

STARTING_TAKES = [
    {"strike": "front_kick", "t_pose_frames": 1},
    {"naming": "nameless", "toes": False, "unit": "m", "up": "z"},
    {"naming": "biped", "dummy_root": True, "lengths_in_channels": True},
]


def read(data: bytes) -> None:
    try:
        bvh = parse_bvh(data.decode(errors="replace"))
        capture = capture_from(bvh, Overrides())
    except InputError:
        return
    assert len(capture.times) >= 2
    assert np.isfinite(capture.joints).all()
    for track in capture.landmarks.values():
        assert track.shape == (len(capture.times), 3) and np.isfinite(track).all()
    assert all(line.isprintable() for line in capture.describe() + capture.warnings)


def main() -> None:
    humanoid_bvh = runpy.run_path(str(Path(__file__).parents[1] / "tests/support/bvh_files.py"))[
        "humanoid_bvh"
    ]
    warnings.simplefilter("error")
    with tempfile.TemporaryDirectory() as corpus:
        for number, take in enumerate(STARTING_TAKES):
            # Few frames, so that most mutations land in the skeleton.
            Path(corpus, f"{number}.bvh").write_text(humanoid_bvh(fps=1.25, **take))
        has_inputs = any(not argument.startswith("-") for argument in sys.argv[1:])
        atheris.Setup(sys.argv if has_inputs else [*sys.argv, corpus], read)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
