"""Runs on_a_cluster.py where Ray can reach nothing, since its defaults ask and tell the network things."""

import importlib.util
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

# A network that has only loopback, and a process table of its own, so that nothing of Ray's outlives it.
UNSHARE = ("unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc")
SEALED = (*UNSHARE, "sh", "-c", 'ip link set lo up && "$@"', "sh")


@pytest.mark.slow
def test_on_two_nodes():
    if not (importlib.util.find_spec("ray") and shutil.which("unshare") and shutil.which("ip")):
        pytest.skip("needs the extra cluster, unshare and ip")
    if subprocess.run([*SEALED, "true"], capture_output=True).returncode:
        pytest.skip("cannot make a network namespace here")
    assert run_sealed(Path(__file__).with_name("on_a_cluster.py")) == 0


def run_sealed(module):
    # Not under pytest's folder, which is too deep for the paths of Ray's sockets.
    with tempfile.TemporaryDirectory() as home:
        # Without this file Ray asks the clouds' metadata addresses where it is, even with statistics off.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        environment = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
        environment |= {
            "HOME": home,
            "RAY_TMPDIR": home,
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9",
            "RAY_raylet_start_wait_time_s": "180",
            "MPLCONFIGDIR": os.environ.get("MPLCONFIGDIR", str(Path.home() / ".cache" / "matplotlib")),
        }
        environment.setdefault("JAX_COMPILATION_CACHE_DIR", f"{home}/compiled")
        environment["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0"
        inner = ("-m", "pytest", "-xs", "--durations=0", f"--basetemp={home}/tests", "-p", "no:cacheprovider")
        folders = shlex.join(map(str, Path(__file__).absolute().parents[:2]))
        arguments = [*SEALED, sys.executable, *inner, "-o", f"pythonpath={folders}", module]
        return subprocess.run(arguments, env=environment, timeout=1800).returncode
