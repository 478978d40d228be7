"""What a person points at with `@`: a file, a folder's files, their own changes, or an image."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from posixpath import splitext

from nova_core.chat.attachments import Attachments
from nova_core.chat.items import AnyItem, Note
from nova_core.chat.own_diff import OwnDiff
from nova_core.chat.pictures import Pictures, is_image_name
from nova_core.chat.thread import Thread
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.errors import NovaError
from nova_core.masking.secrets import DetectorFailed
from nova_core.project.files import ProjectFiles
from nova_core.project.nearby import near_matches
from nova_core.project.tree import is_minor
from nova_core.protocol.segments import split_range
from nova_core.system.display import one_line

_MENTION = re.compile(r'(?<![^\s(])@(?:"([^"\n]+)"|\'([^\'\n]+)\'|(\S+))')
# Pasted code: a fenced block, or a decorator with its arguments or the declaration that follows.
_CODE = re.compile(
    r"(?ms)^ *(```|~~~)[^`\n]*$.*?^ *\1"
    r"|^[ \t>+-]*+@(?!diff\b|staged\b)\w++(?=(?:\s++@[\w.]++){0,9}+(?:\("
    r"|\s++(?:async|class|def|export|fun|private|protected|public|static|void) [^\n]*[(:;{]))"
)
# What a terminal types when a file is dropped on it.
_DROPPED = re.compile(r"""(?<!\S)(?:(["'])((?:/|\w:\\).+?)\1|((?:/|\w:\\)(?:\\ |\S)+))""")
_CHANGES = re.compile(r"diff(?::(?P<base>.+))?|(?P<staged>staged)")
_FOLDERS_SHARE = 0.75  # of a message; the rest is for the instructions, the tree and the task
_PER_FILE = 100  # its heading and its fence


@dataclass
class Mentions:
    attachments: Attachments
    own_diff: OwnDiff
    pictures: Pictures
    files: ProjectFiles
    ui: FrontEnd

    def items(
        self,
        thread: Thread,
        text: str,
        named: Sequence[str] = (),
        *,
        strict: bool = False,
        may_lend: bool = True,
    ) -> list[AnyItem]:
        """What `text` mentions, and the `named` files. A mistake in a name is raised.

        With `strict`, so is an image or a diff that can't be had: the message would be wasted.
        Only the person's own words `may_lend` what is no visible part of the project.
        """
        images = filter(is_image_name, named)
        items = [item for name in images for item in self.pictures.items(thread, name)]
        names: list[str] = []
        lent: list[str] = []

        def add(get: Callable[[], Sequence[AnyItem]]) -> None:
            try:
                items.extend(get())
            except NovaError as error:
                if strict or isinstance(error, DetectorFailed):
                    raise
                self.ui.report(events.Trouble(str(error), once=False))

        named = [x for x in named if not (may_lend and self._lends(thread, x, lent, items, True))]
        for word in dict.fromkeys(_words(text)):
            if (changes := _CHANGES.fullmatch(word)) and word not in self.files.paths():
                add(partial(self.own_diff.items, thread, changes["base"], bool(changes["staged"])))
            elif may_lend and self._lends(thread, word, lent, items, False):
                continue
            elif meant := self._meant(word):
                names.append(meant)
        for name in filter(is_image_name, names):
            add(partial(self.pictures.items, thread, name))
        for name in _dropped_images(text):
            add(partial(self.pictures.offered, thread, name))
        folders = [each for each in names if each[-1] in "/\\" and self.files.is_folder(each)]
        names = [each for each in names if not (is_image_name(each) or each in folders)]
        required = [self._from_root(name) for name in named if not is_image_name(name)]
        names += self._within(folders, thread, [*required, *names], items)
        return [*items, *self.attachments.for_person(thread, required, [*names, *lent])]

    def _lends(
        self, thread: Thread, word: str, lent: list[str], items: list[AnyItem], required: bool
    ) -> bool:
        """Whether the word is about something to lend. Its full name then joins `lent`."""
        if is_image_name(word):
            return False
        try:
            name = self.attachments.lending.for_person(thread, word, items)
        except NovaError as error:
            if required:
                raise
            self.ui.report(events.Trouble(f"Not sent: {error}", once=False))
            return True
        lent.extend([name] if name else [])
        return bool(name)

    def _from_root(self, name: str) -> str:
        inside = Path(name).is_absolute() and Path(name).is_relative_to(self.files.root)
        return Path(name).relative_to(self.files.root).as_posix() if inside else name

    def _meant(self, word: str) -> str | None:
        """The path that an `@` word stands for. Some, such as decorators, are just words."""
        word = self._from_root(word)
        raw = split_range(word)[0]
        path, lines = raw.replace("\\", "/"), word[len(raw) :]
        if is_image_name(word) and (Path(word).is_absolute() or path.startswith(("~", "../"))):
            return word
        if not path or path.startswith("/"):
            return None
        if os.path.lexists(self.files.root / path):
            return word
        if len(found := self._ending_in(path)) == 1:
            return found[0] + lines
        if found:
            listed = one_line(", ".join(found), 400)
            self.ui.report(events.Trouble(f"Not sent: @{word} could be any of {listed}", False))
            return None
        near = near_matches(self.files.paths(), path) if (ending := splitext(path)[1]) else []
        misspelt = get_close_matches(ending, [splitext(each)[1] for each in near])
        return word if misspelt or is_image_name(word) else None

    def _ending_in(self, name: str) -> list[str]:
        """The files of this name, or the folders if it ends with a slash."""
        paths, end = self.files.paths(), f"/{name}"
        if name.endswith("/"):
            return sorted({path[: path.rindex(end) + len(end)] for path in paths if end in path})
        exact = [path for path in paths if path.endswith(end)]
        if exact or not splitext(name)[1]:
            return exact
        return [path for path in paths if f"/{path}".lower().endswith(end.lower())]

    def _within(
        self, folders: list[str], thread: Thread, named: list[str], items: list[AnyItem]
    ) -> list[str]:
        """The folders' text files that fit one message. `items` gets a note on the rest."""
        if not folders:
            return []
        starts = tuple(
            "" if not each.strip("./\\") else f"{self.files.resolve(each)}/" for each in folders
        )
        sizes = {path: self._size(path) for path in self.files.paths() if path.startswith(starts)}
        room = int(thread.chat.limit * _FOLDERS_SHARE) - sum(map(self._size, named))
        chosen, left_out = [], []
        for path in sorted(sizes, key=lambda each: (is_minor(each), sizes[each])):
            if sizes[path] > room:
                left_out.append(path)
            elif self._is_text(path):
                chosen.append(path)
                room -= sizes[path]
        if left_out:
            self.ui.report(events.LeftOut("mentioned", left_out))
            items.append(Note(text=f"Only some files of {', '.join(folders)} fit. Ask for others."))
        return sorted(chosen) + (folders if left_out or not chosen else [])

    def _size(self, path: str) -> int:
        with suppress(NovaError, OSError):
            return self.files.protected(path).stat().st_size + len(path) + _PER_FILE
        return 0

    def _is_text(self, path: str) -> bool:
        return any(self.files.texts([path]))


def _words(text: str) -> Iterator[str]:
    for double, single, bare in _MENTION.findall(_CODE.sub("", text)):
        yield double or single or bare.rstrip(".,;:!?)'\"`")


def _dropped_images(text: str) -> list[str]:
    names = (quoted or bare.replace("\\ ", " ") for _, quoted, bare in _DROPPED.findall(text))
    return [name for name in dict.fromkeys(names) if is_image_name(name) and os.path.isfile(name)]
