// Turning an element into a selector, for Nova's memory and for `nova browser check` and `teach`.

const STEADY = /^(?!.*\d{2})[\w -]{1,40}$/; // generated names have numbers, and change with each load
const TELLING = ["data-testid", "data-test-id", "role", "name"];
const STATES = /state|status|stream|last|active|focus|hover|disabled|empty|index|key$/i;

/** Selectors that match an element, the most telling first. A reply's own labels are its alone. */
function marksOf(el, { isControl = true } = {}) {
  const data = el.getAttributeNames().filter((name) => name.startsWith("data-") && !STATES.test(name));
  const names = [...TELLING, ...(isControl ? ["id", "aria-label", "placeholder"] : []), ...data];
  const steady = names.filter((name) => STEADY.test(el.getAttribute(name) ?? "") && STEADY.test(name));
  const classes = [...el.classList].filter((name) => STEADY.test(name) && !STATES.test(name));
  const marks = [
    ...steady.map((name) => `[${name}="${el.getAttribute(name)}"]`),
    ...classes.map((name) => `.${CSS.escape(name)}`),
    ...(el.matches("[contenteditable]") ? ["[contenteditable]"] : []),
    "",
  ];
  return [...new Set(marks)].map((mark) => CSS.escape(el.localName) + mark);
}

