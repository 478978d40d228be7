"""From a reply's text to one model, or to the precise reason why there is none."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from nova_core.contracts.providers import Reply
from nova_core.errors import NovaError
from nova_core.protocol.extraction import PATCH_START, extract
from nova_core.protocol.reasoning import without_reasoning
from nova_core.protocol.replies import VERSION, Done, ModelReply

Schema = TypeVar("Schema", bound=BaseModel)

ECHO = "acknowledgedMessageId"
_EMPTY_FENCE = re.compile(r"^[ \t]*(`{3,})\w*\s*\x00\s*\1[ \t]*$", re.MULTILINE)


class BadReply(NovaError):
    """The model erred. The message says how, in words meant for the model."""


class NoObject(BadReply):
    """The reply is all prose."""


def readable_text(reply: Reply, max_bytes: int) -> str:
    if reply.cut:
        raise BadReply("it was cut off before its end, perhaps for its length")
    if len(reply.text.encode()) > max_bytes:
        raise BadReply(f"it is longer than the limit of {max_bytes:,} bytes")
    return reply.text


def parse_reply(
    text: str, message_id: str | None, schemas: Sequence[type[ModelReply]]
) -> ModelReply:
    by_status = {status: schema for schema in schemas for status in schema.statuses}
    meant = re.compile(rf"nova-agent/|{ECHO}|status\W+({'|'.join(by_status)})")
    value, rest = _one_object(text, message_id, meant, partial(_protocol_rank, by_status))
    fields = {key: each for key, each in (value or {}).items() if each is not None}
    if value is not None:
        if value.get("protocol", VERSION) != VERSION:
            raise BadReply(f'"protocol" must be "{VERSION}"')
        fields["status"] = _status(value)
        if fields["status"] not in by_status:
            raise BadReply(f'"status" must be one of {", ".join(by_status)}')
    claimant = next((each for each in schemas if each.claims(fields or None, rest)), None)
    if not (claimant or fields):
        raise NoObject('it holds no JSON object with a "status"')
    schema = claimant or by_status[fields["status"]]
    return validated(schema, schema.completed(fields, rest))


def parse_as(text: str, message_id: str, schema: type[Schema]) -> Schema:
    """Read a reply in a plugin's own schema."""
    keys = tuple(field.alias or name for name, field in schema.model_fields.items())
    meant = re.compile(rf"[\"'“]({'|'.join(map(re.escape, (*keys, ECHO)))})[\"'”]\s*:")
    spelling = {key.lower(): key for key in (*keys, ECHO)}
    value, rest = _one_object(
        text, message_id, meant, lambda each: sum(key.lower() in spelling for key in each)
    )
    if value is None:
        raise BadReply(f"it holds no JSON object with the keys {', '.join(keys)}")
    value = {key if key in keys else spelling.get(key.lower(), key): value[key] for key in value}
    takes_patch = "patch" in schema.model_fields and schema.model_fields["patch"].annotation is str
    if takes_patch and not value.get("patch") and PATCH_START.search(rest):
        value = value | {"patch": rest}  # as in a task, where a code block needs no escaping
    envelope = {ECHO, "protocol"} - set(keys)
    return validated(schema, {key: each for key, each in value.items() if key not in envelope})


def is_answer(text: str, message_id: str, parse: Callable[[str, str], object]) -> bool:
    """Whether a reply that may still be growing is certainly whole."""
    try:
        reply = parse(text, message_id)
    except BadReply:
        return False
    # A patch or an answer outside the object can be followed by more, so the object must be last.
    last = text.rstrip().rstrip("`").rstrip().endswith("}")
    open_ended = isinstance(reply, Done) and not reply.summary
    return message_id in text and last and not open_ended and not _patch_follows(text)


def _patch_follows(text: str) -> bool:
    objects = extract(text).objects
    return not objects or bool(PATCH_START.search(text, objects[-1][1].stop))


def _status(value: dict[str, Any]) -> str:
    return re.sub(r"[\s-]+", "_", str(value.get("status")).replace("\\", "").strip().upper())


def _protocol_rank(statuses: Collection[str], value: dict[str, Any]) -> int:
    names_protocol = str(value.get("protocol")).startswith("nova-agent")
    if names_protocol or ECHO in value or str(value.get("status")) in statuses:
        return 2
    return int(_status(value) in statuses)  # may be a sample, such as {"status": "done"}


def _one_object(
    text: str, message_id: str | None, meant: re.Pattern[str], rank: Callable[[dict[str, Any]], int]
) -> tuple[dict[str, Any] | None, str]:
    """The reply's own object and the text around it. `meant` tells a broken one from a sample."""
    text = text.replace("\r\n", "\n").replace("\0", "\ufffd")
    text = without_reasoning(text)
    found = extract(text)
    for broken in found.broken:
        if meant.search(broken.text):
            raise BadReply(f"its JSON is invalid: {broken.problem}")
    best = max((rank(value) for value, _ in found.objects), default=0)
    ours = [(value, span) for value, span in found.objects if best and rank(value) == best]
    if not ours:
        return None, text
    value = ours[0][0]
    receipts = all(_status(other) == "FILE_RECEIVED" for other, _ in ours)
    if not receipts and any(other != value for other, _ in ours):
        raise BadReply("it holds two JSON objects that differ, and Nova acts on exactly one")
    if message_id and (echo := value.get(ECHO)) and message_id not in str(echo):
        raise BadReply(f"it answers the message {echo}, not {message_id}")
    ends = [0, *(edge for _, span in ours for edge in (span.start, span.stop)), len(text)]
    rest = "\0".join(text[start:stop] for start, stop in zip(ends[::2], ends[1::2], strict=True))
    return value, _EMPTY_FENCE.sub("", rest).replace("\0", "")


def validated(schema: type[Schema], fields: dict[str, Any]) -> Schema:
    try:
        return schema.model_validate(fields)
    except ValidationError as error:
        problems = [
            f"{'.'.join(map(str, each['loc']))}: {each['msg'].removeprefix('Value error, ')}"
            for each in error.errors()[:10]
        ]
        raise BadReply("; ".join(problem.removeprefix(": ") for problem in problems)) from error
