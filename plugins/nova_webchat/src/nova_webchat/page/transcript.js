// Questions and replies where no selector finds them: a question by the id that ends it, and its
// reply by its place after it and by its echo of that id.

const CHROME = 'nav, aside, header, a, [role="navigation"], [role="banner"], [role="tablist"]';
const CODE = "pre, code, .cm-editor";
const LABEL_LENGTH = 200;

const lettersOf = (text) => text.replace(/[^\p{L}]/gu, "");
const isNovaId = (id) => id === exchange.id || /^nova-[0-9a-f]+$/.test(id);

/** A model's visible thinking can hold drafts of the object and of the patch. */
function isThought(el) {
  if (el.matches("details")) return /think|thought|reason/i.test(el.querySelector("summary")?.textContent ?? "");
  const marks = [el.localName, ...attributes(el, ["class", "data-testid", "data-slot"]).join(" ").split(" ")];
  const names = (mark) => /\b(think(ing)?|thoughts?|reasoning)\b/.test(mark) && !/\b(has|with|no|is|group)\b/.test(mark);
  return marks.map(plainWords).some(names);
}

/** All the text that a person could read, and for each piece its node and where it starts. */
const pageText = perLook(() => {
  const box = composer();
  const pieces = [];
  let text = "";
  const visit = (node, inCode) => {
    if (isText(node) && node.data.trim()) {
      pieces.push({ node, start: text.length, inCode });
      text += `${node.data} `;
    } else if (isElement(node)) {
      const unread = inCode ? node.matches(NEVER_TEXT) : node.matches("textarea") || omitted(node);
      if (node === box || unread) return;
      for (const child of childrenOf(node)) visit(child, inCode || node.matches(CODE));
    }
  };
  if (document.body) visit(document.body, false);
  return { text, pieces };
});

/** Each place that shows a message's id. `ends` marks the line that ends a question. */
function sightings() {
  const { text, pieces } = pageText();
  const box = composer();
  const current = exchange.id ? `${exchange.id.replace(/\W/g, "\\$&")}|` : "";
  const pattern = new RegExp(`(Message\\s+id\\s*:\\s*)?(?<![\\w-])(${current}nova-[0-9a-f]+)(?![\\w-])`, "g");
  // A site may name the chat after its first message.
  const isTitle = (node) => {
    const { whiteSpace, textOverflow } = getComputedStyle(parentOf(node));
    const chrome = lineage(parentOf(node)).find((el) => el.matches(CHROME));
    return (whiteSpace === "nowrap" && textOverflow === "ellipsis") || (chrome && !(box && holds(chrome, box)));
  };
  return [...text.matchAll(pattern)]
    .map(({ 0: whole, 1: ends, 2: id, index }) => {
      const lead = text.slice(Math.max(0, index - 200), index);
      const piece = pieces.findLast(({ start }) => start < index + whole.length);
      const echoes = /acknowledgedMessageId\W*$/.test(lead);
      return { ...piece, id, ends: Boolean(ends), echoes, lead: lettersOf(lead).slice(-24) };
    })
    .filter(({ node, id }) => isNovaId(id) && !isTitle(node));
}

/** A repeated question has the same words before its id, and a reply that quotes the id has not. */
function attemptsAt(id, seen) {
  const all = seen.filter((each) => each.ends && each.id === id);
  const box = composer() && placeOf(composer());
  const inColumn = ({ node }) => {
    const { left, right } = placeOf(parentOf(node));
    return box && left < box.right && right > box.left;
  };
  const attempts = all.filter(({ lead }) => lead === all[0].lead);
  return attempts.some(inColumn) ? attempts.filter(inColumn) : attempts;
}

const isOld = ({ node }) => exchange.earlier?.pieces.get(node) === node.data;
const isSiteNotice = (node) => ["quota", "error", "notice"].some((name) => {
  const notice = closest(parentOf(node), name);
  return notice && !holds(notice, composer() ?? document);
});