/** The plainest selector that `suits`: by the element's marks, an ancestor's, or its position. */
function selectorFor(el, suits, kind = {}) {
  const own = marksOf(el, kind);
  const ancestors = lineage(el).slice(1, 6).filter((each) => each.getRootNode() === el.getRootNode());
  const nested = ancestors.flatMap((each) => marksOf(each, kind).slice(0, 2)).map((outer) => `${outer} ${own[0]}`);
  const step = (each) => `${CSS.escape(each.localName)}:nth-child(${[...each.parentNode.children].indexOf(each) + 1})`;
  const path = [el, ...ancestors].reverse().map(step).join(" > ");
  return (kind.isControl === false ? own.filter((mark) => /[-.[]/.test(mark)) : [...own, ...nested, path]).find(suits);
}

/** What a button says or draws, so that a selector never drifts on to another one. */
function faceOf(el) {
  const drawing = findAll("*", el).flatMap((part) => attributes(part, ["d", "href", "src", "class"]));
  return (nameOf(el) || squeeze(textOf(el) + drawing.join(" "))).slice(0, 120);
}

const isOnly = (el, found) => found.length === 1 && found[0] === el;

const DESCRIBE = {
  composer: (el) => ({ selector: selectorFor(el, (css) => isOnly(el, query(css).filter(isComposer))) }),
  send: (el) => ({ selector: selectorFor(el, (css) => isOnly(el, besideComposer(css))), face: faceOf(el) }),
  /** The outermost part of a reply that is marked as no question is, and has all of its words. */
  assistant(row) {
    const taken = [composer(), ...guessTurns().map(({ question }) => question)].filter(Boolean);
    const apart = (el) => !taken.some((other) => holds(el, other) || holds(other, el));
    const suits = (el) => (css) => outermost(query(css)).includes(el) && query(css).every(apart);
    const labels = labelsOf([row]);
    const words = pageText().pieces.filter(({ node }) => holds(row, node) && !within(node, labels));
    const parts = lineage(words[0]?.node).filter((el) => isElement(el) && holds(row, el) && !up(el, `${PROSE}, ${CODE}`));
    const whole = parts.filter((el) => words.every(({ node }) => holds(el, node))).reverse();
    return { selector: whole.map((el) => selectorFor(el, suits(el), { isControl: false })).find(Boolean) };
  },
};

/** An entry for Nova's memory. The one that it has is kept while that still finds the element. */
function finding(name, el) {
  if (!el) return null;
  const known = remembered(name).some((match) => holds(el, match) || holds(match, el));
  const entry = known ? site.learned[name] : DESCRIBE[name](el);
  return entry.selector ? entry : null;
}

/** Entries for the controls that the site's own selectors didn't find. */
function controlFindings() {
  const box = composer();
  const send = sendButton();
  return {
    composer: box !== selectedBox() || site.learned.composer?.taught ? finding("composer", box) : null,
    send: send !== selectedSend() || site.learned.send?.taught ? finding("send", send) : null,
  };
}

function findings(id) {
  const turn = locate(id);
  const reply = id ? turn.guessed && turn.replies.at(-1) : !first("assistant").length && lastReply();
  // After an interruption the box is empty, and says nothing about Send.
  return { ...(id ? exchange.controls : controlFindings()), assistant: finding("assistant", reply) };
}

const lastReply = () => locate(null).answers.at(-1) ?? guessLastReply();

/** The person's clicks, in order. Each is described at once, before the page reacts to it. */
const clicks = [];
let teaching = false;

function listen() {
  if (teaching) return;
  teaching = true;
  const note = (event) => {
    const [el] = event.composedPath();
    const box = lineage(el).findLast((each) => each.matches(TEXT_BOX)) ?? soleBoxIn(el);
    const isHand = (each) => getComputedStyle(each).cursor === "pointer";
    const button = !box && (up(el, BUTTON) ?? lineage(el).findLast(isHand));
    clicks.push({ el, box, send: button && pinned && DESCRIBE.send(button), voice: button && isVoice(button) });
  };
  for (const root of roots()) if (!root.host) root.addEventListener("click", note, true);
}

/** A click on a box's frame or its placeholder means the box. */
function soleBoxIn(el) {
  const boxes = el.matches("body, html") || up(el, BUTTON) ? [] : findAll(TEXT_BOX, el).filter(isBoxLike);
  return boxes.length === 1 ? boxes[0] : null;
}

/** The entry for the next click that can mean this element, or null. Other clicks are dropped. */
function taught(name) {
  for (let click; (click = clicks.shift()); ) {
    if (name === "composer" && click.box) return DESCRIBE.composer((pinned = click.box));
    if (name === "send" && click.send && !click.voice) return click.send;
    const row = name === "assistant" && !click.box && clickedReply(click.el);
    if (row) return DESCRIBE.assistant(row);
  }
  return null;
}

function clickedReply(el) {
  const fresh = pageText().pieces.filter((piece) => !isOld(piece) && holds(el, piece.node));
  const stops = [composer(), ...guessTurns().map(({ question }) => question)].filter(Boolean);
  if (!fresh.length || stops.some((stop) => holds(stop, el) || holds(el, stop))) return null;
  const known = guessTurns().flatMap(({ replies }) => replies).find((row) => holds(row, el));
  if (known) return known;
  // With no question to go by, a lone reply can't be told from the list that it is in.
  const wide = widen(el, [...stops, ...pageText().pieces.filter(isOld).map(({ node }) => node)]);
  return lineage(el).findLast((part) => holds(wide, part) && !exchange.earlier?.elements.has(part)) ?? el;
}

/** The page's elements as an outline, with nothing that a person or a model wrote. */
function outline() {
  const box = composer();
  const found = new Map([[box, "composer"], [sendButton(), "send"], [lastReply(), "assistant"]]);
  const kept = /^(class|role|type|contenteditable|accept|aria-(busy|hidden|disabled|live)|data-test-?id)$/;
  const isPlain = (el, name) =>
    kept.test(name) || (name === "id" && el.matches(`${BUTTON}, ${EDITABLE}`)) ||
    (name === "aria-label" && [SEND, STOP, /^copy$/].some((known) => known.test(nameOf(el))));
  const describe = (el, name) =>
    isPlain(el, name) ? `${name}=${JSON.stringify(el.getAttribute(name).slice(0, 200))}` : name;
  const lines = (node, indent) => {
    if (isText(node)) return node.data.trim() ? [`${indent}(text)`] : [];
    if (!isElement(node) || node.matches("head, script, style")) return [];
    const tag = [node.localName, ...node.getAttributeNames().map((name) => describe(node, name))].join(" ");
    const notes = [innerRoot(node) && "own root", !laidOut(node) && "hidden", found.get(node)].filter(Boolean);
    const inner = node === box || node.matches("svg, code, textarea") ? [] : childrenOf(node);
    return [`${indent}<${tag}>${notes.map((note) => ` [${note}]`).join("")}`, ...inner.flatMap((child) => lines(child, `${indent} `))];
  };
  return lines(document.body, "").join("\n");
}
