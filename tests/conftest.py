import dataclasses

import numpy as np
import pytest

from nakmuay import Fighter
from nakmuay.cli.main import main
from nakmuay.geometry import smoothstep, yawed_quat
from nakmuay.motion.clip import COLUMNS
from nakmuay.motion.solve import solve
from nakmuay.motion.technique import load_technique
from nakmuay.policy.file import load_policy


@pytest.fixture(scope="session", autouse=True)
def state_folder(tmp_path_factory):
    """Keeps the records of what commands wrote out of the real home folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(scope="session")
def student():
    return load_policy()


@pytest.fixture(scope="session")
def stance():
    return load_policy("stance")


@pytest.fixture
def fighter(student):
    return Fighter(student)


@pytest.fixture
def command(capsys):
    """Runs the command line in this process, and returns its exit status and what it printed."""

    @dataclasses.dataclass
    class Result:
        status: int
        out: str
        err: str

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return Result(status, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def spinner(student):
    """The student, whose jab goes on into a full turn that he has not learnt."""
    return _with_turning_jab(student, -0.8, 1)


@pytest.fixture(scope="session")
def early_spinner(student):
    """The same with the turn before the strike, where he cannot give it up."""
    return _with_turning_jab(student, 0, 4)


def _with_turning_jab(student, first, last):
    jab = solve(load_technique("jab")).clip()
    rows, quat = jab.rows.copy(), COLUMNS["pelvis_quat"]
    turn = 2 * np.pi * smoothstep(np.linspace(first, last, rows.shape[1]))
    rows[..., quat] = [yawed_quat(variant, turn) for variant in rows[..., quat]]
    spin = dataclasses.replace(jab, rows=rows)
    return dataclasses.replace(
        student, clips=tuple(spin if c.info.name == "jab" else c for c in student.clips)
    )
