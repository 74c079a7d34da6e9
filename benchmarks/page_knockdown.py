"""How often a shove floors each of the page's bodies, in Node. It needs `npm ci` in web/."""

import argparse
import subprocess
import tempfile
from pathlib import Path

from nakmuay.body.scene import BODIES
from nakmuay.export.page import data_files
from nakmuay.policy.file import load_policy

WEB = Path(__file__).parent.parent / "web"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bodies", nargs="+", default=BODIES, choices=BODIES)
    parser.add_argument("--newtons", nargs="+", default=["1500"])
    parser.add_argument("--shoves", default="60")
    options = parser.parse_args()
    for body in options.bodies:
        with tempfile.TemporaryDirectory() as folder:
            for name, content in data_files(load_policy(body=body)).items():
                Path(folder, name).write_bytes(content)
            tool = ["tools/knockdown.ts", folder, options.shoves, *options.newtons]
            subprocess.run(["node", "--import", "tsx", *tool], cwd=WEB, check=True)


if __name__ == "__main__":
    main()
