"""The start of a chat: a list of sections, which share one budget by priority."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from posixpath import dirname

from nova_core.agent.facts import facts
from nova_core.agent.instructions import instructions
from nova_core.agent.notes import Notes
from nova_core.chat.items import FileLines, Said
from nova_core.chat.packing import Framing, weight
from nova_core.chat.room import LONG_MESSAGE
from nova_core.config.settings import LayeredSettings
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.history.setup import CONTEXT
from nova_core.masking.private_files import is_binary
from nova_core.outbound.gate import Cleared, Gate
from nova_core.project.dependencies import dependency_folders
from nova_core.project.files import ProjectFiles
from nova_core.project.tree import TREE_LEGEND, render_tree
from nova_core.protocol import prompts
from nova_core.protocol.segments import Segment
from nova_core.state.folder import NAME
from nova_core.system.files import long_path
from nova_core.tools.base import Job
from nova_core.tools.dispatch import Dispatcher
from nova_core.tools.kept_files import KeptFiles

_TREE_HEADING = f"The project's files. {TREE_LEGEND}"
_LEAST_TREE = 300
_LEAST_PER_NAME = 4
_TREE_BESIDE_CODE = 40  # beside likely code, the tree gets this fraction of a message
_MOST_TREE_BESIDE_CODE = 3000
_NEIGHBOURHOOD = 150  # at least: it also gets what the code leaves over
_FRAME = 120  # room for a heading and a fence
_MOST_NAMED = 20
_MOST_FOLDERS = 6
_MOST_LARGE = 8
_MOST_MEASURED = 5000
_LARGE_BYTES = 45_000
_NOT_SOURCE = (".svg", ".pdf", ".lock")
# A small box can't hold a name's every use, and only such a task is worth the words on `replace`.
_RENAMING = re.compile(r"(?i)\b(renam(e|ing)|renomme[rz]?|umbenennen|renombrar?)\b")


@dataclass(frozen=True)
class Section:
    priority: int
    """The lowest number is given its room first."""
    write: Callable[[int], list[Cleared]]
    """Gives the section's parts, within this many characters if it can be cut."""
    reserve: int = 0
    """The room that sections of a lower number must leave it."""


def fit(sections: Sequence[Section], budget: int) -> list[Cleared]:
    """The sections' parts, in the order of the list."""
    written: dict[Section, list[Cleared]] = {}
    for section in sorted(sections, key=lambda each: each.priority):
        reserved = sum(each.reserve for each in sections if each.priority > section.priority)
        written[section] = section.write(budget - reserved)
        budget -= weight(written[section])
    return [part for section in sections for part in written[section]]


