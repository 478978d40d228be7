// A rendered answer back to Markdown: prose readable, code exact.

const NEVER_TEXT = "button, script, style, svg, template, noscript, [hidden], [aria-hidden=true]";
const NEVER_CODE = 'button, style, [class*="linenumber" i], .linenos';
const PROSE = "p, li, h1, h2, h3, h4, h5, h6, table";
const MARKS = { STRONG: "**", B: "**", EM: "*", I: "*", DEL: "~~", S: "~~" };
const BLOCK_TAGS = `${PROSE}, div, ul, ol, pre, hr, blockquote, section, article, details`;

function omitted(el) {
  if (el.matches(NEVER_TEXT) || is(el, "skip")) return true;
  const style = getComputedStyle(el);
  const readAloudOnly = style.position === "absolute" && style.overflow === "hidden" && style.width === "1px";
  return style.display === "none" || readAloudOnly;
}

function backticks(text, least) {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return "`".repeat(Math.max(least, longest + 1));
}

/** A wrapper counts only when all it adds to one piece of code is a header. */
function isCodeBlock(el) {
  if (el.matches("pre, .cm-editor")) return true;
  if (el.matches("code")) return el.textContent.trim().includes("\n") && !el.querySelector("pre");
  if (!is(el, "codeBlock")) return false;
  return !findOne(PROSE, el) && outermost(findAll("pre", el)).length < 2;
}

function attributeIn(el, name) {
  const selector = `[${name}]`;
  return (el.matches(selector) ? el : el.querySelector(selector))?.getAttribute(name) ?? null;
}

/** Highlighters draw each line as a block, with or without a line break between them. */
function isLine(el) {
  if (el.nodeName === "DIV") return true;
  const isBlock = el.nodeName === "SPAN" && el.parentNode.nodeName === "CODE" && getComputedStyle(el).display === "block";
  return isBlock && !el.nextSibling?.data?.startsWith("\n");
}

function rawText(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  if (node.nodeName === "BR") return "\n";
  if (!isElement(node) || node.matches(NEVER_CODE) || is(node, "skip")) return "";
  const text = childrenOf(node).map(rawText).join("");
  return isLine(node) && !text.endsWith("\n") ? `${text}\n` : text;
}

/** CodeMirror draws only the lines in view. Null means that the rest is out of reach. */
function codeMirrorText(content) {
  const view = content.cmTile?.root?.view ?? content.cmView?.rootView?.view;
  if (view) return view.state.doc.toString();
  if (content.querySelector(".cm-gap")) return null;
  const lines = [...content.querySelectorAll(".cm-line")];
  return lines.length ? lines.map((line) => line.textContent).join("\n") : rawText(content);
}

function codeOf(block) {
  const whole = site.codeAttribute && attributeIn(block, site.codeAttribute);
  if (whole) return whole;
  const [named] = first("codeText", () => true, block);
  const content = named?.closest(".cm-content") ?? (named ?? block).querySelector(".cm-content");
  if (content) return codeMirrorText(content);
  return rawText(named ?? findOne("code", block) ?? findOne("pre", block) ?? block);
}

