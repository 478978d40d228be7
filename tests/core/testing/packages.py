"""Building, installing and testing plugin packages, with no index and outside this environment."""

import os
import subprocess
import sys


def python(*arguments, folder, env=None):
    argv = [sys.executable, "-m", *map(str, arguments)]
    done = subprocess.run(argv, cwd=folder, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(packages, target):
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    python("pip", "install", *offline, "--target", target, *packages, folder=target.parent)


def run_own_tests(package, target):
    """Return pytest's summary."""
    path = os.pathsep.join(filter(None, [str(target), os.environ.get("PYTHONPATH")]))
    env = {**os.environ, "PYTHONPATH": path}
    return python("pytest", "-q", f"--basetemp={package / '.temp'}", folder=package, env=env)
