// The real editors that the sites use, and two plain ones. Each reports its own document.
// Libraries load on first use, which keeps each page load short.

const textOf = (doc) => doc.textBetween(0, doc.content.size, "\n", "\n");
const paragraphs = (text) => ({
  type: "doc",
  content: text.split("\n").map((line) => ({
    type: "paragraph",
    content: line ? [{ type: "text", text: line }] : [],
  })),
});

function prosemirror(host, changed) {
  const { baseKeymap } = require("prosemirror-commands");
  const { keymap } = require("prosemirror-keymap");
  const { schema } = require("prosemirror-schema-basic");
  const { EditorState } = require("prosemirror-state");
  const { EditorView } = require("prosemirror-view");
  const stateOf = (text) =>
    EditorState.create({ doc: schema.nodeFromJSON(paragraphs(text)), plugins: [keymap(baseKeymap)] });
  const view = new EditorView(host, {
    state: stateOf(""),
    dispatchTransaction(transaction) {
      view.updateState(view.state.apply(transaction));
      changed();
    },
  });
  return { el: view.dom, get: () => textOf(view.state.doc), set: (t) => view.updateState(stateOf(t)) };
}

/** As ChatGPT's newer box is reported to work: what lacks the literal mark is sent as Markdown. */
const escaping = (marksPastes) => (host, changed) => {
  const { Fragment, Schema, Slice } = require("prosemirror-model");
  const { nodes } = require("prosemirror-schema-basic");
  const { EditorState } = require("prosemirror-state");
  const { EditorView } = require("prosemirror-view");
  const literal = {
    parseDOM: [{ tag: "span[data-prompt-literal-paste]" }],
    toDOM: () => ["span", { "data-prompt-literal-paste": "" }],
  };
  const schema = new Schema({ nodes, marks: { literal } });
  const stateOf = (text) => EditorState.create({ doc: schema.nodeFromJSON(paragraphs(text)) });
  const view = new EditorView(host, {
    state: stateOf(""),
    dispatchTransaction(transaction) {
      view.updateState(view.state.apply(transaction));
      changed();
    },
    handlePaste(_, { clipboardData }) {
      if (!marksPastes || clipboardData.getData("text/html")) return false;
      const paragraph = (line) => schema.node("paragraph", null, line ? [schema.text(line, [schema.mark("literal")])] : []);
      const lines = clipboardData.getData("text/plain").split("\n").map(paragraph);
      view.dispatch(view.state.tr.replaceSelection(new Slice(Fragment.from(lines), 1, 1)));
      return true;
    },
  });
  const escaped = (text) => text.replace(/[\\`*_#<[]/g, "\\$&").replace(/^ /, "&#x20;");
  const inline = ({ text, marks }) => (text === undefined ? "\n" : marks.length ? text : escaped(text));
  const get = () => view.state.doc.children.map((block) => block.children.map(inline).join("")).join("\n");
  return { el: view.dom, get, set: (text) => view.updateState(stateOf(text)) };
};

function tiptap(host, changed) {
  const { Editor } = require("@tiptap/core");
  const { StarterKit } = require("@tiptap/starter-kit");
  const editor = new Editor({ element: host, extensions: [StarterKit], onUpdate: changed });
  return {
    el: editor.view.dom,
    get: () => textOf(editor.state.doc),
    set: (text) => editor.commands.setContent(paragraphs(text)),
  };
}

const quill = (load) => (host, changed) => {
  const Quill = load();
  const editor = new Quill(host, {});
  editor.on("text-change", changed);
  // A newline inside a paragraph is not a line break to the site.
  const lines = () => editor.getLines().map((line) => line.domNode.textContent.replaceAll("\n", " "));
  const get = () => (editor.getText() === `${lines().join("\n")}\n` ? lines().join("\n") : lines().join(" "));
  return { el: editor.root, get, set: (text) => editor.setText(text) };
};

function codemirror(host, changed) {
  const { EditorView } = require("@codemirror/view");
  const look = EditorView.theme({ "&": { maxHeight: "120px" }, ".cm-scroller": { overflow: "auto" } });
  const view = new EditorView({ parent: host, extensions: [look, EditorView.updateListener.of(changed)] });
  const set = (insert) => view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert } });
  return { el: view.contentDOM, get: () => view.state.doc.toString(), set };
}

function plain(tag, property) {
  return (host, changed) => {
    const el = host.appendChild(document.createElement(tag));
    el.setAttribute("contenteditable", "true");
    el.className = "ql-editor";
    el.style.whiteSpace = tag === "div" ? "normal" : "";
    el.addEventListener("input", changed);
    return { el, get: () => el[property].replace(/^\n$/, ""), set: (text) => (el[property] = text) };
  };
}

export const EDITORS = {
  codemirror,
  escaping: escaping(true),
  "escaping-pastes": escaping(false),
  prosemirror,
  tiptap,
  quill1: quill(() => require("quill-1")),
  quill2: quill(() => require("quill").default),
  contenteditable: plain("div", "innerText"),
  textarea: plain("textarea", "value"),
};
