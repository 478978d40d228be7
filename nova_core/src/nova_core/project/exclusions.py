"""What Nova hides by itself, with or without an ignore file. Letter case never matters here."""

PROTECTED = """
.git .hg .svn .bzr .jj .nova_agents .nova-agent
.env .env.* .env-* .env_* .env~ !.env.example !.env.sample !.env.*.example !.env.*.sample
.ssh .gnupg .aws .netrc _netrc .git-credentials .pgpass .pypirc
""".split()  # noqa: SIM905
"""Never read or written, not even by undo."""

KEY_FILES = [
    *(f"*.{ending}" for ending in ("pem", "key", "p8", "p12", "pfx", "ppk", "jks", "keystore")),
    *(
        f"id_{kind}{ending}"
        for kind in ("rsa", "dsa", "ecdsa", "ed25519")
        for ending in ("", "[-_.~]*")
    ),
    "ssh_host_*_key",
    *(f"!id_*.{ending}" for ending in ("pub", "py", "js", "ts", "go", "rs", "rb", "[ch]", "md")),
    "!*/",
]
"""Protected too. The last rule exempts folders, such as `org.example.key`."""

DEPENDENCIES = ["node_modules"]
"""Never shown, whatever an ignore file says."""

DEFAULTS = """
build/ dist/ vendor/ bower_components/ .next/ .nuxt/ .svelte-kit/ *.egg-info/ htmlcov/
.venv/ venv/ .tox/ .nox/ site-packages/ __pypackages__/
__pycache__/ *.py[co] .pytest_cache/ .mypy_cache/ .ruff_cache/ .hypothesis/ .cache/ .gradle/
.parcel-cache/ .turbo/ .nyc_output/ .terraform/ .vs/ .DS_Store Thumbs.db
*?.env !example.env !sample.env .envrc .npmrc *.tfstate *.tfstate.backup *.kdbx
""".split()  # noqa: SIM905
"""Hidden until `.novaignore` brings them back."""

PACKAGE_NAMES = frozenset({"build/", "dist/", "venv/"})
"""Defaults that spare a folder holding `__init__.py`, which makes it source code."""

GENERATED_MARKS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")
"""A folder holding one of these is an environment or a cache, whatever its name."""

DEFAULT_NOVAIGNORE = """\
# What Nova hides from the model, on top of .gitignore and in the same syntax.
# `nova context files` lists what is left; `nova context why PATH` names the rule for a path.
#
# Hide more:
#   internal-data/
#   *.sqlite
#
# Hidden without any rule here: build/, dist/, vendor/, Python environments and caches.
# Bring one of them back, or something that .gitignore hides, with "!":
#   !vendor/
#   !generated/schema.ts
#
# Always hidden, whatever is written here: .git, .nova_agents, node_modules, private keys
# and .env files (but for .env.example and .env.sample).
"""
