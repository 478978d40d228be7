"""The browser driver against the stand-in pages: inserting, redesigns, and 200 exchanges."""

import os
import random
import statistics
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

from nova_core.api import Message
from nova_core.testing import Sandbox
from nova_webchat import composer, worker
from tests.webchat.fixing import BUGGY, DIFF, FIXED, PATCH, READ, echoing
from tests.webchat.rig import Rig, echo, message, source_text
from tests.webchat.stand_in import LAYOUTS, Answer, StandIn

EXCHANGES = 200
FILL_SECONDS = 25
STALE = {"selectors": dict.fromkeys(("stop", "busy", "done"), "#renamed")}


def insertion(rig: Rig, layout: str) -> None:
    size = 28_000 if layout.startswith("gemini") else 60_000
    text = composer.typable(source_text(size))
    rig.serve(layout)
    chat = rig.open()
    started = time.perf_counter()
    composer.fill(rig.tab, text)
    ours = time.perf_counter() - started
    exact = rig.on_page("person.draft()") == text
    rig.tab.call("clear")
    started = time.perf_counter()
    box = rig.page.locator('#editor [contenteditable="true"]').first
    try:
        worker.run(box.fill(text, timeout=0), FILL_SECONDS)
        over = ""
    except TimeoutError:
        over = "over "
    theirs = time.perf_counter() - started
    print(
        f"insert {size // 1000} KB, {layout:<17} {ours:.2f} s (target 2 s), exact: {exact}; "
        f"Playwright's fill {over}{theirs:.1f} s, {over}{theirs / ours:.0f} times as long"
    )
    chat.close()


def random_answer(text: str, chance: random.Random, stale: bool) -> Answer:
    stalls = tuple(chance.choice((0.02, 0.05, 0.1, 0.3, 0.8)) for _ in range(chance.randint(1, 3)))
    lull = chance.choice(("false_finish", "silent_stall", "", "", "", ""))
    longest = 4.0 if stale else 1.2 if lull == "false_finish" else 2.0
    pause = {lull: chance.uniform(0.3, longest)} if lull else {}
    return Answer(text, think=chance.uniform(0, 0.4), stalls=stalls, **pause)


def exchanges(
    rig: Rig, layout: str, count: int, chance: random.Random, stale: bool
) -> tuple[int, list[float]]:
    """Return how many went wrong, and the delay of each reply that echoed its id."""
    site = rig.serve(layout, mounted_rows=chance.choice((2, 11)))
    chat = rig.open(provider=STALE if stale else {})
    wrong, delays = 0, []
    sent: list[Message] = []
    for number in range(1, count + 1):
        code = "\n".join(f"+\tvalue = {chance.random()}" for _ in range(chance.randint(1, 200)))
        text, echoes = f"Reply {number}.\n\n```diff\n{code}\n```", stale or chance.random() < 0.9
        text = echo(text, number) if echoes else text
        site.replies.append(random_answer(text, chance, stale))
        sent.append(message(number, source_text(chance.randint(50, 3000))))
        reply = chat.send(sent[-1])
        returned = time.time()
        wrong += reply.text != text or reply.cut or site.received != [each.text for each in sent]
        if echoes and len(site.finished) == number:
            delays.append(returned - site.finished[-1])
    chat.close()
    return wrong, delays


def series(folder: Path, stale: bool) -> None:
    chance, wrong, delays = random.Random(1), 0, []
    with Rig(folder) as rig:
        for index, layout in enumerate(LAYOUTS):
            count = len(range(index, EXCHANGES, len(LAYOUTS)))
            failed, waits = exchanges(rig, layout, count, chance, stale)
            wrong, delays = wrong + failed, delays + waits
    print(
        f"{EXCHANGES} exchanges with random stalls{' and stale selectors' * stale}: {wrong} cut, "
        f"doubled or stale (target 0). Pick-up of {len(delays)} replies that echo their id: median "
        f"{statistics.median(delays):.2f} s, worst {max(delays):.2f} s"
        f"{'' if stale else ' (target 0.5 s)'}",
        flush=True,
    )


def whole_fix(layout: str, *, scrambled: bool, object_first: bool) -> tuple[bool, int]:
    """Whether `nova fix` lands the exact bytes, and how many messages the site got."""
    patch_reply = echoing(PATCH, DIFF, object_first=object_first, stalls=(0.1, 3, 0.1))
    with (
        tempfile.TemporaryDirectory() as folder,
        StandIn(layout, [echoing(READ), patch_reply], scrambled=scrambled) as site,
    ):
        sandbox = Sandbox(Path(folder))
        sandbox.write({"calc.py": BUGGY})
        site.write_config(sandbox.home)
        done = sandbox.run("fix", "add subtracts", "--provider", site.site, "--approve", "write")
        exact = (sandbox.project / "calc.py").read_bytes() == FIXED.encode()
        return exact and done.status == 0 and not site.stray_presses, len(site.received)


def redesigns() -> None:
    for layout in ("chatgpt", "claude", "gemini"):
        for object_first in (False, True):
            results = []
            for scrambled in (False, True):
                exact, messages = whole_fix(layout, scrambled=scrambled, object_first=object_first)
                name = "scrambled" if scrambled else "plain"
                results.append(f"{name} {'exact' if exact else 'FAILED'} in {messages} messages")
            order = "first" if object_first else "last"
            print(f"nova fix, {layout}, object {order}: {', '.join(results)}", flush=True)


def main() -> None:
    redesigns()
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, NOVA_HOME=folder):
        series(Path(folder), stale=True)
        series(Path(folder), stale=False)
        for layout in ("chatgpt", "claude", "gemini", "gemini-previous"):
            with Rig(Path(folder)) as rig:  # `fill` leaves the page busy
                insertion(rig, layout)


if __name__ == "__main__":
    main()
