"""Training's resident memory over a long run, on Linux: `python benchmarks/memory.py [MINUTES] [THREADS]`."""

import subprocess
import sys
import tempfile
from pathlib import Path

_NEVER_ENDING = ("--no-stop-when-solved", "--total-steps", "1000000000")


def resident_mb(pid: int) -> tuple[float, float]:
    """Now, and at its peak."""
    status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    now_kb, peak_kb = (int(status[name].split()[0]) for name in ("VmRSS", "VmHWM"))
    return now_kb / 1e3, peak_kb / 1e3


def main(minutes: int = 60, threads: int = 1) -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "nakmuay", "train", "stance", *_NEVER_ENDING]
        with subprocess.Popen([*command, "--threads", str(threads), "--out", folder]) as run:
            try:
                for minute in range(1, minutes + 1):
                    try:
                        sys.exit(f"Training ended early, with status {run.wait(60)}.")
                    except subprocess.TimeoutExpired:
                        now_mb, peak_mb = resident_mb(run.pid)
                        print(f"Minute {minute}: {now_mb:,.0f} MB, peak {peak_mb:,.0f}", flush=True)
            finally:
                run.terminate()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
