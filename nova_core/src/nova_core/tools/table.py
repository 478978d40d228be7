"""The kinds of request, and the order in which those of one reply are answered."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import groupby

from nova_core.changes.replacing import Replacement
from nova_core.errors import NovaError
from nova_core.protocol.parsing import parse_reply
from nova_core.protocol.replies import BadReply, Done, Receipt, Request, Unusable
from nova_core.protocol.splitting import requests_in, statuses_of
from nova_core.protocol.unknown_keys import UnknownKey
from nova_core.tools.ask import AskRequest
from nova_core.tools.patch import PatchRequest
from nova_core.tools.read import ReadRequest
from nova_core.tools.run import RunRequest
from nova_core.tools.search import SearchRequest

SCHEMAS = (ReadRequest, SearchRequest, AskRequest, RunRequest, PatchRequest, Receipt, Done)
"""The requests that ride on another's object follow it in this order."""

_MOST_REQUESTS = 20
_PATCH_STATUS = re.compile(r'"status"\s*:\s*"PATCH_READY"')


def parse_requests(text: str, message_id: str | None) -> list[Request]:
    return _arranged(parse_reply(text, message_id, SCHEMAS))


def requests_from(fields: Mapping[str, object]) -> list[Request]:
    """For an object that came as data, and so has no prose round it."""
    return _arranged(requests_in([dict(fields)], "", SCHEMAS))


def statuses(wanted: Collection[str] | None = None) -> list[str]:
    """Every status that a reply may have, or only the `wanted` ones."""
    known = statuses_of(SCHEMAS)
    names = set(known if wanted is None else [wanted] if isinstance(wanted, str) else wanted)
    if unknown := ", ".join(sorted(map(repr, names.difference(known)))):
        raise NovaError(f"There is no state {unknown}. Choose from: {', '.join(known)}.")
    return [status for status in known if status in names]


def patch_in_reply(text: str) -> tuple[str, str, list[Replacement]]:
    """The patch, its summary and its replacements, from a protocol reply or any other text."""
    has_status = _PATCH_STATUS.search(text)
    try:
        requests = parse_requests(text, None)
    except BadReply as error:
        is_json = has_status and text.lstrip().startswith(("{", "```json"))
        if is_json or isinstance(error, UnknownKey) or len(_PATCH_STATUS.findall(text)) > 1:
            raise NovaError(f"The reply can't be used: {error}.") from error
        return text, "", []
    reply = next((each for each in requests if each.status == "PATCH_READY"), None)
    if isinstance(reply, Unusable) and not reply.quoted:
        raise NovaError(f"The reply can't be used: {reply.reason}.")
    if not isinstance(reply, PatchRequest):
        return text, "", []
    patch = reply.patch if reply.replace or has_status else text
    others = [each.name for each in requests if each is not reply]
    untouched = {"Suggested tests, not run": reply.tests, "Also asked for, not done": others}
    if patch.endswith("```"):
        patch += "".join(f"\n\n{what}: {'; '.join(x)}" for what, x in untouched.items() if x)
    return patch, reply.summary or reply.reason, reply.replace


def _arranged(written: Sequence[Request]) -> list[Request]:
    """Receipts, reads, searches, then the rest as it was written, and DONE at the end."""
    requests = _without_repeats(written)
    if sum(each.status == "PATCH_READY" for each in requests) > 1:
        raise BadReply("it holds two patches, and Nova acts on exactly one")
    requests = _with_one_read(_with_one_ending(requests))
    if len(requests) > _MOST_REQUESTS:
        raise BadReply(f"it holds more than {_MOST_REQUESTS} requests")
    if not all(each.ends_task or (isinstance(each, RunRequest) and each.last) for each in requests):
        # A message follows anyway, so it takes every command's output along.
        requests = [
            each.model_copy(update={"last": False}) if isinstance(each, RunRequest) else each
            for each in requests
        ]
    return sorted(requests, key=_rank)


def _rank(request: Request) -> tuple[bool, ...]:
    is_later = not isinstance(request, Receipt), not request.only_looks, isinstance(request, Done)
    return *is_later, isinstance(request, SearchRequest)


def _without_repeats(requests: Sequence[Request]) -> list[Request]:
    """A model may say a thing twice, or its whole list. With others between, it means both."""
    kept = [next(same) for _, same in groupby(requests, lambda x: (x.status, x.identity() or x))]
    half = kept[: len(kept) // 2]
    return half if half * 2 == kept else kept


def _with_one_ending(requests: list[Request]) -> list[Request]:
    """Leave out what asks for nothing beside the others, so that it can't prolong the task."""
    endings = [each for each in requests if each.ends_task]
    asking = [each for each in requests if each.status != "FILE_RECEIVED"] or requests[:1]
    if not endings:
        return asking
    ending = next((each for each in endings if isinstance(each, PatchRequest)), endings[-1])
    summary = next((each.summary for each in endings if isinstance(each, Done)), "")
    if isinstance(ending, PatchRequest) and not ending.summary:
        ending = ending.model_copy(update={"summary": summary})
    return [
        ending if each.ends_task else each
        for each in asking
        if not (isinstance(each, Receipt) or (isinstance(each, Unusable) and each.quoted))
        and not (isinstance(each, Done) and each is not ending)
    ]


def _with_one_read(requests: list[Request]) -> list[Request]:
    """The limits on files, and the question about their cost, are for a whole reply."""
    if len(reads := [each for each in requests if isinstance(each, ReadRequest)]) < 2:
        return requests
    files = [name for each in reads for name in each.files]
    definitions = [name for each in reads for name in each.definitions]
    read = ReadRequest(status="NEED_FILES", files=files, definitions=definitions)
    return [read, *(each for each in requests if not isinstance(each, ReadRequest))]
