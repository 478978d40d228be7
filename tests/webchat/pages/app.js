// The stand-in page. The server gives each reply as timed frames, so a reload joins in mid-stream.
import { escape, mountEditors, render } from "./code.js";
import { EDITORS } from "./editors.js";
import { LAYOUTS } from "./layouts.js";

const { page, chat: opened, turns } = JSON.parse(document.getElementById("data").textContent);
const layout = LAYOUTS[page.layout];
const hash = (name) => [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) >>> 0, 7);
const alias = (names) => (page.scrambled ? names.replace(/\S+/g, (name) => `x${hash(name).toString(36)}`) : names);
const $ = (id) => document.getElementById(alias(id));
const NAMES = /^(class|id|data-test-?id)$/;
let chat = opened;
let temporary = /temporary-chat=true|incognito/.test(location.search);

// What is still to happen on the page, for clock.py.
window.pending = 0;
async function pend(work) {
  window.pending++;
  await work();
  window.pending--;
}
const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

// Where Trusted Types is enforced, only the page's own code may write HTML.
let trusted = false;
if (page.layout.startsWith("gemini")) {
  trustedTypes.createPolicy("default", { createHTML: (html) => (trusted ? html : null) });
}
function trusting(action) {
  trusted = true;
  try {
    return action();
  } finally {
    trusted = false;
  }
}

function draw(host, html) {
  for (const [from, to] of Object.entries(page.renamed)) html = html.replaceAll(from, to);
  html = html.replace(/(?<=\s(class|id|data-test-?id)=")[^"]*/g, alias);
  if (host.drawn === html) return;
  trusting(() => (host.innerHTML = host.drawn = html));
  mountEditors(host, page.sealed_code);
}

const post = (path, body) => fetch(path, { method: "POST", body: JSON.stringify(body) }).then((r) => r.json());
const pressed = () => pend(() => post("/api/pressed", {}));

