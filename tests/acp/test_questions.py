"""Every question of the core has its form in an editor, a new one too."""

import types
from collections import abc
from dataclasses import is_dataclass
from typing import Literal, get_args, get_origin, get_type_hints

import pytest

from nova_acp import buttons
from nova_core.api import questions
from nova_core.terminal.hosted import HostedDialogue, HostedTerminal

KINDS = [
    each
    for each in vars(questions).values()
    if isinstance(each, type) and questions.Question in each.__mro__[1:]
]


def example(kind):
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Literal, types.UnionType):
        return parts[0] if origin is Literal else example(parts[0])
    if origin is abc.Mapping:
        return {example(parts[0]): example(parts[1])}
    if origin:
        return [*get_args(parts[0])] if get_origin(parts[0]) is Literal else [example(parts[0])]
    if is_dataclass(kind):
        return kind(**{name: example(each) for name, each in get_type_hints(kind).items()})
    return {str: "claude", int: 2, float: 2.0, bool: True}[kind]


class Pressing:
    def __init__(self):
        self.queries = []

    def say(self, text, tone):
        pass

    def ask(self, query):
        self.queries.append(query)
        assert len(self.queries) == 1, "The first button's answer was not understood."
        return buttons.for_choices(query)[0].answer if query.choices else "Some words"


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
def test_it_is_put_with_buttons_or_as_a_turn(kind):
    display, question = Pressing(), example(kind)
    answer = HostedDialogue(HostedTerminal(display)).ask(question)
    (query,) = display.queries
    row = buttons.for_choices(query)
    assert query.about is question
    assert query.text
    assert bool(query.choices) == (kind is not questions.AnswerModel)
    assert {each.answer for each in row} - {buttons.OWN_WORDS} == {*query.choices}
    assert len({each.option.option_id for each in row}) == len(row)
    assert answer is not None or row[0].answer == "no"


def test_no_reading_of_a_patch_is_chosen_by_an_editor_that_allows_everything():
    readings = [questions.PatchReading(each, "") for each in ("above", "below")]
    question = questions.ChooseReading("It fits twice.", readings)
    assert HostedDialogue(HostedTerminal(display := Pressing())).ask(question) is None
    assert {x.option.kind for x in buttons.for_choices(display.queries[0])} == {"reject_once"}
