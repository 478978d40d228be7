"""DONE: the end of a task that needs no further patch."""

from nova_core.chat.items import Note
from nova_core.protocol.replies import Done
from nova_core.tools.base import Job, Result, Tool

_TOO_EARLY = "Your DONE came before these answers, so the task goes on. Say it again if it holds."


class Finish(Tool[Done]):
    schema = Done

    def prompt(self) -> str:
        return (
            'DONE: "summary", if nothing is to change. Put a long answer before the JSON, as'
            " Markdown."
        )

    def short_prompt(self) -> str:
        return "an answer and the line `DONE`, if nothing changes"

    def handle(self, request: Done, job: Job) -> Result:
        if job.thread.cursor.owes_answer:
            return Result("answered", [Note(text=_TOO_EARLY)])
        return Result("finished")