const sheet = document.querySelector("style");
sheet.textContent = sheet.textContent.replace(/(?<=[.#])[a-z][\w-]*(?=[^{}]*\{)/g, alias);
document.getElementById("app").id = alias("app");
draw(
  $("app"),
  `<header><b>Stand-in: ${page.layout}</b>${layout.top}</header><div id="extra">${page.extra}</div>
   <main id="thread"></main><div id="toast"></div><div id="tray"></div>${layout.composer}${page.uploads ? layout.upload : ""}`,
);
const editor = trusting(() => EDITORS[page.editor ?? layout.editor]($("editor"), () => queueMicrotask(drawSlot)));
for (const [name, value] of Object.entries(layout.editorAttributes)) editor.el.setAttribute(name, value);
for (const el of page.scrambled ? [editor.el, ...$("editor").querySelectorAll(".ql-clipboard")] : []) {
  for (const { name, value } of [...el.attributes]) if (NAMES.test(name)) el.setAttribute(name, alias(value));
}
if (page.box_limit) editor.el.addEventListener("input", () => editor.set(editor.get().slice(0, page.box_limit)));

function drawSlot() {
  const filled = Boolean((editor.el.value ?? editor.el.textContent).trim());
  const view = {
    filled,
    busy: Boolean(turns.at(-1)?.frame.busy),
    canSend: filled && !page.send_locked,
    label: (english) => (page.translated ? "发送提示" : english),
  };
  draw($("slot"), layout.slot(view));
}

function drawThread() {
  const rows = turns.flatMap((turn, index) => {
    const { text, busy, done, aside, unrendered } = turn.frame;
    if (turn.text !== text) turn.html = text && !unrendered ? render(page.tabs_as_spaces ? text.replaceAll("\t", "   ") : text, page.code ?? layout.code) : "";
    turn.text = text;
    const pictures = turn.images.map(({ url }) => `<img src="${url}">`).join("");
    const question = pictures + escape(turn.question.slice(0, page.shown_length ?? Infinity));
    const view = { key: turn.key, position: 2 * index + 1, question, busy, done, aside };
    const html = layout.rows({ ...view, html: text === null ? null : turn.html });
    return html.filter(Boolean).map((row, part) => ({ turn, part, row }));
  });
  const hosts = rows.slice(-page.mounted_rows).map(({ turn, part, row }) => {
    const host = ((turn.hosts ??= [])[part] ??= Object.assign(document.createElement("div"), { turn }));
    if (!host.isConnected) $("thread").append(host);
    draw(host, row);
    return host;
  });
  [...$("thread").children].filter((host) => !hosts.includes(host)).forEach((host) => host.remove());
  $("thread").scrollTop = $("thread").scrollHeight;
}

function play(turn) {
  const show = (frame, live) => {
    turn.frame = frame;
    if (live) draw($("toast"), frame.toast);
    drawThread();
    drawSlot();
    if (live && frame === turn.frames.at(-1)) post("/api/finished", { at: Date.now() / 1000 });
  };
  for (const frame of turn.frames.filter(({ at }) => at > turn.age)) {
    pend(async () => {
      await sleep(frame.at - turn.age);
      if (turn.held && frame === turn.frames.at(-1)) await post("/api/released", {});
      show(frame, true);
    });
  }
  show(turn.frame, false);
}

function join(turn) {
  if (turn.held) turn.age = Math.min(turn.age, turn.frames.at(-2).at);
  turn.frame = turn.frames.findLast(({ at }) => at <= turn.age);
  return turn;
}

async function send() {
  if (page.deaf) return pressed();
  if (page.refusal) return draw($("toast"), page.refusal);
  const text = editor.get();
  trusting(() => editor.set(""));
  const images = uploaded.splice(0).filter(() => page.uploads !== "dropped");
  draw($("tray"), "");
  const answer = await post("/api/send", { chat, text, temporary, images });
  if (!chat && !temporary && page.addresses) {
    history.replaceState(null, "", (layout.briefPath ?? layout.chatPath) + answer.chat);
    const lasting = () => history.replaceState(null, "", layout.chatPath + answer.chat);
    sleep(answer.turn.frames[1].at).then(lasting); // just before the first text
  }
  chat = answer.chat;
  turns.push(join(answer.turn));
  play(answer.turn);
}

/** A file counts only once its upload has ended, and Send doesn't wait for that. */
const uploaded = [];
async function upload(files) {
  if (page.uploads === "refused") return draw($("toast"), `<div role="alert">You've reached your upload limit until 9 PM</div>`);
  const read = (file) =>
    new Promise((resolve) => {
      const reader = Object.assign(new FileReader(), { onload: () => resolve({ name: file.name, url: reader.result }) });
      reader.readAsDataURL(file);
    });
  const images = await Promise.all(files.map(read));
  const chips = images.map(({ url }) => `<div data-testid="file-thumbnail"><img src="${url}"></div>`).join("");
  draw($("tray"), `${chips}<progress></progress>`);
  await post("/api/released", {});
  uploaded.push(...images);
  draw($("tray"), chips);
}

function chooseFiles() {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  input.onchange = () => pend(() => upload([...input.files]));
  input.click();
}

function copy(button) {
  const { turn } = button.closest(`#${alias("thread")} > div`);
  navigator.clipboard.writeText(button.dataset.copies === "code" ? button.source : turn.text);
}

document.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("change", ({ target }) => target.files && pend(() => upload([...target.files])));
document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  if ("sends" in button.dataset) pend(send);
  else if ("copies" in button.dataset) copy(button);
  else if ("offers" in button.dataset) draw($("tray"), `<button data-test-id="local-images-files-uploader-button" data-chooses>Files</button>`);
  else if ("chooses" in button.dataset) chooseFiles();
  else if ("opens" in button.dataset) document.querySelector("temp-chat-button").hidden = false;
  else if ("temporary" in button.dataset) temporary = button.classList.toggle("temp-chat-on");
  else pressed();
});
editor.el.addEventListener(
  "keydown",
  (event) => {
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    pend(send);
  },
  true,
);
// As on the sites, a long paste becomes an attachment.
editor.el.addEventListener(
  "paste",
  (event) => {
    const { clipboardData } = event;
    const text = clipboardData.getData("text/plain") || clipboardData.getData("text/html").replace(/<[^>]*>/g, "");
    if (text.replace(/&\w+;/g, "&").length <= 10000) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    draw($("extra"), `<div data-testid="file-thumbnail">PASTED</div>`);
  },
  true,
);

/** What a person does to the page. */
window.person = {
  choose() {
    const turn = turns.at(-1);
    turn.frame = { ...turn.frame, text: turn.frame.chosen, done: true, aside: "" };
    drawThread();
  },
  unlockSend() {
    page.send_locked = false;
    drawSlot();
  },
  draft: () => editor.get(),
};

trusting(() => editor.set(page.draft));
turns.map(join).forEach(play);
drawSlot();
