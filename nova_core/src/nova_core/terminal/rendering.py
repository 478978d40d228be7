"""Diffs and Markdown. Foreign text is only ever data here, never markup."""

from collections.abc import Callable
from pathlib import Path
from typing import TextIO

from rich.console import Console
from rich.style import Style
from rich.text import Text

from nova_core.patching.render import FileStat, diff_stats
from nova_core.system.console import is_screen
from nova_core.system.display import counted, visible
from nova_core.terminal.pager import page

_QUESTION_ROWS = 3
_LINE_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def print_markdown(text: str, stream: TextIO) -> None:
    from rich.markdown import Markdown

    # Without hyperlinks, a link shows the address that it would open.
    markdown = Markdown(text, hyperlinks=False, code_theme="ansi_dark")
    for token in (child for block in markdown.parsed for child in (block, *(block.children or ()))):
        # An entity such as `&#x202e;` has become a character only now.
        token.content = visible(token.content)
        if token.type.startswith("html_"):  # rich would drop it, `List<String>` included
            token.type = "text" if token.type == "html_inline" else "code_block"
    _console(stream).print(markdown)


def print_diff(
    diff: str, report: Path | None, stream: TextIO, before_paging: Callable[[], None] | None
) -> None:
    """Without `before_paging` nobody is there to turn a page, and there is no pager."""
    stats = diff_stats(diff)
    rows = [_file_line(number, stat, report) for number, stat in enumerate(stats, 1)]
    rows += [Text(visible(f"Report: {_short(report)}"), "dim")] if report else []
    lines = visible(diff).removesuffix("\n").split("\n")
    if not is_screen(stream):
        print(*lines, "", *(row.plain for row in rows), sep="\n", file=stream, flush=True)
        return
    body, in_header = Text(), False
    for line in lines:
        in_header = line.startswith("diff --git ") or (in_header and not line.startswith("@@"))
        body.append(line + "\n", "bold" if in_header else _LINE_STYLES.get(line[:1]))
    console = _console(stream)
    if before_paging is None or len(lines) + len(rows) <= console.height - _QUESTION_ROWS:
        console.print(body, *rows, sep="\n", soft_wrap=True)
        return
    added, removed = sum(each.added for each in stats), sum(each.removed for each in stats)
    total = Text(f"{counted(len(stats), 'file')}, +{added} -{removed}", "bold")
    with console.capture() as captured:
        console.print(total, *rows, "", body, sep="\n", soft_wrap=True)
    before_paging()
    page(captured.get(), stream, console.size)
    console.print(total)


def _file_line(number: int, stat: FileStat, report: Path | None) -> Text:
    link = Style(bold=True, link=report.as_uri() if report else None)
    kind = {"modified": "", "renamed": f" (renamed from {stat.old_path})"}
    return Text.assemble(
        f"{number:>3} ",
        (visible(stat.path), link),
        visible(kind.get(stat.kind, f" ({stat.kind})")),
        (f" +{stat.added}", "green"),
        (f" -{stat.removed}", "red"),
    )


def _short(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _console(stream: TextIO) -> Console:
    return Console(file=stream, markup=False, highlight=False, emoji=False)
