// The page as a person sees it: one tree through open shadow roots, slots and the frames of the
// same origin. The browser's own `closest`, `contains` and `textContent` stop at each of those.
// The files of this folder run as one function body, in which `site` is the site description.

const squeeze = (text) => text.replace(/\s+/g, " ").trim();
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const isElement = (node) => node.nodeType === Node.ELEMENT_NODE;
const isText = (node) => node.nodeType === Node.TEXT_NODE;

/** Compute once for as long as the page's own code can't have run. */
function perLook(compute) {
  let kept = null;
  return () => {
    if (!kept) {
      kept = { value: compute() };
      queueMicrotask(() => (kept = null));
    }
    return kept.value;
  };
}

const innerRoot = (el) => el.shadowRoot ?? el.contentDocument;

function childrenOf(node) {
  const slotted = node.assignedNodes?.();
  return slotted?.length ? slotted : [...(innerRoot(node) ?? node).childNodes];
}

function parentOf(node) {
  const parent = node.assignedSlot ?? node.parentNode;
  if (!parent || parent === document) return null;
  return isElement(parent) ? parent : (parent.host ?? parent.defaultView?.frameElement ?? null);
}

/** The node, then its ancestors. */
function lineage(node) {
  const all = [];
  for (; node; node = parentOf(node)) all.push(node);
  return all;
}

function siblingsOf(node) {
  const all = childrenOf(parentOf(node));
  const index = all.indexOf(node);
  return { before: all.slice(0, index), after: all.slice(index + 1) };
}

const roots = perLook(() => {
  const all = [document];
  for (const root of all) {
    for (const el of root.querySelectorAll("*")) if (innerRoot(el)) all.push(innerRoot(el));
  }
  return all;
});

const holds = (outer, node) => outer.contains(node) || (roots().length > 1 && lineage(node).includes(outer));
const within = (node, containers) => containers.some((container) => holds(container, node));
const outermost = (all) => all.filter((el) => !all.some((o) => o !== el && holds(o, el)));
const up = (node, css) => lineage(node).find((el) => isElement(el) && el.matches(css)) ?? null;

/** The largest part of the page round `node` that has none of `others` in it. */
function widen(node, others) {
  const shared = new Set(others.flatMap(lineage));
  return lineage(node).find((part) => shared.has(parentOf(part)) || parentOf(part) === document.body) ?? node;
}

/** Whether `later` starts after `earlier` does. A descendant counts. */
function follows(later, earlier) {
  if (roots().length === 1) {
    return Boolean(earlier.compareDocumentPosition(later) & Node.DOCUMENT_POSITION_FOLLOWING);
  }
  const [ours, theirs] = [later, earlier].map((node) => lineage(node).reverse());
  const fork = ours.findIndex((node, depth) => node !== theirs[depth]);
  if (fork <= 0) return false;
  return !theirs[fork] || siblingsOf(theirs[fork]).after.includes(ours[fork]);
}

/** The matches of a CSS selector below `root`, in the page's order. */
function findAll(css, root = document) {
  if (roots().length === 1) return [...root.querySelectorAll(css)];
  const all = roots().flatMap((each) => [...each.querySelectorAll(css)]);
  const below = root === document ? all : all.filter((el) => el !== root && holds(root, el));
  return below.sort((a, b) => (follows(a, b) ? 1 : -1));
}

function findOne(css, root) {
  if (roots().length === 1) return root.querySelector(css);
  for (const child of childrenOf(root).filter(isElement)) {
    const found = child.matches(css) ? child : findOne(css, child);
    if (found) return found;
  }
  return null;
}

const isOrHas = (node, css) => isElement(node) && (node.matches(css) || Boolean(findOne(css, node)));

/** The text of a node's pieces, kept apart so that words of two elements never fuse. */
function wordsOf(node, omit = () => false, gap = " ") {
  if (isText(node)) return node.data;
  if (!isElement(node) || node.matches("style, script") || omit(node)) return "";
  return childrenOf(node).map((child) => wordsOf(child, omit, gap)).join(gap);
}

const textOf = (node) => (roots().length === 1 ? node.textContent : wordsOf(node, undefined, ""));

/** Whether it takes part in the layout, if only under the mouse. */
function laidOut(el) {
  if (getComputedStyle(el).display === "contents") return Boolean(parentOf(el)) && laidOut(parentOf(el));
  return el.checkVisibility() && !collapsed(el);
}

const shown = (el) => laidOut(el) && getComputedStyle(el).visibility === "visible";

/** Sites keep an old copy of the chat in a box of no size, where it can look busy for ever. */
function collapsed(el) {
  let floats = false;
  for (const box of lineage(el).filter((each) => !each.matches("body, html"))) {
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

/** Where it is in the window, also from inside a frame. */
function placeOf(el) {
  const { x, y, width, height } = el.getBoundingClientRect();
  const frame = el.ownerDocument !== document && el.ownerDocument.defaultView?.frameElement;
  const origin = frame ? placeOf(frame) : { x: 0, y: 0 };
  return new DOMRect(x + origin.x, y + origin.y, width, height);
}
