// Imitations of the sites' markup, from public descriptions. None is a copy of a live page.
// `rows` gets a turn as {key, position, question, html, busy, done, aside}, with HTML for text.

const when = (condition, html) => (condition ? html : "");
const off = (view) => when(!view.canSend, "disabled");
const THOUGHT = "Thinking about the usage limit";

const chatgpt = {
  editor: "prosemirror",
  code: "attribute",
  chatPath: "/c/",
  briefPath: "/c/local-chatgpt:",
  editorAttributes: { "data-composer-markdown": "" },
  top: `<button data-testid="model-switcher-dropdown-button">GPT-5.5</button>`,
  composer: `<form data-chatgpt-composer><textarea hidden></textarea><div id="editor"></div><span id="slot"></span></form>
    <form data-chatgpt-composer style="display:none"><div data-composer-markdown contenteditable="true"></div>
    <button type="submit">Old</button></form>`,
  upload: `<form><input hidden type="file" accept="video/*"><input hidden type="file" multiple></form>`,
  slot: (view) =>
    view.busy
      ? `<button type="button" aria-label="${view.label("Stop")}"><svg width="16" height="16"><path d="M4.5 5.75h8v8h-8z"/></svg></button>`
      : view.filled
        ? `<button type="submit" data-sends ${off(view)} aria-label="${view.label("Send")}">↑</button>`
        : `<button type="button">Voice</button>`,
  rows: (t) => [
    `<div data-turn-key="${t.key}" data-talvt-turn-state="${t.busy ? "in_progress" : t.done ? "complete" : "idle"}">
      <div data-chatgpt-search-unit-key="${t.key}:user"><div data-user-message-bubble class="question">${t.question}</div></div>
      <div class="turn-action-controls"><button aria-label="Copy">⧉</button></div>
      ${when(t.html !== null, `<div data-chatgpt-search-unit-key="${t.key}:assistant"><h4 class="sr-only">ChatGPT said:</h4>
        <div data-markdown-text-style="assistant-message" data-markdown-text-tone="muted">${THOUGHT}</div>
        ${when(t.busy, `<form><button type="submit">Answer now</button></form>`)}
        <div data-markdown-text-style="assistant-message">${t.html}</div></div>`)}
      ${t.aside}
      ${when(t.done, `<div class="turn-action-controls"><button aria-label="Copy" data-copies="reply">⧉</button></div>`)}
    </div>`,
  ],
};

const chatgptPrevious = {
  ...chatgpt,
  code: "nestedPre",
  briefPath: "/c/WEB:",
  editorAttributes: { id: "prompt-textarea" },
  top: "",
  composer: `<form><textarea hidden></textarea><div id="editor"></div><span id="slot"></span></form>`,
  slot: (view) =>
    view.busy
      ? `<button type="button" data-testid="stop-button">■</button>`
      : when(view.filled, `<button data-testid="send-button" data-sends ${off(view)}>↑</button>`),
  rows: (t) => [
    `<section data-testid="conversation-turn-${t.position}" data-turn="user" data-turn-id="u${t.key}">
      <div data-message-author-role="user" class="question">${t.question}</div>
      <button data-testid="copy-turn-action-button">⧉</button></section>`,
    when(t.html !== null, `<article data-testid="conversation-turn-${t.position + 1}" data-turn="assistant" data-turn-id="a${t.key}">
      <div data-message-author-role="assistant" data-message-model-slug="gpt-5-5"><div class="markdown">${t.html}</div></div>
      ${t.aside}${when(t.done, `<button data-testid="copy-turn-action-button" data-copies="reply">⧉</button>`)}</article>`),
  ],
};

const claudeAnswer = (t, body) => `<h2 class="sr-only">Claude responded: ${THOUGHT}</h2>
  <div>${THOUGHT}</div><div data-state="done" style="display:contents"><div ${body}>${t.html}</div></div>`;
const claudeBar = `<div data-testid="message-actions"><button data-testid="action-bar-copy" data-copies="reply">⧉</button></div>`;
const streaming = (t) => `data-is-streaming="${t.done ? "false" : t.busy ? "true" : ""}"`;

