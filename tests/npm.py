"""Real clients from npm, each installed once for each state of its `package.json`."""

import shutil
import subprocess

from filelock import FileLock

from tests.webchat.stand_in import unavailable


def installed(folder, what):
    if not (npm := shutil.which("npm")):
        unavailable(f"{what} needs npm. Install Node.js 20 or newer.")
    wanted, mark = (folder / "package.json").read_bytes(), folder / "node_modules/.wanted"
    mark.parent.mkdir(exist_ok=True)
    with FileLock(mark.with_name(".lock")):
        if not mark.exists() or mark.read_bytes() != wanted:
            flags = ["--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund"]
            subprocess.run([npm, "install", *flags], cwd=folder, check=True)
            mark.write_bytes(wanted)
    return mark.parent
