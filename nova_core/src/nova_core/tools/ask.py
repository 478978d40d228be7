"""NEED_INFO: a question for the person."""

import re
from dataclasses import dataclass

from nova_core.chat.items import Note, Said
from nova_core.chat.mentions import Mentions
from nova_core.contracts import events
from nova_core.contracts.front_end import FrontEnd
from nova_core.contracts.questions import AnswerModel
from nova_core.errors import Paused
from nova_core.protocol.replies import Fields, Request, Required
from nova_core.system.display import one_line
from nova_core.tools.base import Job, Result, Tool

_CODE = re.compile(r"`[^`\n]*`")
# The Latin mark must end a word, as it does not in a URL. The others are Chinese, Arabic and Greek.
_QUESTION_MARK = re.compile(r"\?[*_\"')\]]*(?:\s|$)|[\uff1f\u061f\u037e]")


def is_plain_question(prose: str) -> bool:
    """A reply with a block of code is more likely an answer in the wrong form."""
    has_block = "```" in prose or "~~~" in prose
    return not has_block and bool(_QUESTION_MARK.search(_CODE.sub("", prose)))


class AskRequest(Request):
    statuses = ("NEED_INFO",)
    asked_by = ("question", "questions")

    question: Required
    lead_in: str = ""
    """What the model wrote before it asked, such as findings or the options to choose from."""

    @classmethod
    def completed(cls, fields: Fields, prose: str) -> Fields:
        question = fields.get("question") or fields.get("questions", "")
        # Prose that is shorter than the question is only a courtesy.
        lead_in = prose.strip() if len(prose.strip()) > len(str(question)) else ""
        return fields | {"leadIn": lead_in} | ({"question": question} if question else {})

    @property
    def name(self) -> str:
        return f'the question "{one_line(self.question, 200)}"'

    def identity(self) -> object:
        return self.question.strip()


@dataclass
class Ask(Tool[AskRequest]):
    schema = AskRequest

    mentions: Mentions
    ui: FrontEnd

    def prompt(self) -> str:
        return 'NEED_INFO: "question", only for what the project can\'t tell you.'

    def short_prompt(self) -> str:
        return "a question for the user"

    def handle(self, request: AskRequest, job: Job) -> Result:
        if request.lead_in:
            self.ui.report(events.ModelAnswered(request.lead_in))
        self.ui.report(events.ModelAsked(request.question))
        question = one_line(request.question, 300)
        if (
            job.is_steered()
        ):  # what the person has sent meanwhile, with `nova steer`, is their answer
            return Result("answered", [Note(text=f"You asked: {question}", lasting=True)])
        title = f'Answer to your question "{question}"'
        while (answer := self.ui.ask(AnswerModel())) is not None:
            if said := Said.unless_withheld(job.gate, "answer", title, answer):
                return Result("answered", [said, *self.mentions.items(job.thread, answer)])
        raise Paused("The question needs an answer, in a terminal or with `nova steer TEXT`.")
