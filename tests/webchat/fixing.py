"""A small bug, and the replies that mend it."""

import difflib

from tests.webchat.stand_in import Answer, fenced

BUGGY = "def add(a, b):\n    return a - b  # __sum__ of `a` & *b*\n"
FIXED = BUGGY.replace("a - b", "a + b")
DIFF = "\n".join(
    difflib.unified_diff(
        BUGGY.splitlines(), FIXED.splitlines(), "a/calc.py", "b/calc.py", lineterm=""
    )
)
READ = {"status": "NEED_FILES", "files": ["calc.py"]}
PATCH = {"status": "PATCH_READY", "summary": "Add."}


def written(reply, patch="", object_first=True):
    blocks = [fenced(reply), *([f"```diff\n{patch}\n```"] if patch else [])]
    return "\n\n".join(blocks if object_first else reversed(blocks))


def echoing(reply, patch="", object_first=True, **arrival):
    def answer(question):
        echo = {"acknowledgedMessageId": question.split()[-1]}
        return Answer(written(reply | echo, patch, object_first), **arrival)

    return answer
