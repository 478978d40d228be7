"""From a reply's text to its requests, or to the precise reason why there are none."""

import re
from collections.abc import Callable, Collection
from functools import partial
from itertools import compress

from nova_core.contracts.providers import Reply
from nova_core.protocol.examples import around, quoted
from nova_core.protocol.extraction import PATCH_START, extract
from nova_core.protocol.plain import lookups_in
from nova_core.protocol.reasoning import without_reasoning
from nova_core.protocol.replies import ECHO, VERSION, BadReply, Done, Fields, Request, Unusable
from nova_core.protocol.splitting import (
    Schema,
    Schemas,
    requests_in,
    status_in,
    statuses_of,
    validated,
)

_Found = list[tuple[Fields, slice]]

_MOST_OBJECTS = 200
_EMPTY_FENCE = re.compile(
    r"^[ \t]*(`{3,})\w*[\s\[]*+\x00[\s\x00,\]]*\1[ \t]*$|\[\s*+\x00[\s\x00,]*\]", re.MULTILINE
)
_NOTHING = re.compile(r"(?!)")
_PLAIN_ECHO = re.compile(
    rf"^[ \t*`]*(?:{ECHO}|Message id)[ *`]*:[ *`]*(nova-[0-9a-f]+)[ .*`]*\s*\Z", re.MULTILINE
)
_QUOTED = "it reads as an example. To ask for it, put it in the code block that ends your reply"
_BARE = "the diff came without this status, so no file has changed"


class NoObject(BadReply):
    """The reply is all prose."""

    def __init__(self, prose: str) -> None:
        super().__init__('it holds no JSON object with a "status"')
        self.prose = prose.strip()


def readable_text(reply: Reply, max_bytes: int) -> str:
    if reply.cut:
        raise BadReply("it was cut off before its end, perhaps for its length")
    if len(reply.text.encode()) > max_bytes:
        raise BadReply(f"it is longer than the limit of {max_bytes:,} bytes")
    return reply.text


def parse_reply(text: str, message_id: str | None, schemas: Schemas) -> list[Request]:
    """All that a reply asks for, in the order written."""
    statuses = statuses_of(schemas)
    meant = re.compile(rf"nova-agent/|{ECHO}|status\W+({'|'.join(statuses)})")
    text, found, others = _objects(text, meant, partial(_protocol_rank, statuses))
    own = _not_quoted(text, found)
    values, prose = [value for value, _ in own], _prose(text, own, message_id)
    if any(value.get("protocol", VERSION) != VERSION for value in values):
        raise BadReply(f'"protocol" must be "{VERSION}"')
    bare = [schema.statuses[0] for schema in schemas if schema.is_bare_in(prose)]
    if not (values or bare):
        raise NoObject(prose)
    requests = requests_in(values or [{"status": bare[0]}], prose, schemas)
    if bare and not any(each.ends_task or each.status in bare for each in requests):
        requests.append(Unusable(status=bare[0], reason=_BARE, quoted=True))
    # The short form's reads stand beside a command or a patch as plain lines.
    owners = [schema for schema in schemas if schema.statuses[0] in bare]
    owners += [type(each) for each in requests if each.ends_task]
    if lookups := lookups_in(prose) and lookups_in(owners[0].beside(prose) if owners else prose):
        requests += requests_in(lookups, "", schemas)
    if any(schema.is_in(value) for value in others for schema in schemas):
        requests.append(Unusable(status="", reason='its object has no "status"', quoted=True))
    examples = (status_in(value) for value, _ in found if value not in values)
    named = dict.fromkeys(status for status in examples if status in statuses)
    return requests + [Unusable(status=each, reason=_QUOTED, quoted=True) for each in named]


def prose_in(text: str, schemas: Schemas) -> str:
    """What a readable reply says outside its objects."""
    text, found, _ = _objects(text, _NOTHING, partial(_protocol_rank, statuses_of(schemas)))
    return _prose(text, _not_quoted(text, found), None).strip()


def parse_as(text: str, message_id: str, schema: type[Schema]) -> Schema:
    """Read a reply in a plugin's own schema."""
    keys = tuple(field.alias or name for name, field in schema.model_fields.items())
    meant = re.compile(rf"[\"'“]({'|'.join(map(re.escape, (*keys, ECHO)))})[\"'”]\s*:")
    spelling = {key.lower(): key for key in (*keys, ECHO)}
    text, found, _ = _objects(
        text, meant, lambda each: sum(key.lower() in spelling for key in each)
    )
    if not found:
        raise BadReply(f"it holds no JSON object with the keys {', '.join(keys)}")
    if not _all_alike(found):
        raise BadReply("it holds two JSON objects that differ, and Nova acts on exactly one")
    value, rest = found[0][0], _prose(text, found, message_id)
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
    objects, end = extract(text).objects, text.rstrip().rstrip("`").rstrip()
    if not objects or message_id not in text or PATCH_START.search(text, objects[-1][1].stop):
        return False
    in_list = text[: objects[-1][1].start].rstrip().endswith(("[", ","))
    requests = reply if isinstance(reply, list) else []
    open_ended = any(isinstance(each, Done) and not each.summary for each in requests)
    return end.endswith("]" if in_list else "}") and not open_ended


def _protocol_rank(statuses: Collection[str], value: Fields) -> int:
    names_protocol = str(value.get("protocol")).startswith("nova-agent")
    if names_protocol or ECHO in value or str(value.get("status")) in statuses:
        return 2
    if (status := status_in(value)) not in statuses:
        return 0
    return 1 if status == "DONE" else 2  # {"status": "done"} may be a sample of anything


def _objects(
    text: str, meant: re.Pattern[str], rank: Callable[[Fields], int]
) -> tuple[str, _Found, list[Fields]]:
    """The text that counts, the objects for Nova, and the others.

    `meant` tells a broken one from a sample.
    """
    text = text.replace("\r\n", "\n").replace("\0", "\ufffd")
    text = without_reasoning(text)
    found = extract(text)
    for broken in found.broken:
        if meant.search(broken.text):
            raise BadReply(f"its JSON is invalid: {broken.problem}")
    best = max((rank(value) for value, _ in found.objects), default=0)
    ours = [(value, span) for value, span in found.objects if best and rank(value) == best]
    if len(ours) > _MOST_OBJECTS:
        raise BadReply(f"it holds more than {_MOST_OBJECTS} JSON objects")
    return text, ours, [value for value, _ in found.objects if rank(value) < best]


def _all_alike(found: _Found) -> bool:
    return all(value == found[0][0] for value, _ in found)


def _not_quoted(text: str, found: _Found) -> _Found:
    if _all_alike(found):
        return found
    if own := list(compress(found, (not each for each in quoted(text, found)))):
        return own
    raise BadReply("each of its JSON objects reads as an example")


def _prose(text: str, own: _Found, message_id: str | None) -> str:
    """The text around the reply's own objects, once none of them has proved stale."""
    rest = "\0".join(around(text, [span for _, span in own]))
    for echo in [*(value.get(ECHO) for value, _ in own), *_PLAIN_ECHO.findall(rest)]:
        if message_id and echo and message_id not in str(echo):
            raise BadReply(f"it answers the message {echo}, not {message_id}")
    rest = _PLAIN_ECHO.sub("", rest)
    return _EMPTY_FENCE.sub("", rest).replace("\0", "")
