// Finding elements. The files of this folder run as one function body, in which `site` is the
// site description.

const TEXT_TEST = /^(.*):text-is\("(.*)"\)$/s;
const EDITABLE = 'textarea, input, [contenteditable]:not([contenteditable="false"])';

const squeeze = (text) => text.replace(/\s+/g, " ").trim();
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const within = (node, containers) => containers.some((container) => container.contains(node));
const outermost = (all) => all.filter((el) => !all.some((o) => o !== el && o.contains(el)));

/** Whether `later` starts after `earlier` does. A descendant counts. */
const follows = (later, earlier) =>
  Boolean(earlier.compareDocumentPosition(later) & Node.DOCUMENT_POSITION_FOLLOWING);

/** A selector is CSS, and may end in `:text-is("words")`. */
function parse(selector) {
  const [, css, words] = TEXT_TEST.exec(selector) ?? [null, selector, null];
  const fits = (el) => words === null || squeeze(el.textContent).toLowerCase() === words.toLowerCase();
  return { css: css || "*", fits };
}

function query(selector, root = document) {
  const { css, fits } = parse(selector);
  return [...root.querySelectorAll(css)].filter(fits);
}

function is(el, name) {
  return site.selectors[name].map(parse).some(({ css, fits }) => el.matches(css) && fits(el));
}

function closest(el, name) {
  while (el && !is(el, name)) el = el.parentElement;
  return el;
}

/** Whether it takes part in the layout, if only under the mouse. */
function laidOut(el) {
  if (getComputedStyle(el).display === "contents") return laidOut(el.parentElement);
  return el.checkVisibility() && !collapsed(el);
}

const shown = (el) => laidOut(el) && getComputedStyle(el).visibility === "visible";

/** Sites keep an old copy of the chat in a box of no size, where it can look busy for ever. */
function collapsed(el) {
  let floats = false;
  for (let box = el; box && box !== document.body; box = box.parentElement) {
    const { display, overflow, position } = getComputedStyle(box);
    if (box !== el && display !== "contents" && display !== "inline") {
      const [narrow, flat] = [!box.offsetWidth, !box.offsetHeight];
      if (overflow === "visible" ? narrow && flat && !floats : narrow || flat) return true;
    }
    if (position === "fixed") break;
    floats ||= position === "absolute";
  }
  return false;
}

/** The matches of the first selector that has any. */
function first(name, accept = shown, root = document) {
  for (const selector of site.selectors[name]) {
    const found = query(selector, root).filter(accept);
    if (found.length) return outermost(found);
  }
  return [];
}

/** The matches of all the selectors. */
function every(name, accept = shown, root = document) {
  return [...new Set(site.selectors[name].flatMap((s) => query(s, root)))].filter(accept);
}

const inTranscript = (el) => ["turn", "user", "assistant"].some((name) => closest(el, name));
const isControl = (el) => shown(el) && !inTranscript(el);
const isComposer = (el) => el.matches(EDITABLE) && isControl(el);
const enabled = (el) => !el.matches(":disabled") && !el.closest('[aria-disabled="true"], [inert]');

/** The one message box. With two candidates Nova would rather stop than guess. */
function composer() {
  const found = site.selectors.composer.map((selector) => query(selector).filter(isComposer));
  return found.find((matches) => matches.length === 1)?.[0] ?? null;
}

/** The matches of one selector that lie nearest to the message box. */
function besideComposer(selector) {
  const box = composer();
  const form = box?.closest("form");
  const ours = (el) => !form || !el.closest("form") || form.contains(el);
  const found = query(selector).filter((el) => isControl(el) && ours(el) && !is(el, "stop"));
  for (let area = box; area; area = area.parentElement) {
    const near = found.filter((el) => area.contains(el));
    if (near.length) return near;
  }
  return [];
}

function sendButton() {
  return site.selectors.send.map(besideComposer).find((near) => near.length === 1)?.[0] ?? null;
}

/** The text of a node's pieces, kept apart so that words of two elements never fuse. */
function wordsOf(node, omit = () => false) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  if (node.nodeType !== Node.ELEMENT_NODE || omit(node)) return "";
  return [...node.childNodes].map((child) => wordsOf(child, omit)).join(" ");
}

/** Each selector that the browser can't parse, as [element, selector]. */
function invalidSelectors() {
  const invalid = (selector) => {
    try {
      return !query(selector, document.createDocumentFragment());
    } catch {
      return true;
    }
  };
  return Object.entries(site.selectors).flatMap(([name, selectors]) =>
    selectors.filter(invalid).map((selector) => [name, selector]),
  );
}

/** For each element, the selector in use and how many matches it has. */
function survey() {
  const special = {
    composer: (selector) => query(selector).filter(isComposer),
    send: besideComposer,
  };
  return Object.entries(site.selectors).map(([element, selectors]) => {
    const find = special[element] ?? ((selector) => query(selector).filter(laidOut));
    const counts = selectors.map((selector) => ({ selector, matches: find(selector).length }));
    const used = counts.find(({ matches }) => (special[element] ? matches === 1 : matches));
    return { element, ...(used ?? counts.find((c) => c.matches) ?? { selector: null, matches: 0 }) };
  });
}

/** An element for a real click or key press. */
function target(name) {
  if (name === "composer") return composer();
  return name === "send" ? sendButton() : (first(name, isControl)[0] ?? null);
}
