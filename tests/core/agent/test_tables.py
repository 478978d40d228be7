"""A tool, a question or an event is added in one place, and none is left without its other half."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import product
from typing import Literal, get_args, get_origin
from unittest.mock import Mock

import pytest
from pydantic import TypeAdapter

from nova_core.agent.first_message import Section, fit
from nova_core.app import parts
from nova_core.chat.items import Note
from nova_core.contracts.events import AboutToUse, Event, StepEvent, Waiting
from nova_core.contracts.questions import Question
from nova_core.outbound.gate import Cleared
from nova_core.project.files import ProjectFiles
from nova_core.protocol.replies import Request
from nova_core.terminal.console import Terminal
from nova_core.terminal.dialogue import Dialogue
from nova_core.tools import table
from nova_core.tools.base import Result, Tool
from nova_core.tools.dispatch import Dispatcher
from tests.core.driver import reply


class CountRequest(Request):
    statuses = ("COUNT",)
    only_looks = True

    ending: str


@dataclass
class Count(Tool[CountRequest]):
    schema = CountRequest

    files: ProjectFiles

    def prompt(self):
        return 'COUNT: "ending" counts files.'

    def handle(self, request, job):
        found = sum(path.endswith(request.ending) for path in self.files.paths())
        return Result("looked up", [Note(text=f"Counted {found}.")])


def test_a_schema_in_the_table_and_a_part_are_all_that_a_new_tool_needs(nova, monkeypatch):
    count = Count(ProjectFiles(nova.root, warn=print))
    monkeypatch.setattr(table, "SCHEMAS", (*table.SCHEMAS, CountRequest))
    monkeypatch.setattr(parts, "Dispatcher", lambda tools, *x: Dispatcher([*tools, count], *x))
    first, second = nova.fix(reply("COUNT", ending=".py")).sent
    assert ("- COUNT:" in first, "Counted 1." in second) == (True, True)


def samples(kind):
    """An instance for each combination of the literal values that its fields may take."""

    def values(annotation):
        if get_origin(annotation) is Literal:
            return get_args(annotation)
        if get_origin(annotation) is Mapping:
            return [{}]
        ranges = {Sequence[tuple[int, int]]: [(1, 2)]}
        return [({str: "x", int: 1, float: 1.0, bool: True} | ranges).get(annotation, ())]

    return [kind(*each) for each in product(*(values(field.type) for field in fields(kind)))]


@pytest.mark.parametrize(
    "kind",
    [each for each in Event.__subclasses__() if each not in (AboutToUse, Waiting, StepEvent)],
)
def test_the_terminal_has_words_for_each_event(kind):
    for event in samples(kind):
        terminal = Mock()
        Dialogue(terminal).report(event)
        assert terminal.method_calls


@pytest.mark.parametrize("kind", Question.__subclasses__())
def test_no_question_is_answered_when_nobody_is_there(kind):
    assert {Dialogue(Terminal()).ask(question) for question in samples(kind)} == {None}


@pytest.mark.parametrize(
    "kind", [*Event.__subclasses__(), *StepEvent.__subclasses__(), *Question.__subclasses__()]
)
def test_each_event_and_question_has_a_form_in_json(kind):
    assert [*TypeAdapter(kind).json_schema()["properties"]] == [each.name for each in fields(kind)]


def test_sections_are_given_room_by_priority_and_written_in_order():
    def filling(letter):
        return lambda room: [Cleared(letter * min(room - 2, 70))]

    parts = fit([Section(2, filling("a"), reserve=40), Section(1, filling("b"))], 100)
    assert [part.text for part in parts] == ["a" * 38, "b" * 58]