/** A site's notice has no code in it, drawn or raw, so such text is the model's. */
const hasCode = (node) => isOrHas(node, CODE) || /```|\{\s*"/.test(textOf(node));

/** The piece after a question that is surest to be part of its reply. */
function seedOf(question, next, seen) {
  const box = composer();
  const current = question.id === exchange.id;
  const between = ({ start }) => start > question.start && !(next && start >= next.start);
  const echo = seen.findLast((each) => each.id === question.id && !each.ends && between(each));
  if (echo) return { ...echo, sure: true };
  if (current && next && isOld(next)) return null; // the newest turn comes first on this page
  const above = box && follows(box, question.node);
  const pieces = pageText().pieces.filter(
    (piece) => between(piece) && !(current && isOld(piece)) && !(above && follows(piece.node, box)),
  );
  const code = pieces.findLast(({ node, inCode }) => inCode || hasCode(node));
  if (code) return { ...code, sure: true };
  const length = ({ node }) => lettersOf(node.data.replace(/\d:\d\d\s*[ap]m/i, "")).length;
  const ofComposer = box && widen(box, [question.node]);
  const prose = pieces.filter((each) => length(each) && !(box && holds(ofComposer, each.node)) && !isSiteNotice(each.node));
  return prose.reduce((best, piece) => (!best || length(piece) > length(best) ? piece : best), null);
}

/** A reply can be several elements side by side, and a patch that lacks one of them is harmful. */
function rowsAfter(question, seed, stops) {
  const row = widen(seed.node, [question.node]);
  const branch = widen(question.node, [seed.node]);
  const inner = lineage(question.node).filter((node) => node !== branch && holds(branch, node));
  const early = inner.flatMap((node) => siblingsOf(node).after).filter((node) => isOrHas(node, "pre"));
  const { after } = siblingsOf(branch);
  const end = after.findIndex((node) => node !== row && stops.some((stop) => holds(node, stop)));
  const rows = after.slice(0, end < 0 ? undefined : end).filter((node) => isElement(node) && !omitted(node));
  const last = rows.findLastIndex((el) => el === row || hasCode(el) || (el.matches(PROSE) && row.matches?.(`${PROSE}, pre`)));
  const narrowed = (el) => (stops.some((stop) => holds(el, stop)) ? widen(seed.node, stops) : el);
  return [...early, ...rows.slice(0, last + 1).map(narrowed)].filter(isElement);
}

/** The question is folded, gone or further down, so the reply reaches as far as nothing else does. */
function rowsRound(echo, seen) {
  const { pieces } = pageText();
  const { opening } = exchange;
  const opens = ({ node }) => opening && lettersOf(node.data.slice(0, 200)).startsWith(opening);
  const others = [...pieces.filter((piece) => isOld(piece) || opens(piece)), ...seen.filter((each) => each.id !== echo.id || each.ends)];
  const stops = [composer(), ...others.map(({ node }) => node)].filter((node) => node && node !== echo.node);
  const row = widen(echo.node, stops);
  const { before } = siblingsOf(row);
  const taken = new Set(stops.flatMap(lineage));
  const fresh = before.slice(before.findLastIndex((node) => taken.has(node)) + 1);
  return [...(exchange.earlier ? fresh.filter(hasCode) : []), row].filter(isElement);
}

/** Every exchange of Nova's that the page shows: `{ id, question, replies, sure }`. */
const guessTurns = perLook(() => {
  const seen = sightings();
  const ids = [...new Set(seen.map(({ id }) => id))];
  const tried = (id) => (id === exchange.id && exchange.earlier?.attempts) || 0;
  const questions = ids.flatMap((id) => attemptsAt(id, seen).slice(tried(id)).slice(-1));
  // A patch can hold such a line too.
  const bounds = questions.filter(({ inCode }) => !inCode).sort((a, b) => a.start - b.start);
  return ids.map((id) => {
    const question = questions.find((each) => each.id === id);
    const echo = seen.findLast((each) => each.id === id && !each.ends && (each.echoes || !question));
    const next = question && bounds.find(({ start }) => start > question.start);
    const seed = question && seedOf(question, next, seen);
    const stops = [composer(), next?.node].filter(Boolean);
    const alone = !seed && echo && !tried(id);
    const replies = seed ? rowsAfter(question, seed, stops) : alone ? rowsRound(echo, seen) : [];
    const others = [...stops, ...replies, ...seen.filter((each) => each.id !== id).map(({ node }) => node)];
    const part = question && widen(question.node, others.filter((node) => node !== question.node));
    return { id, question: part && (isElement(part) ? part : parentOf(part)), replies, sure: Boolean(alone || seed?.sure) };
  });
});

/** What surrounds a reply's words in its rows: the sender's name, the time, the site's remarks. */
function labelsOf(rows) {
  const code = pageText().pieces.filter(({ node, inCode }) => (inCode || hasCode(node)) && within(node, rows));
  const echoes = sightings().filter(({ node, id }) => id === exchange.id && within(node, rows));
  const content = [...code, ...echoes].sort((a, b) => a.start - b.start).map(({ node }) => node);
  if (!content.length) return [];
  const wrappers = (node) => {
    const block = lineage(node).findLast((el) => isElement(el) && el.matches(`${CODE}, ${PROSE}`) && within(el, rows));
    return lineage(block ?? parentOf(node)).filter((el) => within(el, rows) && !rows.includes(el));
  };
  const isApart = (el, wrapper) =>
    isElement(el) &&
    !el.matches(`${PROSE}, ul, ol, blockquote`) &&
    !(el.className === wrapper.className && el.nodeName === wrapper.nodeName && (el.className || isOrHas(el, PROSE)));
  const words = (el) => squeeze(wordsOf(el, omitted));
  const isName = (el) => /^[\p{L} :]{0,24}$/u.test(words(el)) && !isOrHas(el, PROSE);
  const beside = (node, side, fits) =>
    wrappers(node).flatMap((wrapper) => siblingsOf(wrapper)[side].filter((el) => isApart(el, wrapper) && fits(el)));
  return [
    ...beside(content[0], "before", isName),
    ...beside(content.at(-1), "after", (el) => words(el).length <= LABEL_LENGTH),
  ];
}

/** In a chat that Nova didn't write, the last text that has a Copy button after it. */
function guessLastReply() {
  const box = composer();
  const isCopy = (el) => /^copy( (message|response|reply))?$/.test(nameOf(el)) && !up(el, CODE);
  const copy = buttons().findLast((el) => isCopy(el) && !(box && follows(el, box)));
  const block = copy && findAll(`${PROSE}, pre`).findLast((el) => follows(copy, el) && laidOut(el) && !omitted(el));
  return block ? widen(block, [copy]) : null;
}
