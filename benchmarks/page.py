"""The page's download size, and the speed of its simulation in Node, for each body or for some policies.

Usage: python benchmarks/page.py [POLICY...] [--tactics TACTICS].
It needs `npm ci` and `npm run build` in web/.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

from nakmuay.export.page import PICKS, app_files, data_files
from nakmuay.export.page_sparring import tactics_files
from nakmuay.export.server import compress
from nakmuay.policy.file import load_policy
from nakmuay.policy.policy import Policy
from nakmuay.sparring.file import find_tactics

WEB = Path(__file__).parent.parent / "web"


def print_sizes(files: dict[str, bytes]) -> int:
    sizes = {name: len(compress(content)) for name, content in files.items()}
    for name, size in sizes.items():
        print(f"{size / 1e6:7.3f} MB gzipped  {name}")
    return sum(sizes.values())


def measure(policy: Policy, app_bytes: int, tactics: Path) -> None:
    print(f"\n{policy.body}: {len(policy.buttons)} buttons, hidden layers of {policy.actor.hidden_sizes}")
    files = data_files(policy)
    print(f"{(app_bytes + print_sizes(files)) / 1e6:7.3f} MB gzipped  total, with the app and the tactics")
    with tempfile.TemporaryDirectory() as folder:
        for name, content in (files | {"tactics.safetensors": tactics.read_bytes()}).items():
            Path(folder, name).write_bytes(content)
        command = ["node", "--import", "tsx", "tools/speed.ts", folder, "tactics.safetensors"]
        printed = subprocess.check_output(command, cwd=WEB)
    for name, value in json.loads(printed).items():
        print(f"{value:7.1f} times real time, for {name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("policies", nargs="*", metavar="POLICY")
    parser.add_argument("--tactics", default="champion", help="Who decides for both fighters.")
    options = parser.parse_args()
    tactics = find_tactics(options.tactics)
    policies = [load_policy(name) for name in options.policies or PICKS]
    app_bytes = print_sizes(app_files() | tactics_files())
    for policy in policies:
        measure(policy, app_bytes, tactics)


if __name__ == "__main__":
    main()
