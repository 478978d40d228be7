"""The `charset` and `end_of_line` that `.editorconfig` files give to a path.

The EditorConfig library translates the patterns, and RE2 matches them in linear time. The
library's own reader would follow a clone's links, give up at one bad line, and read every file
again for each path.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from nova_core.errors import NovaError
from nova_core.system.text import decode_text
from nova_core.visibility.paths import read_regular

NAME = ".editorconfig"
_MOST_BYTES = 1024 * 1024
_LONGEST_PATTERN = 1024
_SECTION = re.compile(r"\[(.+)\](?:\s*[#;].*)?")
_SETTING = re.compile(
    r'(root|charset|end_of_line)\s*[=:]\s*"?([\w-]+)"?(?:\s+[#;].*)?', re.IGNORECASE
)


@dataclass(frozen=True)
class _Rule:
    file: Path
    matches: Callable[[str], bool]
    key: str
    value: str


class EditorConfig:
    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._by_folder: dict[Path, list[_Rule]] = {}

    def setting(self, file: Path, key: str) -> tuple[str, Path] | None:
        """The value in force, and the file that gives it."""
        for rule in reversed(self._rules(file.parent)):
            folder = rule.file.parent.as_posix().rstrip("/")
            if rule.key == key and rule.matches(file.as_posix()[len(folder) :]):
                return rule.value, rule.file
        return None

    def _rules(self, folder: Path) -> list[_Rule]:
        """Those of the folder and of the folders above it. A later one wins."""
        if folder not in self._by_folder:
            rules, is_top = self._read(folder / NAME)
            above = [] if is_top or folder == folder.parent else self._rules(folder.parent)
            self._by_folder[folder] = above + rules
        return self._by_folder[folder]

    def _read(self, file: Path) -> tuple[list[_Rule], bool]:
        try:
            text = decode_text(read_regular(file, _MOST_BYTES, str(file)) or b"")
        except NovaError as error:
            self._warn(f"{file} is ignored: {error}")
            return [], False
        rules, is_top, pattern = [], False, None
        for line in map(str.strip, text.split("\n")):
            if section := _SECTION.fullmatch(line):
                pattern = section[1]
            elif setting := _SETTING.fullmatch(line):
                key, value = setting[1].lower(), setting[2].lower()
                is_top |= (pattern, key, value) == (None, "root", "true")
                if pattern and key != "root" and (matches := _matcher(pattern)):
                    rules.append(_Rule(file, matches, key, value))
        return rules, is_top


def _matcher(pattern: str) -> Callable[[str], bool] | None:
    """A test for paths that begin with `/`, or None if the pattern is malformed."""
    import re2
    from editorconfig.fnmatch import translate

    if len(pattern) > _LONGEST_PATTERN:
        return None
    options = re2.Options()
    options.log_errors = False
    with suppress(re2.error, RecursionError):
        start = "/" if "/" in pattern else "/**/"
        expression, ranges = translate(start + pattern.removeprefix("/"), nested=True)
        compiled = re2.compile(expression, options)

        def matches(path: str) -> bool:
            found = compiled.fullmatch(path.encode(errors="replace").decode())
            numbers = zip(found.groups() if found else (), ranges, strict=False)
            return bool(found) and all(low <= int(n) <= high for n, (low, high) in numbers if n)

        return matches
    return None
