"""FILE_RECEIVED and TRANSFER_STOP: getting or skipping the rest of what is being sent."""

from nova_core.chat.items import Note
from nova_core.protocol import prompts
from nova_core.protocol.replies import Receipt
from nova_core.tools.base import Job, Result, Tool


class Acknowledge(Tool[Receipt]):
    schema = Receipt

    def prompt(self) -> str:
        """A message that leaves something out says how to get it."""
        return ""

    def handle(self, request: Receipt, job: Job) -> Result:
        pending = bool(job.outbox.items)
        job.progress.answered(with_news=pending)
        if request.status == "TRANSFER_STOP":
            job.outbox.stop_transfer(request.received_file)
        text = "The rest is skipped. Go on." if pending else prompts.NOTHING_PENDING
        return Result("answered", [] if job.outbox.items else [Note(text=text)])
