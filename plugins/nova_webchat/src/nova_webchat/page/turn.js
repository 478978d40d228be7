// Which part of the page belongs to one message. Turns come and go as the page scrolls, so they
// are known by the message's id and the site's own keys, never by counting.

const ID_REACH = 400; // how far from the end of a question its id may be

let exchange = { id: null };

function keyOf(el) {
  for (const name of site.turnKeys) {
    const key = up(el, `[${name}]`)?.getAttribute(name);
    if (key && !key.startsWith("fallback-")) return key; // those are renumbered
  }
  return null;
}

function mentions(el, id, reach = Infinity) {
  const plain = (text) => text.replaceAll("\\", "");
  if (!plain(textOf(el)).includes(id)) return false;
  const text = plain(squeeze(wordsOf(el))).slice(-reach);
  return new RegExp(`(?<!\\w)${id.replace(/\W/g, "\\$&")}(?!\\w)`).test(text);
}

/** What the page held before a message went out. */
class Earlier {
  constructor(id, messages, notices) {
    this.resent = messages.some((el) => mentions(el, id));
    this.messages = messages;
    this.keys = new Set(messages.map(keyOf));
    this.texts = new Set(messages.map((el) => textOf(el)));
    this.notices = notices;
    this.pieces = new WeakMap(pageText().pieces.map(({ node }) => [node, node.data]));
    this.elements = new WeakSet(teaching ? findAll("*") : []);
    this.attempts = attemptsAt(id, sightings()).length;
    this.stops = stopButtons().length;
    this.spinners = spinners().length;
  }

  hadNotice(el, text) {
    return this.notices.some((notice) => notice.el === el && notice.text === text);
  }

  has(el) {
    if (this.messages.includes(el)) return true;
    if (keyOf(el)) return this.keys.has(keyOf(el));
    const redrawn = this.messages.some((message) => !message.isConnected);
    return redrawn && this.texts.has(textOf(el));
  }

  /** A fresh id outweighs keys and elements, which a page may reuse. */
  hadAttempt(el) {
    return this.resent && this.has(el);
  }

  /** Scrolling up brings older turns into the page, which are unknown but not new. */
  precedes(el) {
    const position = Number(keyOf(el) ?? NaN);
    if (this.has(el) || [...this.keys].some((key) => Number(key ?? NaN) > position)) return false;
    return this.messages.every((message) => !message.isConnected || follows(el, message));
  }
}

/** The question and the replies of message `id`, as far as the page shows them. */
function locate(id) {
  if (exchange.id !== id) exchange = { id };
  const turn = bySelectors(id, first("assistant"));
  if (turn.replies.length || (!id && turn.answers.length)) return turn;
  const turns = guessTurns();
  const ours = turns.find((each) => each.id === id);
  // While a site's selectors may be right, a label such as "Thinking" must not pass for the reply.
  const stale = !site.selectors.assistant.length || (!turn.answers.length && !isBusy(turn) && (exchange.wasBusy || !exchange.earlier));
  const replies = ours && (ours.sure || stale) && !ours.replies.some((row) => isMarked(row, turn)) ? ours.replies : [];
  const known = ours?.question || replies.length ? [] : rememberedReplies(turns);
  if (known.length) return { ...bySelectors(id, known), guessed: true };
  if (turn.answers.length && !replies.length) return turn;
  const question = turn.question ?? ours?.question ?? null;
  return {
    users: turn.users.length ? turn.users : turns.map((each) => each.question).filter(Boolean),
    answers: [...turn.answers, ...turns.flatMap((each) => (each === ours ? replies : each.replies))],
    question,
    replies,
    byId: turn.byId || Boolean(ours?.question),
    guessed: replies.length > 0,
  };
}

/** The selectors know this part of the page, and have found that it is not the reply. */
const isMarked = (row, { users, answers }) => [...users, ...answers].some((el) => holds(row, el) || holds(el, row));

function rememberedReplies(turns) {
  const questions = turns.map(({ question }) => question).filter(Boolean);
  const isQuestion = (el) => exchange.opening && lettersOf(textOf(el)).includes(exchange.opening);
  return remembered("assistant").filter((el) => !isQuestion(el) && !questions.some((q) => holds(el, q) || holds(q, el)));
}

function bySelectors(id, answers) {
  const users = first("user");
  const turn = { users, answers, question: null, replies: [], byId: false };
  if (!id) return turn;
  const { earlier } = exchange;
  turn.question = users.findLast((el) => !earlier?.hadAttempt(el) && mentions(el, id, ID_REACH));
  turn.byId = Boolean(turn.question);
  exchange.anchored ||= turn.byId;
  // A site may show a question shortened, or as an attachment.
  if (!exchange.anchored && earlier) turn.question = users.find((el) => earlier.precedes(el));
  turn.replies = turn.question ? repliesTo(turn) : unanchoredReplies(answers, id);
  if (turn.replies.length) exchange.replyKeys = turn.replies.map(keyOf).filter(Boolean);
  return turn;
}

function repliesTo({ question, users, answers }) {
  const next = users.find((el) => follows(el, question));
  return answers.filter((el) => follows(el, question) && !(next && follows(el, next)));
}

