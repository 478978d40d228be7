"""From the objects of a reply to its requests. One object may have the fields of several."""

import re
from collections.abc import Iterator, Sequence
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from nova_core.protocol.replies import BadReply, Fields, Request, Unusable
from nova_core.protocol.unknown_keys import listed, respelt, unexplained

Schema = TypeVar("Schema", bound=BaseModel)
Schemas = Sequence[type[Request]]
_Part = tuple[type[Request], Fields]


def statuses_of(schemas: Schemas) -> dict[str, type[Request]]:
    return {status: schema for schema in schemas for status in schema.statuses}


def status_in(value: Fields) -> str:
    """Of several that are listed the first, since the fields tell the rest."""
    written = str(value.get("status")).replace("\\", "").strip("[]' ").upper()
    return re.sub(r"[\s-]+", "_", re.split(r"\s*['|,+&]", written)[0].strip())


def requests_in(values: Sequence[Fields], prose: str, schemas: Schemas) -> list[Request]:
    """In the order written. Raises `BadReply` if not one of them can be used."""
    objects = [each for value in values for each in _unnested(value, schemas)]
    parts = [part for value in objects for part in _parts(value, prose, schemas)]
    # What stands outside the objects is the patch's, if there is one.
    owner = next((schema for schema, _ in parts if schema.acts and schema.ends_task), None)
    requests, faults = list[Request](), []
    for schema, fields in parts:
        try:
            own = prose if owner in (None, schema) else ""
            requests.append(validated(schema, schema.completed(fields, own)))
        except BadReply as error:
            requests.append(Unusable(status=fields["status"], reason=str(error)))
            faults.append(error)
    if all(isinstance(each, Unusable) for each in requests):
        raise faults[0] if faults else BadReply(requests[0].reason)
    return requests


def validated(schema: type[Schema], fields: Fields) -> Schema:
    try:
        return schema.model_validate(fields)
    except ValidationError as error:
        problems = [
            f"{'.'.join(map(str, each['loc']))}: {each['msg'].removeprefix('Value error, ')}"
            for each in error.errors()[:10]
        ]
        raise BadReply("; ".join(problem.removeprefix(": ") for problem in problems)) from error


def _unnested(value: Fields, schemas: Schemas) -> list[Fields]:
    """An object, and those that it holds under a key of its own, such as "requests"."""
    outer, inner, known = Fields(), list[Fields](), statuses_of(schemas)
    for key, held in value.items():
        items = held if isinstance(held, list) else [held]
        are_requests = all(isinstance(x, dict) and str(x.get("status")) in known for x in items)
        if items and are_requests and "example" not in key.lower():
            inner += items
        else:
            outer[key] = held
    if not inner or status_in(outer) in known:
        return [outer, *inner]
    return [outer | each for each in inner]


def _parts(value: Fields, prose: str, schemas: Schemas) -> Iterator[_Part]:
    by_status = statuses_of(schemas)
    keys = [key for schema in schemas for key in (*schema.own_keys(), *schema.synonyms)]
    fields = respelt(value, keys)
    if (named := by_status.get(status := status_in(fields))) is None:
        yield Unusable, {"status": "", "reason": f'"status" must be one of {", ".join(by_status)}'}
        return
    made = [schema for schema in schemas if schema is named or schema.is_in(fields)]
    about = {key for schema in made for key in schema.described_by(fields, prose)}
    asking = {key: each for key, each in fields.items() if key not in about}
    riders = [schema for schema in made if schema is not named and schema.is_in(asking)]
    taken = {key for schema in riders for key in schema.own_keys()}
    for synonym, key in named.synonyms.items():
        if fields.get(synonym) and not fields.get(key) and synonym not in taken:
            fields[key] = fields.pop(synonym)
    stands = not (riders and named.asked_by) or named.ends_task or named.is_in(fields)
    present = [*[named] * stands, *riders]
    known = {key for schema in present for key in schema.own_keys()}
    for schema in present:
        # An unknown key could be meant for any of them.
        others = known - schema.own_keys()
        own = {key: each for key, each in fields.items() if key not in others}
        own["status"] = status if schema is named else schema.statuses[0]
        yield from ((schema, each) for each in schema.each_in(own))
    is_answered = named.asked_by and not any(schema.acts for schema in present)
    if is_answered and (ignored := unexplained(fields, known)):
        yield Unusable, {"status": "", "reason": f"Nova doesn't know {listed(ignored)}"}
