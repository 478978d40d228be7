"""The comments by which a file tells a detector to pass a line by. A clone can bring them."""

import re

_COMMENT = re.compile(
    r"(?:nova|gitleaks|betterleaks):allow|(?:kingfisher|trufflehog):ignore|ggignore"
    r"|pragma: ?(?:allow|white)list|secretlint-disable",
    re.IGNORECASE,
)
UNTRUSTED = "Allow comments count only after `nova trust`."
_HINTS = (":allow", ":ignore", "ggignore", "pragma:", "secretlint")


def has_allow_comment(text: str) -> bool:
    lower = text.lower()  # many times quicker than the expression
    return any(hint in lower for hint in _HINTS) and bool(_COMMENT.search(text))


def without_allow_comments(text: str) -> str:
    """The text at the same length, in which no detector finds one."""
    return _COMMENT.sub(lambda comment: f"{comment[0][:-1]}_", text)