/** The question has left the page, or the site doesn't mark questions. */
function unanchoredReplies(answers, id) {
  const { earlier, replyKeys } = exchange;
  if (replyKeys?.length) {
    const known = answers.filter((el) => replyKeys.includes(keyOf(el)));
    if (known.length) return known;
  }
  const echo = answers.findLast((el) => !earlier?.hadAttempt(el) && mentions(el, id));
  if (echo) return [echo];
  return replyKeys?.length ? [] : answers.filter((el) => earlier?.precedes(el)).slice(-1);
}

/** The row round a reply, unless it holds other replies too. */
function rowOf(reply, { answers, replies }) {
  const row = closest(reply, "turn");
  const shared = row && answers.some((el) => !replies.includes(el) && holds(row, el));
  return row && !shared ? row : reply;
}

function bodiesOf({ replies }) {
  const wanted = (el) => laidOut(el) && !closest(el, "skip");
  for (const selector of site.selectors.body) {
    const found = query(selector).filter((el) => within(el, replies) && wanted(el));
    if (found.length) return outermost(found);
  }
  return [];
}

/** Marks that belong to the end of this reply. Questions and code have Copy buttons too. */
function marksAfter(name, turn) {
  const reply = turn.replies.at(-1);
  if (!reply) return [];
  const others = [...turn.users, ...turn.answers].filter((el) => !turn.replies.includes(el));
  const next = others.filter((el) => follows(el, reply));
  return every(name, laidOut).filter((el) => {
    if (holds(el, reply)) return !turn.answers.some((o) => others.includes(o) && holds(el, o));
    const inCode = up(el, "pre") || closest(el, "codeBlock");
    return follows(el, reply) && !inCode && !next.some((other) => follows(el, other));
  });
}

function isBusy(turn) {
  if (every("stop", (el) => isControl(el) && enabled(el)).length || showsStop()) return true;
  const start = turn.question ?? turn.replies[0];
  if (!start) return false;
  const rows = turn.replies.map((reply) => rowOf(reply, turn));
  return every("busy").some((el) => holds(el, start) || follows(el, start) || within(el, rows));
}

/** A quick reply can come and go between two looks, so the page itself watches for Stop. */
function watchForBusy() {
  const watched = exchange;
  const observer = new MutationObserver(() => {
    if (exchange === watched) watched.wasBusy = isBusy(bySelectors(watched.id, first("assistant")));
    if (exchange !== watched || watched.wasBusy) observer.disconnect();
  });
  for (const root of roots()) observer.observe(root, { subtree: true, childList: true, attributes: true });
}

function readReply(turn, copied) {
  const bodies = bodiesOf(turn);
  const cards = every("card", (el) => within(el, turn.replies) && laidOut(el));
  const labels = new Set(turn.guessed ? labelsOf(turn.replies) : []);
  const unwanted = (el) => labels.has(el) || (turn.guessed && isThought(el));
  const reader = new Reader(copied, unwanted);
  const text = reader.read(bodies.length ? bodies : turn.replies.filter((el) => !unwanted(el)));
  return { text, missing: reader.missing, card: cards.length > 0 };
}

/** Read a finished reply whose text isn't all in the page, through its Copy buttons. */
async function readByCopying(id) {
  const turn = locate(id);
  const copied = new Map();
  for (const block of readReply(turn).missing) {
    const code = await copyWith(first("codeCopy", () => true, block)[0]);
    if (code) copied.set(block, code);
  }
  const { text, missing } = readReply(turn, copied);
  return text && !missing.length ? text : copyWith(copyButtons(turn)[0]);
}

/** The reply's own Copy button if the site's selectors know it, else all that may be one. */
function copyButtons(turn) {
  if (!turn.replies.length) return [];
  const own = marksAfter("copy", turn).slice(0, 1);
  return own.length ? own : guessCopyButtons(turn);
}

/** What the Copy buttons of a reply and of its code give. Nova decides which to believe. */
async function copies(id) {
  const texts = [];
  for (const button of copyButtons(locate(id))) {
    const text = await copyWith(button, 1000);
    if (!text) continue;
    texts.push(text);
    if (text.includes(id) && /^\s*(```|~~~)/m.test(text)) break; // the whole reply
  }
  return texts;
}

/** markdown2 decodes &amp;, &lt; and &gt; in the blocks that it highlights. This is its markup. */
function decodesEntities(id) {
  const blocks = locate(id).replies.flatMap((reply) => findAll(".codehilite > pre > span:empty + code", reply));
  return blocks.some((code) => /[&<>]/.test(code.textContent));
}

/** Scroll so that a page which keeps only nearby turns brings in the latest ones. */
function reveal(edge) {
  const { users, answers } = locate(exchange.id);
  const messages = [...users, ...answers];
  const last = messages.find((el) => !messages.some((other) => follows(other, el)));
  last?.scrollIntoView({ block: edge });
}

/** The question as the site shows it, to compare with what was sent. */
function shownQuestion(id) {
  const { question } = locate(id);
  return question ? wordsOf(question, (el) => el.matches("button") || is(el, "skip")) : "";
}
