"""The folders above a project whose policy and instructions apply to it too."""

import os
from pathlib import Path


def outer_folders(root: Path) -> list[Path]:
    """From the repository's top down to the parent of `root`. Empty if `root` is the top.

    A submodule belongs to the repository around it. Outside any repository, the top is the
    outermost folder that holds a `nova.toml`.
    """
    chain = [root, *root.parents]
    tops = [depth for depth, folder in enumerate(chain) if os.path.lexists(folder / ".git")]
    whole = [depth for depth in tops if os.path.isdir(chain[depth] / ".git")]
    with_policy = [
        depth for depth, folder in enumerate(chain) if os.path.lexists(folder / "nova.toml")
    ]
    top, *_ = whole[:1] or tops[-1:] or with_policy[-1:] or [0]
    return chain[top:0:-1]
