"""Leads to scripts/install_from_folders.py, since a backend must be in the project's folder."""

import os
import sys

from hatchling.build import *  # noqa: F403

# An sdist has PKG-INFO, and must not run whatever lies beside it.
if os.path.exists("../../scripts/install_from_folders.py") and not os.path.exists("PKG-INFO"):
    sys.path.append(os.path.abspath("../../scripts"))
    from install_from_folders import prepare_metadata_for_build_wheel  # noqa: F401
