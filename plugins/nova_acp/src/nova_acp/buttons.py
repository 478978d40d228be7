"""A question's choices as the options of a request for permission.

An editor that answers by itself takes the first option that allows, or the first that rejects. So
the most careful of each kind comes first.
"""

from dataclasses import dataclass

from acp import schema as s

from nova_core.api import Query, visible

OWN_WORDS = "\0"
TAKE = "Take the copied reply"
_KINDS: dict[str, s.PermissionOptionKind] = {
    "mask": "allow_once",
    "keep": "allow_once",
    "yes": "allow_once",
    "until exit": "allow_always",
    "always": "allow_always",
    "sandbox": "allow_always",
    "no": "reject_once",
    "never": "reject_always",
}


@dataclass(frozen=True)
class Button:
    answer: str
    option: s.PermissionOption


def _button(answer: str, name: str, kind: s.PermissionOptionKind, key: str = "") -> Button:
    return Button(answer, s.PermissionOption(option_id=key or answer, name=name, kind=kind))


FOR_A_REPLY = [
    _button("", TAKE, "allow_once", "take"),
    _button("/copy", "Copy the message again", "reject_once"),
    _button(OWN_WORDS, "Paste the reply here", "reject_once", "type"),
    _button("/long", "The chat says: message too long", "reject_once"),
    _button("/full", "The chat is full", "reject_once"),
    _button("/quota", "The chat has no messages left", "reject_once"),
]
FOR_UNSAVED_FILES = [
    _button("saved", "I have saved: go on", "allow_once"),
    _button("stop", "Stop", "reject_once"),
    _button("ignore", "Go on without my unsaved edits", "reject_once"),
]


def for_choices(query: Query) -> list[Button]:
    usual = [each for each in _KINDS if each in query.choices]
    other: s.PermissionOptionKind = "reject_once" if usual else "allow_once"
    row = [
        _button(each, visible(each.capitalize() if usual else each), _KINDS.get(each, other))
        for each in dict.fromkeys([*usual, *query.choices])
    ]
    return row + [_button(OWN_WORDS, "Type an answer", "reject_once", "type")] * query.is_open