const claude = {
  editor: "tiptap",
  code: "claude",
  chatPath: "/chat/",
  editorAttributes: { "data-testid": "chat-input" },
  top: `<button data-testid="model-selector-dropdown">Sonnet 5</button>`,
  upload: `<input hidden type="file" multiple accept=".png,.jpg" data-testid="file-upload">`,
  composer: `<fieldset><div id="editor"></div><span id="slot"></span></fieldset>`,
  slot: (view) =>
    view.busy
      ? `<button data-testid="chat-input-stop">■</button>`
      : `<button data-testid="chat-input-send" data-sends ${off(view)} aria-label="${view.label("Send message")}">↑</button>`,
  rows: (t) => [
    `<div data-testid="transcript-row"><div role="article" aria-posinset="${t.position}">
      <div data-testid="user-message" class="question">${t.question}</div>${claudeBar}</div></div>`,
    when(t.html !== null, `<div data-testid="transcript-row"><div role="article" aria-posinset="${t.position + 1}">
      <div data-testid="assistant-message" ${streaming(t)}>${claudeAnswer(t, "data-perf-reply-text")}</div>
      ${t.aside}${when(t.done, claudeBar)}</div></div>`),
  ],
};

const claudePrevious = {
  ...claude,
  slot: (view) =>
    view.busy
      ? `<button aria-label="Stop response">■</button>`
      : when(view.filled, `<button aria-label="Send message" data-sends ${off(view)}>↑</button>`),
  rows: (t) => [
    `<div data-test-render-count="2"><div data-testid="user-message" class="question">${t.question}</div>${claudeBar}</div>`,
    when(t.html !== null, `<div data-test-render-count="1"><div ${streaming(t)}><div class="font-claude-response">
      ${claudeAnswer(t, 'class="standard-markdown"')}</div></div>${t.aside}${when(t.done, claudeBar)}</div>`),
  ],
};

const TOOL_RUN = `<code-block><div class="code-block" style="display:none"><div class="code-block-decoration"><span>Python</span></div>
  <pre><code data-test-id="code-content">hidden_tool_run()</code></pre></div></code-block>`;
const lines = (html) => html.split("\n").map((line) => `<p class="query-text-line">${line}</p>`).join("");

const gemini = {
  editor: "quill1",
  code: "gemini",
  chatPath: "/app/",
  editorAttributes: {},
  top: `<a href="https://accounts.google.com/SignOutOptions">Account</a>
    <button data-test-id="bard-mode-menu-button"><span class="picker-primary-text">Pro</span></button>
    <button data-test-id="side-nav-sparkle-button" data-opens>☰</button>
    <temp-chat-button hidden><button data-temporary>Temporary chat</button></temp-chat-button>`,
  upload: `<simplified-input-menu><button aria-label="Upload &amp; tools" aria-haspopup="menu" data-offers>+</button></simplified-input-menu>`,
  composer: `<div class="box"><rich-textarea id="editor"></rich-textarea><span id="slot"></span></div>`,
  slot: (view) =>
    `<gem-icon-button class="send-button ${when(view.busy, "stop")}" aria-disabled="${!view.busy && !view.canSend}">
      <button ${when(!view.busy, "data-sends")} aria-label="${view.label("Send message")}">${view.busy ? "■" : "↑"}</button></gem-icon-button>`,
  rows: (t) => [
    `<div class="conversation-container" id="${t.key}"><user-query><div class="query-text question">
      <span class="cdk-visually-hidden">You said</span>${lines(t.question)}</div></user-query>
      ${when(t.html !== null, `<model-response><model-thoughts>${THOUGHT}</model-thoughts><h2 class="cdk-visually-hidden">Gemini said</h2>
        <message-content><div class="markdown" aria-busy="${t.busy}">${TOOL_RUN}${t.html}</div></message-content>
        <div class="response-footer ${when(t.done, "complete")}"></div>
        ${when(t.done, `<message-actions><copy-button><button data-copies="reply">⧉</button></copy-button></message-actions>`)}
      </model-response>`)}${t.aside}</div>`,
  ],
};

const geminiPrevious = {
  ...gemini,
  editor: "quill2",
  slot: (view) =>
    `<button class="send-button ${view.busy ? "stop" : ""}" ${when(!view.busy, `data-sends ${off(view)}`)}>${view.busy ? "■" : "↑"}</button>`,
};

export const LAYOUTS = {
  chatgpt,
  "chatgpt-previous": chatgptPrevious,
  claude,
  "claude-previous": claudePrevious,
  gemini,
  "gemini-previous": geminiPrevious,
};
