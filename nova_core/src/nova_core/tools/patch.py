"""PATCH_READY: checking and storing a patch, or telling the model every reason why not."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import groupby, takewhile
from typing import Annotated, Any

from pydantic import BeforeValidator

from nova_core.changes.planning import PatchTarget, Planner
from nova_core.changes.preparing import Preparer
from nova_core.changes.replacing import Replacement
from nova_core.chat.attachments import Attachments
from nova_core.chat.items import Output
from nova_core.config.settings import LayeredSettings
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.errors import PatchRefused
from nova_core.masking.secrets import Secrets
from nova_core.outbound.gate import Cleared, Gate
from nova_core.patching.drafts import starts_afresh
from nova_core.patching.edits import UNMARKED
from nova_core.patching.read.reply import read_reply
from nova_core.project.files import ProjectFiles
from nova_core.protocol.extraction import PATCH_START
from nova_core.protocol.patch_text import patch_text
from nova_core.protocol.plain import lookups_in
from nova_core.protocol.replies import ECHO, BadReply, Fields, Flag, Request, Text, as_list
from nova_core.protocol.unknown_keys import UnknownKey, respelt, steers, unexplained
from nova_core.state.log import RunLog
from nova_core.system.display import FENCE
from nova_core.tools.base import Job, Result, Tool
from nova_core.tools.kept_files import KeptFiles, what_to_resend

_MOST_SUGGESTIONS = 20
_HEADER = re.compile(r"^\+\+\+ (?:b/)?(?!/dev/null)([^\t\n]+)", re.MULTILINE)
_NAMES_FILES = re.compile(r"file|path", re.IGNORECASE)
_LABELS = ("type", "format", "language", "breaking", "testCommand", "nextSteps", "last")
_REPLACEMENT_KEYS = ("find", "with", "paths", "wholeWord")
_REFUSAL = "Nova refused the patch and changed nothing. Mend every point below. {}"
_DROPPED = "The model starts afresh, so its earlier changes to {} are not part of this."


def _suggestions(value: Any) -> list[str]:
    """They are only offered, so a malformed one is not worth a message."""
    return [item for item in as_list(value) if isinstance(item, str)][:_MOST_SUGGESTIONS]


def _one_command(value: Any) -> str:
    _refuse_unknown_keys(value, ("command",), "the last command")
    return " && ".join(_suggestions(value))


def _replacements(value: Any) -> Any:
    items = value if isinstance(value, list) else [value]
    items = [respelt(x, _REPLACEMENT_KEYS) if isinstance(x, dict) else x for x in items]
    for item in items:
        if isinstance(item, dict) and "path" in item and not item.get("paths"):
            item["paths"] = item.pop("path")
    _refuse_unknown_keys(items, _REPLACEMENT_KEYS, "what is replaced")
    return items


def _refuse_unknown_keys(value: Any, known: Collection[str], changed: str) -> None:
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, dict) and (unknown := unexplained(item, known)):
            raise UnknownKey(unknown, changed)


def _only_describes(key: str, value: Any, patch: str) -> bool:
    """Whether an unknown key lists all of the patch's files, or holds words for the person."""
    items = as_list(value)
    if steers(key) or not all(isinstance(item, str) for item in items):
        return False
    if not _NAMES_FILES.search(key):
        return all(" " in item.strip() or not item.isascii() for item in items)
    named = {name.strip() for name in _HEADER.findall(patch)}
    return named <= set(items) and all(item in patch for item in items)


class PatchRequest(Request):
    statuses = ("PATCH_READY",)
    asked_by = ("patch", "diff", "replace")
    acts = ends_task = True

    summary: Text = ""
    patch: Text = ""
    replace: Annotated[list[Replacement], BeforeValidator(_replacements)] = []
    tests: Annotated[list[str], BeforeValidator(_suggestions)] = []
    last_command: Annotated[str, BeforeValidator(_one_command)] = ""
    afresh: Flag = False
    """Nothing of earlier replies is to join this patch."""

    @classmethod
    def is_in(cls, fields: Fields) -> bool:
        return bool(PATCH_START.search(_inside(fields)) or fields.get("replace"))

    @classmethod
    def is_bare_in(cls, prose: str) -> bool:
        return bool(PATCH_START.search(prose))

    @classmethod
    def beside(cls, prose: str) -> str:
        """A block of code counts only if it is all requests, since Fortran has a READ too."""
        reading, kept = read_reply(prose), []
        for is_code, rows in groupby(sorted(reading.prose), reading.code_rows.__contains__):
            lines = [x for row in rows if (x := reading.prose[row]).strip() and not FENCE.match(x)]
            kept += lines if not is_code or all(map(lookups_in, lines)) else []
        for hunk in (x for edit in reading.edits for x in edit.hunks if not x.enclosed):
            ending = takewhile(lambda line: line.mark == UNMARKED, reversed(hunk.lines))
            kept += [line.text for line in ending][::-1]
        return "\n".join(kept)

    @classmethod
    def described_by(cls, fields: Fields, prose: str) -> Collection[str]:
        """`files` is a read only if it names a file that this change is not about."""
        names, patch = fields.get("files", []), _inside(fields) + prose
        names = names if isinstance(names, list) else [names]
        reads = any(isinstance(name, str) and name not in patch for name in names)
        if fields.get("replace"):  # either may be meant to narrow it
            return ("files", "patterns")
        return () if reads else ("files",)

    @classmethod
    def completed(cls, fields: Fields, prose: str) -> Fields:
        known, replaces = {*cls.own_keys(), "protocol", ECHO}, bool(fields.get("replace"))
        extra = {key: value for key, value in fields.items() if key not in known}
        if fields.get("summary") and fields.get("reason") not in (None, fields["summary"]):
            extra["reason"] = fields["reason"]  # without a summary, it serves as that
        if fields.get("patch") and fields.get("diff") not in (None, "", fields["patch"]):
            raise BadReply('it holds one patch in "patch" and another in "diff"; send only one')
        patch = patch_text(fields.get("patch") or fields.get("diff") or "", extra, prose, replaces)
        unknown = unexplained(extra, _LABELS)
        if not replaces:  # which has no bounds but those that it states
            unknown = [key for key in unknown if not _only_describes(key, extra[key], str(patch))]
        if unknown:
            raise UnknownKey(unknown, "what is written")
        return fields | {"patch": patch}

    @property
    def name(self) -> str:
        return "the patch"


