"""The person's notes on the project, with which every chat opens."""

from dataclasses import dataclass, field

from nova_core.errors import NovaError, UsageError
from nova_core.history.setup import CONTEXT, CONTEXT_TEMPLATE, Setup
from nova_core.state.folder import StateFolder
from nova_core.system.files import read_text, write_atomic
from nova_core.system.text import NotText, decode


@dataclass
class Notes:
    state: StateFolder
    setup: Setup
    added: list[str] = field(default_factory=list)
    """In this process. A chat that is already open has yet to hear of them."""

    def text(self) -> str:
        """Empty until the person has written something."""
        text = read_text(path) if (path := self.state.path(CONTEXT)).is_file() else ""
        return "" if text.strip() in ("", CONTEXT_TEMPLATE.strip()) else text

    def add(self, note: str) -> None:
        """The rest of the file keeps its bytes."""
        if not (note := note.strip()):
            raise UsageError("Say what to remember, as in: /remember Prices are in cents")
        self.setup.ensure()
        with self.state.lock():
            path = self.state.path(CONTEXT)
            try:
                page = decode(path.read_bytes() if self.text() else b"# Project context\n\n")
                end = "\r\n" if "\r\n" in page.text else "\n"
                start = page.text if page.text.endswith("\n") else page.text + end
                data = page.encode(start + "- " + f"{end}  ".join(note.splitlines()) + end)
            except (NotText, UnicodeError) as error:
                raise NovaError(f"{path} can't take that note. Save it as UTF-8.") from error
            write_atomic(path, data)
        self.added.append(note)
