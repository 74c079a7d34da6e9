import dataclasses

import pytest

from nakmuay import Fighter
from nakmuay.cli.main import main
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
