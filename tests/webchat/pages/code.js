// Markdown through markdown-it and highlight.js, with code in each form that the sites have used.
import hljs from "highlight.js/lib/core";
import diff from "highlight.js/lib/languages/diff";
import json from "highlight.js/lib/languages/json";
import python from "highlight.js/lib/languages/python";
import MarkdownIt from "markdown-it";

Object.entries({ diff, json, python }).forEach(([name, rules]) => hljs.registerLanguage(name, rules));
const markdown = new MarkdownIt();
export const escape = markdown.utils.escapeHtml;

const header = (language) =>
  `<div class="sticky" data-markdown-copy="exclude"><div class="font-medium">${language}</div>
   <button aria-label="Copy" data-copies="code">⧉</button><button>Run</button></div>`;
const editor = (code) => `<div data-mount="${escape(code)}"></div>`;

const FORMS = {
  attribute: ({ code, language }) =>
    `<div data-client-defined-widget="code_block"><div data-chatgpt-copy-code="${escape(code)}"
      data-language="${language}">${header(language)}<div>${escape(code.slice(0, 20))}…</div></div></div>`,
  source: ({ html, language }) =>
    `<div data-code-block="true"><div>${language}</div><div data-code-block-source><code>${html}</code></div></div>`,
  withoutPre: ({ html, language }) =>
    `<div data-d-component="code-block"><div>${language}</div><code>${html}</code></div>`,
  codeMirror: ({ code, language }) =>
    `<div data-markdown-copy="code-block">${header(language)}${editor(code)}</div>`,
  nestedPre: ({ html, language }) =>
    `<pre><div><div class="sticky"><div class="font-medium">${language}</div><button>Run</button></div>
     <div id="code-block-viewer" class="cm-editor"><pre class="cm-content"><code>${html}</code></pre></div></div></pre>`,
  lineBreaks: ({ html, language }) =>
    `<pre><div><div>${language}</div><div class="cm-editor"><div class="cm-content">${html.replaceAll("\n", "<br>")}</div></div></div></pre>`,
  plain: ({ html, language }) => `<pre><code class="language-${language}">${html}\n</code></pre>`,
  claude: ({ html, language }) =>
    `<div role="group" aria-label="${language} code"><button data-testid="code-block-copy" data-copies="code">Copy</button>
     <div>${language}</div><div><pre class="code-block__code"><code class="language-${language}">${html}</code></pre></div></div>`,
  gemini: ({ html, language }) =>
    `<code-block><div class="code-block"><div class="code-block-decoration"><span>${language}</span></div>
     <pre><code data-test-id="code-content">${html}\n</code></pre></div></code-block>`,
};

/** A block may name another form after its language. */
export function render(text, form) {
  markdown.renderer.rules.fence = (tokens, index) => {
    const code = tokens[index].content.replace(/\n$/, "");
    const [language, ownForm = form] = tokens[index].info.trim().split(" ");
    const html = hljs.getLanguage(language) ? hljs.highlight(code, { language }).value : escape(code);
    return FORMS[ownForm]({ code, html, language });
  };
  return markdown.render(text);
}

/** With `sealed`, only the drawn lines remain, as if the library's internals were renamed. */
export function mountEditors(root, sealed) {
  for (const host of root.querySelectorAll("[data-mount]")) {
    const { EditorState } = require("@codemirror/state");
    const { EditorView } = require("@codemirror/view");
    const doc = host.dataset.mount;
    delete host.dataset.mount;
    const view = new EditorView({ parent: host, state: EditorState.create({ doc }) });
    host.parentElement.querySelector("[data-copies]").source = doc;
    if (sealed) host.replaceChildren(view.dom.cloneNode(true));
  }
}
