"""GitPython's commands, started by `system/git.py` as every other Git is."""

import os
from typing import Any

from nova_core.system.git import Git

# On import, GitPython runs whichever `git` it finds, and raises if there is none.
_NO_PROBE = {"GIT_PYTHON_GIT_EXECUTABLE": os.devnull, "GIT_PYTHON_REFRESH": "quiet"}
_before = {name: os.environ[name] for name in _NO_PROBE if name in os.environ}
os.environ.update(_NO_PROBE)
try:
    import git
finally:
    for _name in _NO_PROBE:
        del os.environ[_name]
    os.environ.update(_before)


class GitCommands(git.Git):
    """Its own `execute` would pass on this process's `GIT_*`, and has no time limit on Windows."""

    def __init__(self, repository: Git) -> None:
        super().__init__(repository.folder)
        self._repository = repository

    def execute(self, command: Any, istream: Any = b"", *_: Any, **__: Any) -> Any:
        return self._repository.ask(*command[1:], stdin=istream).decode().strip()
