// Finding elements: by the site's selectors, then by what Nova remembers, then by meaning.

const TEXT_TEST = /^(.*):text-is\("(.*)"\)$/s;
const EDITABLE = 'textarea, input, [contenteditable]:not([contenteditable="false"])';

/** A selector is CSS, and may end in `:text-is("words")`. */
function parse(selector) {
  const [, css, words] = TEXT_TEST.exec(selector) ?? [null, selector, null];
  const fits = (el) => words === null || squeeze(textOf(el)).toLowerCase() === words.toLowerCase();
  return { css: css || "*", fits };
}

function query(selector, root = document) {
  const { css, fits } = parse(selector);
  return findAll(css, root).filter(fits);
}

function is(el, name) {
  return site.selectors[name].map(parse).some(({ css, fits }) => el.matches(css) && fits(el));
}

function closest(el, name) {
  while (el && !is(el, name)) el = parentOf(el);
  return el;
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
const enabled = (el) => !el.matches(":disabled") && !up(el, '[aria-disabled="true"], [inert]');
const takesText = (box) => enabled(box) && !box.readOnly && box.matches(EDITABLE);
const sole = (found) => (found.length === 1 ? found[0] : null);

/** What a remembered selector finds now, if that is still the kind of thing that it was. */
function remembered(name) {
  const entry = site.learned[name];
  if (!entry || !isValid(entry.selector)) return [];
  if (name === "assistant") return outermost(query(entry.selector).filter(shown));
  if (name === "send") return besideComposer(entry.selector).filter((el) => faceOf(el) === entry.face);
  const boxes = query(entry.selector).filter((el) => el.matches(TEXT_BOX) && isControl(el));
  return entry.taught || likelyBoxes().includes(sole(boxes)) ? boxes : [];
}

const taughtOne = (name) => (site.learned[name]?.taught ? sole(remembered(name)) : null);

/** The box that Nova has written in. A page may lock it meanwhile, or draw others. */
let pinned = null;

const selectedBox = () =>
  site.selectors.composer.map((selector) => sole(query(selector).filter(isComposer))).find(Boolean) ?? null;

/** The one message box. With two equal candidates Nova would rather stop than guess. */
function findBox() {
  const kept = pinned?.isConnected && shown(pinned) ? pinned : null;
  if (kept && teaching) return kept;
  return taughtOne("composer") ?? selectedBox() ?? kept ?? sole(remembered("composer")) ?? guessBox();
}

const composer = perLook(findBox);

/** Those of `found` that lie nearest to the message box, and in no other form. */
function nearest(box, found) {
  const form = up(box, "form");
  const ours = found.filter((el) => !form || !up(el, "form") || holds(form, el));
  for (const area of lineage(box)) {
    const near = ours.filter((el) => holds(area, el));
    if (near.length) return near;
  }
  return [];
}

function besideComposer(selector) {
  const box = composer();
  const speaks = (el) => VOICE.test(nameOf(el)) && !SEND.test(nameOf(el));
  return box ? nearest(box, query(selector).filter((el) => isControl(el) && !is(el, "stop") && !speaks(el))) : [];
}

const selectedSend = () => site.selectors.send.map(besideComposer).map(sole).find(Boolean) ?? null;

/** A site file that names its box and no Send means Enter. */
const sendsByEnter = () => !site.selectors.send.length && Boolean(selectedBox());

function sendButton() {
  const known = taughtOne("send") ?? selectedSend();
  if (known || sendsByEnter()) return known;
  return sole(guessSends().filter((el) => !is(el, "stop"))) ?? sole(remembered("send"));
}

function isValid(selector) {
  try {
    return !document.createDocumentFragment().querySelector(parse(selector).css);
  } catch {
    return false;
  }
}

/** Each selector that the browser can't parse, as [element, selector]. */
function invalidSelectors() {
  return Object.entries(site.selectors).flatMap(([name, selectors]) =>
    selectors.filter((selector) => !isValid(selector)).map((selector) => [name, selector]),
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
  if (name === "upload") return fileInput();
  if (name === "chooser") return first("upload", (el) => !el.matches("input"))[0] ?? null;
  return name === "send" ? sendButton() : (first(name, isControl)[0] ?? null);
}