def _inside(fields: Fields) -> str:
    return "\n".join(map(str, as_list(fields.get("patch") or fields.get("diff") or "")))


@dataclass
class Patch(Tool[PatchRequest]):
    schema = PatchRequest

    planner: Planner
    preparer: Preparer
    kept_files: KeptFiles
    attachments: Attachments
    files: ProjectFiles
    secrets: Secrets
    settings: LayeredSettings
    ui: FrontEnd
    log: RunLog

    def prompt(self) -> str:
        tests = ", and Nova then runs the project's tests" if self.settings.config.tests else ""
        return (
            'PATCH_READY: "summary", optional "tests" (commands to suggest). Before the JSON, give'
            " the whole change as a unified diff in one code block, fenced with four backticks:"
            " `--- a/path`, `+++ b/path`, `@@` (line numbers are optional), /dev/null for a new or"
            " deleted file, Git's `rename from`/`rename to`. Copy context exactly, enough to fit"
            f" one place only. Never abbreviate code. The user reviews it{tests}. If it fails, you"
            ' hear why and may patch again. For a rename across files, give "replace": [{"find",'
            ' "with", "paths" (globs), "wholeWord" (bool)}]: plain text, in files that you need'
            " not read. A diff beside it is against today's files, and its added lines stay as"
            ' written. Optional "lastCommand" (to install, build or test) runs once it is applied.'
        )

    def short_prompt(self) -> str:
        return (
            "a summary, and the whole change in one unified ````diff block:"
            " `--- a/path`, `+++ b/path`, bare `@@`, exact context that fits one place, no"
            " abbreviation. If it fails, you may patch again"
        )

    def handle(self, request: PatchRequest, job: Job) -> Result:
        earlier = self.kept_files.of(job.id)
        known, only_read_files = job.thread.chat.known, job.rules.only_read_files
        target = PatchTarget(self.files, known, only_read_files, merges_edits=not job.served)
        if earlier and not _starts_afresh(request):
            target.kept = earlier
        try:
            plan = self.planner.plan(request.patch, target, request.replace)
            job.private_warnings |= {each.words for each in plan.omissions if each.private}
            dropped = {path for each in earlier for path in each.good if not target.kept}
            dropped -= {change.path for change in plan.changes}
            operation = self.preparer.store_plan(
                plan,
                request.summary or request.reason or job.thread.title,
                target,
                [_DROPPED.format(", ".join(sorted(dropped)))] if dropped else [],
                last_command=self.secrets.mask(request.last_command.strip(), doubtful=False),
                session=job.id,
                provider=job.thread.provider,
                suggested_tests=[self.secrets.redact(each) for each in request.tests],
                verdicts=job.rules.objections,
            )
        except PatchRefused as refusal:
            return self._send_back(refusal, target, job)
        # Until the patch is decided, since faults may yet send some of its files back.
        self.kept_files.keep(job.id, () if request.replace or job.served else plan.kept)
        return Result("prepared", operation=operation)

    def _send_back(self, refusal: PatchRefused, target: PatchTarget, job: Job) -> Result:
        kept = () if job.served else refusal.kept
        self.kept_files.keep(job.id, kept)
        title = _REFUSAL.format(what_to_resend(kept))
        told = Output.of(title, _cleared(refusal, target, job.gate), lasting=False)
        good = [path for each in kept for path in each.good]
        self.ui.report(events.PatchSentBack([each.reason for each in refusal.problems], good))
        self.log.write("refuse", f"{len(refusal.problems)} problem(s)")
        return Result("refused", [told, *self.attachments.for_model(job.thread, target.stale())])


def _starts_afresh(request: PatchRequest) -> bool:
    """The field decides. Words count only for a model that has not used it."""
    if "afresh" in request.model_fields_set:
        return request.afresh
    reading = read_reply(request.patch)
    prose = [line for row, line in reading.prose.items() if row not in reading.code_rows]
    return starts_afresh([request.summary, request.reason, *prose])


def _cleared(refusal: PatchRefused, target: PatchTarget, gate: Gate) -> Cleared:
    """The problems, without any line of a file that the person has withheld."""
    withheld = {path for path, data in target.opened.items() if not gate.may_quote(path, data)}
    problems = [each.reason if each.path in withheld else str(each) for each in refusal.problems]
    quoted = [each for file in target.opened.items() for each in target.files.forms.quotable(*file)]
    return gate.output("refusal", "\n\n".join(problems), quoted)
