"""What a program has printed, made fit to send or to store."""

import re
import time

from nova_core.agent.runtime import Runtime

_PATH_WORD = re.compile(r"[\w./\\@+-]+")
_MOST_FILES = 5000
_SECONDS = 3
_DETAIL_CHARACTERS = 8000


def learn_project_secrets(runtime: Runtime, command: str, output: str) -> None:
    """A program may print a file's secret without the words by which a detector knows it.

    The files that are named come first, then the rest for as long as the time allows.
    """
    words = _PATH_WORD.findall(f"{command}\n{output}")
    names = {word.replace("\\", "/").rstrip(".").rpartition("/")[2] for word in words}
    paths = sorted(runtime.files.paths(), key=lambda path: path.rpartition("/")[2] not in names)
    deadline = time.process_time() + _SECONDS
    limit = runtime.config.protocol.max_file_size_bytes
    for path, text in runtime.texts(paths[:_MOST_FILES], limit):
        runtime.secrets.learn(text, path)
        if time.process_time() > deadline:
            break


def shortened(masked: str, limit: int = _DETAIL_CHARACTERS) -> str:
    """The start and the end of a long output. Mask it first, or a cut could split a secret."""
    if len(masked) <= limit:
        return masked
    return f"{masked[: limit // 4]}\n[...]\n{masked[-limit * 3 // 4 :]}"