@dataclass
class FirstMessage:
    dispatcher: Dispatcher
    kept_files: KeptFiles
    files: ProjectFiles
    notes: Notes
    settings: LayeredSettings
    ui: FrontEnd

    def framing(self, job: Job, limit: int) -> Framing:
        most = self.settings.config.protocol.segments_per_message
        more = prompts.SHORT_MORE_FOLLOWS if self._is_small(limit) else prompts.MORE_FOLLOWS
        return Framing(more, partial(self._opening, job, limit), most)

    def protocol(self, job: Job, limit: int) -> str:
        if self._is_small(limit) and not job.served:
            ways = self.dispatcher.described(job.rules, short=True)
            said = (item.text for item in job.outbox.items if isinstance(item, Said))
            if job.rules.offers("PATCH_READY") and any(map(_RENAMING.search, said)):
                ways.append(prompts.SHORT_RENAMING)
            return prompts.short_opening(ways)
        return prompts.opening(self.dispatcher.described(job.rules))

    def least(self, gate: Gate, protocol: str, room: int) -> int:
        """How much of a message's `room` the opening keeps when a question fills the rest."""
        return len(protocol) + weight(self._advice(gate)) + self._pages_and_tree(room)

    def beside_code(self, job: Job, limit: int) -> int:
        """How much of a message the opening keeps when likely code fills the rest."""
        words = self.protocol(job, limit) + prompts.LIKELY_CODE + self._facts(job)
        size = len(words) + weight(self._lendable(job.gate))
        if not self._is_small(limit):
            return size + self._pages_and_tree(limit)
        # In a small box code comes first, and the project's instructions give way.
        return size + min(self._pages_size(), limit // 8) + _NEIGHBOURHOOD

    def sections(
        self,
        gate: Gate,
        protocol: str,
        budget: int,
        attached: Sequence[FileLines] = (),
        *,
        with_tree: bool = True,
        small: bool = False,
    ) -> list[Section]:
        """How to reply, the project's instructions, and its tree, for `fit`."""
        words, guessed = [gate.words(protocol)], [item.path for item in attached if item.guessed]
        if guessed:
            words.append(gate.words(prompts.LIKELY_CODE))
        sections = [Section(0, lambda _: words), Section(1, partial(self._instructions, gate))]
        tree = partial(self._tree, gate, [item.path for item in attached])
        if with_tree and guessed and small:
            nearby = partial(self._neighbourhood, gate, guessed[0])
            sections.append(Section(3, nearby, _NEIGHBOURHOOD))
            sections.append(Section(0, lambda _: self._lendable(gate)))
        elif with_tree:
            # Long instructions leave the tree two fifths of the room, if it needs that much.
            share = (budget - weight(words)) * 2 // 5
            if guessed:
                share = min(share, _MOST_TREE_BESIDE_CODE)
                tree = partial(tree, most=_MOST_TREE_BESIDE_CODE)
            sections.append(Section(3, tree, self._tree_reserve(share)))
            # Beside likely code, the headings give the lengths of the files that matter.
            advice = self._lendable if guessed else self._advice
            sections.append(Section(2, lambda _: advice(gate)))
        return sections

    def _is_small(self, limit: int) -> bool:
        return min(limit, self.settings.config.protocol.max_context_chars) <= LONG_MESSAGE

    def _opening(self, job: Job, limit: int, budget: int) -> list[Cleared]:
        gate, rules, small = job.gate, job.rules, self._is_small(limit)
        may_read = rules.offers("NEED_FILES") and not rules.only_resources
        protocol = self.protocol(job, limit)
        if may_read and (known := self._facts(job)):
            protocol += f"\n\n{known}"
        sections = self.sections(
            gate, protocol, budget, job.outbox.files, with_tree=may_read, small=small
        )
        kept = Section(0, partial(self.kept_files.for_new_chat, job.id, gate))
        return fit([*sections, kept], budget)

    def _facts(self, job: Job) -> str:
        near = [item.path for item in job.outbox.files if not item.folder]
        known = facts(self.files, self.settings.config.tests, near)
        return known and f"The project: {known}"

    def _pages_and_tree(self, room: int) -> int:
        tree = self._tree_reserve(room // _TREE_BESIDE_CODE)
        return min(self._pages_size(), room // 3) + tree + _FRAME

    def _pages_size(self) -> int:
        return sum(len(path + heading + text) + _FRAME for path, heading, text in self._pages())

    def _neighbourhood(self, gate: Gate, path: str, room: int) -> list[Cleared]:
        """The whole tree if it is that short, or else the nearest folder with other files in it."""
        paths, size = self.files.paths(), min(room - _FRAME // 2, 4 * _NEIGHBOURHOOD)
        is_short = len(paths) * _LEAST_PER_NAME <= size and len(render_tree(paths)) <= size
        folder = "" if is_short else dirname(path)
        while folder and sum(x.startswith(f"{folder}/") for x in paths) == 1:
            folder = dirname(folder)
        listing = render_tree(paths, size, folder)
        legend = " (<N>: a folder of N files)" * ("/<" in listing)
        heading = gate.words("The project's files:" if is_short else f"Files nearby{legend}:")
        return [gate.output("tree", listing).below(heading, fence=True)] if listing else []

    def _tree_reserve(self, share: int) -> int:
        paths = self.files.paths()
        needed = share if len(paths) * _LEAST_PER_NAME > share else len(render_tree(paths))
        return max(min(needed, share), _LEAST_TREE) + 2 * _FRAME + len(_TREE_HEADING)

    def _tree(self, gate: Gate, near: list[str], room: int, most: int = 0) -> list[Cleared]:
        size = max(min(room - _FRAME - len(_TREE_HEADING), most or room), _LEAST_TREE)
        tree = gate.output("tree", render_tree(self.files.paths(), size, near=near))
        return [tree.below(gate.words(_TREE_HEADING), fence=True)]

    def _advice(self, gate: Gate) -> list[Cleared]:
        return [*self._large_files(gate), *self._lendable(gate)]

    def _lendable(self, gate: Gate) -> list[Cleared]:
        folders = list(dependency_folders(self.files))[:_MOST_FOLDERS]
        return [gate.words(prompts.dependencies(folders))] if folders else []

    def _large_files(self, gate: Gate) -> list[Cleared]:
        """The biggest files that a model might ask for whole, unaware of the cost."""
        paths, sizes = self.files.paths(), []
        for path in paths if len(paths) <= _MOST_MEASURED else ():
            with suppress(OSError):
                size = long_path(self.files.root / path).lstat().st_size
                if size > _LARGE_BYTES and not path.lower().endswith(_NOT_SOURCE):
                    sizes.append((size, path))
        texts = (x for x in sorted(sizes, reverse=True) if not is_binary(self.files.root / x[1]))
        largest = list(islice(texts, _MOST_LARGE))
        return [gate.words(prompts.large_files(largest))] if largest else []

    def _instructions(self, gate: Gate, room: int) -> list[Cleared]:
        parts: list[Cleared] = []
        pages, left_out = list(self._pages()), []
        for index, (path, heading, text) in enumerate(pages):
            # A long page leaves the later ones up to half of the room.
            later = sum(len(page[2]) + _FRAME for page in pages[index + 1 :])
            free = room - weight(parts)
            share = free - min(later, free // 2) - _FRAME - len(path)
            if share < min(len(text), _FRAME):
                left_out.append(path)
            elif (cleared := gate.writing("context", text, path)) is not None:
                shown = cleared.excerpt(_beginning(cleared.text, share))
                note = "" if shown.text == cleared.text else " (cut to fit)"
                parts.append(shown.below(gate.words(f"{heading}{note}:"), fence=True))
        if left_out:
            self.ui.report(events.LeftOut("instructions", left_out))
        if named := ", ".join(
            [p for p in left_out if not p.startswith((NAME, "../"))][:_MOST_NAMED]
        ):
            parts.append(gate.words(f"More instructions, to ask for if they apply: {named}"))
        return parts

    def _pages(self) -> Iterator[tuple[str, str, str]]:
        """Each page's path, heading and text, the nearest to the root first."""
        if text := self.notes.text():
            yield f"{NAME}/{CONTEXT}", f"{CONTEXT}, the user's notes on the project", text
        limit = self.settings.config.protocol.max_file_size_bytes
        for page, source, text in instructions(self.files, limit, self._warn):
            yield source, f"{page}, to follow in its folder unless the task says otherwise", text

    def _warn(self, message: str) -> None:
        self.ui.report(events.Trouble(message))


def _beginning(text: str, size: int) -> Segment:
    """It ends with a paragraph if it can, since half a rule may say something else."""
    seam = text.rfind("\n\n", size // 2, size) + 1 or text.rfind("\n", 0, size) + 1
    end = len(text) if len(text) <= size else seam or size
    return Segment(0, end, 1, text.count("\n", 0, end - 1) + 1)
