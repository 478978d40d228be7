"""What Nova hides by itself, with or without an ignore file. Letter case never matters here."""

# ruff: noqa: SIM905

from nova_core.visibility import backups

SAMPLES = ("example", "sample", "template", "tmpl", "tpl", "dist")

STORES = ".git .hg .svn .bzr .jj .nova_agents .nova-agent".split()

PROTECTED = [
    *STORES,
    *(".env", ".env[-._]*", ".env~"),
    *(f"!.env{middle}[-._]{word}" for word in SAMPLES for middle in ("", "[-._]*")),
    *".ssh .gnupg .aws .netrc _netrc .git-credentials .pgpass .pypirc".split(),
]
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

CACHES = """
__pycache__/ .pytest_cache/ .mypy_cache/ .ruff_cache/ .hypothesis/ .cache/ .gradle/
.parcel-cache/ .turbo/ .nyc_output/ .vs/ *.egg-info/
""".split()
"""Defaults that nobody would look for code in."""

DEFAULTS = [
    *CACHES,
    *"""
    build/ dist/ vendor/ bower_components/ .next/ .nuxt/ .svelte-kit/ htmlcov/ .terraform/
    .venv/ venv/ .tox/ .nox/ site-packages/ __pypackages__/ *.py[co] .DS_Store Thumbs.db
    """.split(),
]
"""Hidden until `.novaignore` brings them back. `generated` may find that one is source code."""

SECRET_FILES = [
    *"*?.env .envrc .flaskenv .dev.vars .npmrc *.tfstate *.tfstate.backup *.kdbx".split(),
    *".envrc[-._]* .dev.vars.* env.local env.bak env.backup env.old".split(),
    *(f"!{start}{word}.env" for word in SAMPLES for start in ("", "*[-._]")),
    *(f"!{start}*[-._]{word}" for word in SAMPLES for start in (".envrc", ".dev.vars")),
]
"""Private until a trusted `!` rule in `.novaignore` brings them back."""

EVERY_RULE = (*PROTECTED, *KEY_FILES, *DEPENDENCIES, *DEFAULTS, *SECRET_FILES, *backups.GLOBS)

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
# Hidden without any rule here: built and vendored code, Python environments and caches.
# Bring one of them back, or something that .gitignore hides, with "!":
#   !vendor/
#   !generated/schema.ts
#
# Always hidden, whatever is written here: .git, .nova_agents, node_modules, private keys
# and .env files (but for samples such as .env.example).
"""
