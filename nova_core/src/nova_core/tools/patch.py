"""PATCH_READY: checking and storing a patch, or telling the model every reason why not."""

import re
from dataclasses import dataclass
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
from nova_core.errors import NovaError, PatchRefused
from nova_core.masking.secrets import Secrets
from nova_core.outbound.gate import Cleared, Gate
from nova_core.patching.drafts import starts_afresh
from nova_core.patching.read.reply import read_reply
from nova_core.project.files import ProjectFiles
from nova_core.protocol.extraction import PATCH_START
from nova_core.protocol.parsing import ECHO, BadReply, parse_reply
from nova_core.protocol.patch_text import patch_text
from nova_core.protocol.replies import (
    Done,
    Fields,
    Flag,
    ModelReply,
    Text,
    as_list,
    first_given,
)
from nova_core.state.log import RunLog
from nova_core.tools.base import Result, Tool, Turn
from nova_core.tools.kept_files import KeptFiles, what_to_resend

_MOST_SUGGESTIONS = 20
_PATCH_STATUS = re.compile(r'"status"\s*:\s*"PATCH_READY"')
_REFUSAL = "Nova refused the patch and changed nothing. Mend every point below. {}"
_DROPPED = "The model starts afresh, so its earlier changes to {} are not part of this."


def _suggestions(value: Any) -> list[str]:
    """They are only offered, so a malformed one is not worth a message."""
    return [item for item in as_list(value) if isinstance(item, str)][:_MOST_SUGGESTIONS]


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, dict) else value


def _one_command(value: Any) -> str:
    return " && ".join(_suggestions(value))


class PatchRequest(ModelReply):
    statuses = ("PATCH_READY",)
    ends_transfers = True

    summary: Text = ""
    patch: Text = ""
    replace: Annotated[list[Replacement], BeforeValidator(_listed)] = []
    tests: Annotated[list[str], BeforeValidator(_suggestions)] = []
    last_command: Annotated[str, BeforeValidator(_one_command)] = ""
    afresh: Flag = False
    """Nothing of earlier replies is to join this patch."""

    @classmethod
    def claims(cls, fields: Fields | None, prose: str) -> bool:
        if fields is None:
            return bool(PATCH_START.search(prose))
        has_diff = PATCH_START.search(str(fields.get("patch", "")))
        return fields["status"] == "DONE" and bool(has_diff or fields.get("replace"))

    @classmethod
    def completed(cls, fields: Fields, prose: str) -> Fields:
        known = {*(each.alias for each in cls.model_fields.values()), "protocol", "diff", ECHO}
        extra = {key: value for key, value in fields.items() if key not in known}
        if fields.get("summary") and fields.get("reason") not in (None, fields["summary"]):
            extra["reason"] = fields["reason"]  # without a summary, it serves as that
        patch = patch_text(
            first_given(fields, "patch", "diff"), extra, prose, bool(fields.get("replace"))
        )
        return fields | {"status": "PATCH_READY", "patch": patch}


def patch_in_reply(text: str) -> tuple[str, str, list[Replacement]]:
    """The patch, its summary and its replacements, from a protocol reply or any other text."""
    try:
        reply = parse_reply(text, None, (PatchRequest, Done))
    except BadReply as error:
        if _PATCH_STATUS.search(text) and text.lstrip().startswith(("{", "```json")):
            raise NovaError(f"The reply can't be used: {error}.") from error
        return text, "", []
    if not isinstance(reply, PatchRequest):
        return text, "", []
    patch = reply.patch if reply.replace or _PATCH_STATUS.search(text) else text
    if reply.tests and patch.endswith("```"):
        patch += f"\n\nSuggested tests, not run: {'; '.join(reply.tests)}"
    return patch, reply.summary or reply.reason, reply.replace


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
            " `--- a/path`, `+++ b/path`, hunks that begin with `@@`, /dev/null for a new or"
            " deleted file, Git's `rename from`/`rename to` lines. Line numbers are optional. Copy"
            " context and removed lines exactly, with enough context to fit one place only. Never"
            f" abbreviate code. This ends the task: the user reviews it{tests}."
            ' For a rename across files, give "replace": [{"find", "with", "paths" (globs),'
            ' "wholeWord" (bool)}] instead of hunks: plain text, in files that you need not read. A'
            " diff beside it is against the files as they are now, and its added lines stay as"
            " you write them."
            ' Optional "lastCommand" (to install, build or test) runs once it is applied, if the'
            " user agrees, and you hear back only if it fails."
        )

    def handle(self, request: PatchRequest, turn: Turn) -> Result:
        earlier = self.kept_files.of(turn.task_id)
        known, only_read_files = turn.thread.chat.known, turn.limits.only_read_files
        target = PatchTarget(self.files, known, only_read_files, merges_edits=not turn.alone)
        if earlier and not _starts_afresh(request):
            target.kept = earlier
        try:
            plan = self.planner.plan(request.patch, target, request.replace)
            dropped = {path for each in earlier for path in each.good if not target.kept}
            dropped -= {change.path for change in plan.changes}
            operation = self.preparer.store_plan(
                plan,
                request.summary or request.reason or turn.task_title,
                target,
                [_DROPPED.format(", ".join(sorted(dropped)))] if dropped else [],
                last_command=self.secrets.mask(request.last_command.strip()),
                session=turn.task_id,
                provider=turn.thread.provider,
                suggested_tests=[self.secrets.redact(each) for each in request.tests],
                verdicts=turn.limits.objections,
            )
        except PatchRefused as refusal:
            return self._send_back(refusal, target, turn)
        # Until the patch is decided, since faults may yet send some of its files back.
        self.kept_files.keep(turn.task_id, () if request.replace or turn.alone else plan.kept)
        return Result("prepared", operation=operation)

    def _send_back(self, refusal: PatchRefused, target: PatchTarget, turn: Turn) -> Result:
        kept = () if turn.alone else refusal.kept
        self.kept_files.keep(turn.task_id, kept)
        title = _REFUSAL.format(what_to_resend(kept))
        told = Output.of(title, _cleared(refusal, target, turn.gate), lasting=False)
        good = [path for each in kept for path in each.good]
        self.ui.report(events.PatchSentBack([each.reason for each in refusal.problems], good))
        self.log.write("refuse", f"{len(refusal.problems)} problem(s)")
        return Result("refused", [told, *self.attachments.for_model(turn.thread, target.stale())])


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
