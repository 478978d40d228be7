"""The least that a page can be and still fit a site's selectors: no editor, ids or addresses."""

import json
from dataclasses import asdict, dataclass
from html import escape

from markdown_it import MarkdownIt

from tests.webchat.stand_in import StandIn

SCRIPT = """
const { page } = JSON.parse(document.getElementById("data").textContent);
const $ = (name) => document.querySelector(`[data-${name}]`);
const read = {
  value: (box) => box.value,
  innerText: (box) => box.innerText,
  textContent: (box) => box.textContent,
  paragraphs: (box) => [...box.children].map((p) => p.innerText.replace(/^\\n$/, "")).join("\\n"),
}[page.reads];
const empty = $("box").innerHTML;
const rows = [];
const draw = () => ($("thread").innerHTML = rows.join(""));
if (page.wakes) {
  $("send").disabled = true;
  $("box").addEventListener(page.wakes, () => ($("send").disabled = false));
}
for (const decoy of document.querySelectorAll("[data-decoy]")) {
  decoy.addEventListener("click", () => fetch("/api/pressed", { method: "POST", body: "1" }));
}
$("box").onkeydown = (event) => {
  if (event.key === "Enter" && $("send").hidden) $("send").onclick(event);
};
$("send").onclick = async (event) => {
  event.preventDefault();
  window.pending = true;
  const text = read($("box"));
  if (page.reads === "value") $("box").value = "";
  else $("box").innerHTML = empty;
  const answer = await fetch("/api/send", { method: "POST", body: JSON.stringify({ text }) });
  const { question, reply } = await answer.json();
  const fill = (row) => row.replace(/QUESTION|REPLY/g, (n) => (n === "REPLY" ? reply : question));
  $("send").insertAdjacentHTML("afterend", page.stop);
  await Promise.resolve(); // Stop is gone again before anyone outside the page can look
  if (page.stop) $("send").nextElementSibling.remove();
  rows[page.newest_first ? "unshift" : "push"](fill(page.row));
  draw();
  window.pending = false;
};
"""


@dataclass
class Plain:
    site: str
    controls: str
    """HTML in which `data-box` marks the message box and `data-send` its button.

    A `data-decoy` must never be pressed. With its button hidden, the page sends on Enter.
    """
    row: str
    """HTML for one exchange, with QUESTION and REPLY. The whole thread is redrawn each time."""
    reads: str = "innerText"
    stop: str = ""
    wakes: str = ""
    """The event that enables Send."""
    renders: bool = True
    newest_first: bool = False


class PlainPage(StandIn):
    def __init__(self, plain, replies):
        super().__init__(plain.site, replies)
        self._plain = plain
        self.trusted_types = False

    def get(self, path):
        data = json.dumps({"page": asdict(self._plain)}).replace("<", "\\u003c")
        html = (
            f"<!doctype html><div data-thread></div>{self._plain.controls}"
            f'<script id="data" type="application/json">{data}</script><script>{SCRIPT}</script>'
        )
        return "text/html", html.encode()

    def post(self, path, body):
        if path != "/api/send":
            return super().post(path, body)
        turn = super().post(path, body | {"chat": "only", "temporary": False})["turn"]
        render = MarkdownIt().render if self._plain.renders else escape
        return {"question": escape(turn["question"]), "reply": render(turn["frames"][-1]["text"])}
