"""Builds web/ into the package, so that a wheel needs no Node and no bundle is committed."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

OLDEST_NODE = (20, 19)
SKIP = "NAKMUAY_SKIP_PAGE"
BUILT = ("page/index.html", "replay/replay.js")


class PageBuild(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        built = all((root / "src" / "nakmuay" / "assets" / name).is_file() for name in BUILT)
        from_sdist = (root / "PKG-INFO").is_file()
        if os.environ.get(SKIP) or (from_sdist and built):
            return
        problem = _build_page(root / "web")
        if problem is None:
            return
        # A checkout is still good for everything but `play` and the report's replay, which say so.
        if version == "editable":
            self.app.display_warning(f"nakmuay: {problem}; installing without it.")
        else:
            raise SystemExit(f"nakmuay: {problem}. Set {SKIP}=1 to go on without it.")


def _build_page(web: Path) -> str | None:
    """Return what went wrong, if anything did."""
    npm = shutil.which("npm")
    if npm is None or _node_version() < OLDEST_NODE:
        return "building the page needs Node {}.{} or later, with npm".format(*OLDEST_NODE)
    installed = web / "node_modules" / ".package-lock.json"
    current = installed.is_file() and installed.stat().st_mtime >= (web / "package-lock.json").stat().st_mtime
    commands = [] if current else [["ci", "--include=dev", "--no-audit", "--no-fund"]]
    for command in [*commands, ["run", "build"]]:
        if subprocess.run([npm, *command], cwd=web, check=False).returncode:
            return f"`npm {' '.join(command)}` failed, so the page was not built"
    return None


def _node_version() -> tuple[int, ...]:
    try:
        printed = subprocess.run(["node", "--version"], capture_output=True, text=True, check=True).stdout
        return tuple(int(part) for part in printed.lstrip("v").split(".")[:2])
    except (OSError, subprocess.CalledProcessError, ValueError):
        return (0, 0)
