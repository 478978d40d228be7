"""The command that runs only some test files, for the test programs of JavaScript and Go."""

import json
import shlex
from collections.abc import Sequence
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from nova_core.api import NovaError, read_text

_SCRIPT_ENDINGS = (".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx")
_TAKES_A_PATH = {"-r", "--require", "--import", "--loader", "-c", "--config", "--file"}
_TAKES_A_PATH |= {"--ignore", "--exclude", "--root", "--rootDir", "--dir"}


def narrowed(argv: Sequence[str], folder: Path, paths: Sequence[str]) -> list[str] | None:
    """It never names a file that the whole command would pass over."""
    if list(argv[:2]) == ["go", "test"] and "./..." in argv:
        packages = {f"./{PurePosixPath(path).parent}" for path in paths if path.endswith(".go")}
        return (
            [*(word for word in argv if word != "./..."), *sorted(packages)] if packages else None
        )
    program, *words = _package_script(argv, folder) or [x for x in argv if x != "npx"] or [""]
    paths = [path for path in paths if path.endswith(_SCRIPT_ENDINGS)]
    places = [
        word
        for before, word in zip(["", *words], words, strict=False)
        if before not in _TAKES_A_PATH
        and word[:1] != "-"
        and ("*" in word or (folder / word).exists())
    ]
    if program == "mocha" or places:
        deep = program != "mocha" or "--recursive" in words
        paths = [path for path in paths if any(_holds(x, path, deep) for x in places or ["test"])]
    if program in ("mocha", "jest", "vitest", "ava") and (folder / "node_modules/.bin").is_dir():
        program = f"node_modules/.bin/{program}"
    elif not (program == "node" and "--test" in words):
        return None
    return [program, *(word for word in words if word not in places), *paths] if paths else None


def _holds(place: str, path: str, deep: bool) -> bool:
    named, file = PurePosixPath(place), PurePosixPath(path)
    if "*" in place:
        return fnmatch(path, str(named).replace("**/", "*"))
    return named in (file, file.parent) or (deep and named in file.parents)


def _package_script(argv: Sequence[str], folder: Path) -> list[str] | None:
    """What `npm test` runs, if that is one plain command with nothing before it."""
    if [word for word in argv if word != "run"] not in (
        [x, "test"] for x in ("npm", "pnpm", "yarn")
    ):
        return None
    with suppress(NovaError, ValueError, KeyError, TypeError, AttributeError):
        scripts = json.loads(read_text(folder / "package.json"))["scripts"]
        if "pretest" not in scripts and set(scripts["test"]).isdisjoint("&|;<>$`\\%"):
            return shlex.split(scripts["test"])
    return None