function languageOf(block) {
  const byClass = /language-(\S+)/.exec(block.querySelector("code")?.className ?? "")?.[1];
  const label = first("codeLabel", () => true, block)[0]?.textContent;
  const language = (attributeIn(block, "data-language") ?? byClass ?? label ?? "").trim();
  return /^[\w+#.-]{1,20}$/.test(language) ? language.toLowerCase() : "";
}

/** Reads one answer. `missing` gets the code blocks that the page holds only in part. */
class Reader {
  missing = [];

  constructor(copied = new Map(), unwanted = () => false) {
    this.copied = copied;
    this.unwanted = unwanted;
  }

  read(roots) {
    const blocks = roots.flatMap((root) =>
      root.matches("pre, ul, ol, table") ? this.block(root) : this.blocks(root),
    );
    const gap = (block, index) => (index ? (block.tight ? "\n" : "\n\n") : "");
    return blocks.map((block, index) => gap(block, index) + block.text).join("");
  }

  blocks(parent) {
    const blocks = [];
    let line = "";
    const flush = () => {
      if (line.trim()) blocks.push({ text: line.trim() });
      line = "";
    };
    for (const node of childrenOf(parent)) {
      const element = node.nodeType === Node.ELEMENT_NODE;
      if (element && is(node, "card")) {
        line += ` [Not readable here: ${squeeze(wordsOf(node)) || "an embedded page"}] `;
      } else if (element && (omitted(node) || this.unwanted(node))) {
        continue;
      } else if (element && this.isBlock(node)) {
        flush();
        blocks.push(...this.block(node));
      } else {
        line += this.inline(node);
      }
    }
    flush();
    return blocks;
  }

  isBlock(el) {
    if (el.matches("[data-math], .katex")) return false;
    return isCodeBlock(el) || isOrHas(el, BLOCK_TAGS);
  }

  block(el) {
    if (isCodeBlock(el)) return this.code(el);
    if (el.matches("hr")) return [{ text: "---" }];
    if (el.matches("table")) return [{ text: this.table(el) }];
    if (el.matches("ul, ol")) return this.list(el);
    const blocks = this.blocks(el);
    if (el.matches("blockquote")) return prefixed(blocks, "> ", "> ");
    const level = /^H(\d)$/.exec(el.nodeName)?.[1];
    return level ? prefixed(blocks, `${"#".repeat(level)} `, "") : blocks;
  }

  code(block) {
    // A tool's own run is a block whose whole content is hidden.
    const parts = [...block.children];
    if (!block.matches("pre, code") && parts.length && !parts.some(laidOut)) return [];
    const source = this.copied.get(block) ?? codeOf(block);
    if (source === null) this.missing.push(block);
    const code = (source ?? "").replace(/\n$/, "");
    const fence = backticks(code, 3);
    return [{ text: `${fence}${languageOf(block)}\n${code}\n${fence}`, code: true }];
  }

  list(el) {
    return [...el.children].flatMap((item, index) => {
      const bullet = el.matches("ol") ? `${el.start + index}. ` : "- ";
      const blocks = prefixed(this.blocks(item), bullet, " ".repeat(bullet.length));
      if (blocks.length && !blocks[0].code) blocks[0].tight = index > 0 || Boolean(el.closest("li"));
      return blocks;
    });
  }

  table(el) {
    const cell = (td) => squeeze(this.inline(td)).replaceAll("|", "\\|");
    const rows = [...el.rows].map((row) => [...row.cells].map(cell));
    if (rows.length) rows.splice(1, 0, rows[0].map(() => "---"));
    return rows.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
  }

  inline(node) {
    if (node.nodeType === Node.TEXT_NODE) return proseOf(node);
    if (node.nodeType !== Node.ELEMENT_NODE || omitted(node)) return "";
    if (node.matches("br")) return node.nextSibling?.data?.startsWith("\n") ? "" : "\n";
    if (node.matches("[data-math], .katex")) return mathsOf(node);
    if (node.matches("code")) return inlineCode(node.textContent);
    const text = childrenOf(node).map((child) => this.inline(child)).join("");
    const address = node.matches("a") && node.getAttribute("href");
    if (address && !address.includes(text.trim())) return `[${text.trim()}](${address})`;
    const mark = MARKS[node.nodeName];
    return mark && text.trim() ? mark + text + mark : text;
  }
}

/** Code is never indented or quoted, so that its lines stay exact. */
function prefixed(blocks, opening, later) {
  return blocks.map((block, index) => {
    if (block.code) return block;
    return { ...block, text: (index ? later : opening) + block.text.replaceAll("\n", `\n${later}`) };
  });
}

function proseOf(node) {
  const kept = getComputedStyle(parentOf(node)).whiteSpaceCollapse !== "collapse";
  const unrendered = node.data.includes("```");
  return kept || unrendered ? node.data : node.data.replace(/[ \t]*\n[ \t]*/g, "\n");
}

function inlineCode(code) {
  const mark = backticks(code, 1);
  const space = mark.length > 1 ? " " : "";
  return mark + space + code + space + mark;
}

function mathsOf(el) {
  const source = el.dataset.math ?? (el.querySelector("annotation") ?? el).textContent;
  return `$${source.trim()}$`;
}

/** Press a Copy button and catch what it writes. The user's clipboard is left alone. */
async function copyWith(button, ms = 2000) {
  if (!button) return null;
  const { promise, resolve } = Promise.withResolvers();
  const page = button.ownerDocument;
  const clipboard = page.defaultView.navigator.clipboard ?? {};
  clipboard.writeText = async (text) => resolve(text);
  clipboard.write = async ([item]) => resolve((await item.getType("text/plain")).text());
  page.execCommand = () => {
    const clipboardData = new DataTransfer();
    let focused = page.activeElement;
    while (focused.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
    const source = page.getSelection().anchorNode ?? focused;
    source.dispatchEvent(new ClipboardEvent("copy", { clipboardData, bubbles: true, composed: true, cancelable: true }));
    resolve(clipboardData.getData("text/plain") || focused.value || page.getSelection().toString());
    return true;
  };
  try {
    button.click();
    return await Promise.race([promise, pause(ms).then(() => null)]);
  } finally {
    delete clipboard.writeText;
    delete clipboard.write;
    delete page.execCommand;
  }
}
