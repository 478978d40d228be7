"""The words by which the authors of skills refer to a skill's own folder."""

import os
import re

from nova_core.api import LentFolder

_FOLDER_WORDS = (
    r"(?:[^\W_]*[-_ ])*?skill[-_ ]?(?:base[-_ ]?)?(?:dir|directory|folder|home|path|root)"
    r"|(?:\w+_)?plugin_root"
)
VARIABLE = re.compile(
    rf"(?i:(?:\$env:|\$?\{{+|[$%<\[])(?:{_FOLDER_WORDS})\b[}}%>\]]*"
    rf"|(?:\{{+|<)(?:base[-_]?dir|(?:path[-_ ]to[-_ ])?(?:this[-_ ])?skill)[}}>]+|\$\{{baseDir\}})"
    rf"|(?<![\w$])(?:[A-Z]+_)*SKILL_(?:DIR|PATH|ROOT)(?=[/\\])"
)
"""Such as {baseDir}, ${CLAUDE_SKILL_DIR} and <skill-root>."""

_INSTALLED_AT = r"(?i:skill|plugin|path.to)"


def path_meant(lent: LentFolder, name: str) -> str | None:
    # Pages name the place where another tool installs them: ~/.claude/skills/NAME/...
    own_name = re.escape(lent.label.removesuffix(":/"))
    installed = re.match(rf"(?>.*?{_INSTALLED_AT}).*?/{own_name}/(.+)", name)
    if installed and ".." not in name and not os.path.lexists(lent.project_root / name):
        before_wildcards = re.sub(r"[^/]*[*?{].*", "", installed[1])
        if os.path.lexists(f"{lent.folder}/{before_wildcards}"):
            return installed[1]
    if (variable := VARIABLE.match(name)) and name[variable.end() :][:1] in ("", "/"):
        return name[variable.end() :].lstrip("/")
    return None
