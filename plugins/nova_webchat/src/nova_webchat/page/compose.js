// Putting text into the message box. No method suits every editor, so each result is read back.

const isField = (box) => box.matches("textarea, input");
const isParagraph = (node) => /^(P|DIV|LI|PRE|H\d|BLOCKQUOTE)$/.test(node.nodeName);
const escapeHtml = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

/** The editor's text, one line a paragraph. `innerText` would add newlines of its own. */
function linesOf(parent) {
  const lines = [];
  let open = false;
  for (const node of parent.childNodes) {
    if (isElement(node) && node.matches("[data-slate-placeholder]")) continue;
    if (isParagraph(node)) {
      lines.push(linesOf(node));
      open = false;
      continue;
    }
    if (!open) lines.push("");
    open = true;
    // A <br> at the end only keeps an empty line open.
    if (node.nodeName === "BR") lines[lines.length - 1] += node.nextSibling ? "\n" : "";
    else if (parent.matches?.("[data-slate-zero-width]")) continue;
    else if (isText(node)) lines[lines.length - 1] += node.data;
    else lines[lines.length - 1] += linesOf(node);
  }
  return lines.join("\n");
}

function draft() {
  const box = composer();
  if (!box) return null;
  if (isField(box)) return box.value;
  return box.matches(".cm-content") ? codeMirrorText(box) : linesOf(box);
}

/** Which order of methods suits the box. A site file's word holds only for the box that it names. */
function editorKind() {
  const box = composer();
  if (!box || box === selectedBox()) return site.editor;
  if (isField(box)) return "plain";
  if (box.pmViewDesc) return "prosemirror";
  return keepsOwnModel(box) ? "model" : "quill";
}

/** These editors send their own copy of the text, which a change to their nodes may not reach. */
const keepsOwnModel = (box) =>
  box.matches(".cm-content, [data-lexical-editor], [data-slate-editor], .public-DraftEditor-content");

/** Whether all of the draft is marked as literal. A site that has such a mark escapes the rest. */
function isLiteral() {
  const box = composer();
  const texts = box.ownerDocument.createTreeWalker(box, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) if (!closest(texts.currentNode.parentElement, "literalText")) return false;
  return true;
}

function announce(box) {
  box.dispatchEvent(new InputEvent("input", { bubbles: true, inputType: "insertText" }));
}

/** React notices a new value only when it comes through the prototype's setter. */
function setValue(box, text) {
  const { prototype } = box.matches("textarea") ? HTMLTextAreaElement : HTMLInputElement;
  Object.getOwnPropertyDescriptor(prototype, "value").set.call(box, text);
  announce(box);
}

/** Sites turn a long paste into an attachment, so it goes in pieces. */
function paste(box, text, type, encode) {
  const characters = [...text];
  for (let start = 0; start < characters.length; start += site.pasteLimit) {
    const clipboardData = new DataTransfer();
    clipboardData.setData(type, encode(characters.slice(start, start + site.pasteLimit).join("")));
    const event = new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true });
    if (box.dispatchEvent(event)) return; // nothing handled it
  }
}

/** ProseMirror's own clipboard format, which is exempt from Markdown shortcuts. */
function asSlice(text) {
  const paragraph = (line, index) =>
    `<p style="white-space:pre-wrap"${index ? "" : ' data-pm-slice="1 1 []"'}>${escapeHtml(line)}</p>`;
  return text.split("\n").map(paragraph).join("");
}

/** Built node by node, since Trusted Types forbids `innerHTML`. */
function writeNodes(box, text) {
  const byParagraph = box.firstElementChild?.nodeName === "P";
  // A plain box would collapse the indentation that an editor's own style keeps.
  const collapses = !/^(preserve|break-spaces)$/.test(getComputedStyle(box).whiteSpaceCollapse);
  const nodes = document.createDocumentFragment();
  for (const line of byParagraph ? text.split("\n") : [text]) {
    const block = nodes.appendChild(document.createElement(byParagraph ? "p" : "div"));
    block.append(line || document.createElement("br"));
    if (collapses) block.style.whiteSpace = "pre-wrap";
  }
  box.replaceChildren(nodes);
  announce(box);
}

const METHODS = {
  htmlPaste: (box, text) => paste(box, text, "text/html", asSlice),
  textPaste: (box, text) => paste(box, text, "text/plain", (piece) => piece),
  nodes: writeNodes,
  insertText: (box, text) => box.ownerDocument.execCommand("insertText", false, text),
  lineByLine(box, text) {
    text.split("\n").forEach((line, index) => {
      if (index) box.ownerDocument.execCommand("insertParagraph");
      if (line) box.ownerDocument.execCommand("insertText", false, line);
    });
  },
  literal(box, text) {
    const html = escapeHtml(text).replaceAll("\n", "<br>");
    const span = `<span data-prompt-literal-paste style="white-space:pre-wrap">${html}</span>`;
    box.ownerDocument.execCommand("insertHTML", false, span);
  },
};

/** The buttons that could be pressed while the box was empty. */
let buttonsAtRest = null;

/** Empty the message box, and return what it then holds. */
async function clear() {
  const box = composer();
  box?.focus();
  if (draft()) {
    if (isField(box)) setValue(box, "");
    else if (!keepsOwnModel(box)) writeNodes(box, "");
    await pause(20);
  }
  buttonsAtRest = usableButtons();
  return draft();
}

/** Insert by one method, and return what the editor made of it. */
async function insert(method, text) {
  const box = composer();
  if (!box) return null;
  pinned = box;
  box.focus();
  try {
    if (isField(box) && method !== "insertText") setValue(box, text);
    else METHODS[method](box, text);
  } catch {
    // The page forbids this method. The read-back shows it, and the next one is tried.
  }
  await pause(30); // editors take in a change on a later tick
  return draft();
}
