// One look at the page. It only reports; Nova decides what it means.

const NOTICE_LENGTH = 600;
const NEVER_A_NOTICE = "nav, aside, header, a, pre, textarea, h1"; // chat titles, mostly

/** A chat about code is full of words like "rate limit", so only the site's own text is read. */
function noticesOf(turn) {
  const box = composer();
  const messages = [...turn.users, ...turn.answers];
  const rows = turn.replies.map((reply) => rowOf(reply, turn));
  const ownRow = turn.question && closest(turn.question, "turn");
  const inTurn = (el) => within(el, rows) || Boolean(ownRow && holds(ownRow, el));
  const past = (el) => inTranscript(el) || isAmong(el, messages);
  const wanted = (el) =>
    shown(el) &&
    el.getBoundingClientRect().width !== 1 && // read aloud only, such as the chat's title
    !up(el, "pre") &&
    !messages.some((message) => holds(el, message)) &&
    (inTurn(el) || !past(el));
  const omit = (el) => el === box || el.matches("textarea") || omitted(el);
  return ["quota", "error", "notice"].flatMap((kind) =>
    every(kind, wanted)
      .map((el) => ({ el, kind, inTurn: inTurn(el), text: squeeze(wordsOf(el, omit)) }))
      .filter(({ text }) => text && text !== document.title),
  );
}

/** Short texts anywhere outside the chat, since not every notice is marked as one. */
function straysOf(turn) {
  const chat = new Set([...turn.users, ...turn.answers, ...first("turn"), composer()]);
  const omit = (el) => chat.has(el) || el.matches(NEVER_A_NOTICE) || omitted(el);
  const isInline = (el) => getComputedStyle(el).display === "inline";
  const strays = [];
  const visit = (el) => {
    if (omit(el)) return;
    const text = squeeze(wordsOf(el, (part) => part !== el && (omit(part) || !isInline(part))));
    if (text && text.length <= NOTICE_LENGTH && !document.title.includes(text) && shown(el)) {
      strays.push({ el, kind: "stray", inTurn: false, text });
    }
    childrenOf(el).filter(isElement).forEach(visit);
  };
  if (document.body) visit(document.body);
  return strays;
}

const isAmong = (el, messages) =>
  messages.some((m) => follows(el, m)) && messages.some((m) => follows(m, el));

/** What the site wrote below the answer, or instead of it. Above it stand the model's thoughts. */
function asideOf(turn) {
  const reply = turn.replies.at(-1);
  const row = reply ? rowOf(reply, turn) : turn.question && closest(turn.question, "turn");
  const body = bodiesOf(turn).at(-1);
  if (turn.guessed && turn.replies.some(hasCode)) {
    return squeeze(labelsOf(turn.replies).map((el) => wordsOf(el, omitted)).join(" ")).slice(0, NOTICE_LENGTH);
  }
  if (!row || (!body && reply && hasCode(reply))) return "";
  const messages = [...turn.users, ...turn.answers.filter((el) => !turn.replies.includes(el))];
  const above = (el) => body && follows(body, el) && !holds(el, body);
  const omit = (el) => el === body || messages.includes(el) || above(el) || omitted(el);
  const text = squeeze(wordsOf(row, omit));
  return text.length > NOTICE_LENGTH ? "" : text;
}

/** A mere offer to sign in counts unless the site file or the person has vouched for the page. */
function asksForSignIn(turn) {
  const state = signInState(turn);
  const described = selectedBox() && !site.selectors.signedOut.length;
  return described || site.learned.guest ? state === "required" : Boolean(state);
}

function statesOf(turn) {
  const { users } = turn;
  const latest = (el) => shown(el) && !closest(el, "body") && !users.some((u) => follows(u, el));
  const ofPage = ["signedOut", "challenge", "wrongMode", "attachment", "temporaryOn"];
  return [
    ...(asksForSignIn(turn) ? ["signedOut"] : []),
    ...ofPage.filter((name) => every(name, isControl).length),
    ...["choice", "cut"].filter((name) => every(name, latest).length),
  ];
}

function modelOf({ replies }) {
  const named = site.modelAttribute && replies.length && attributeIn(replies.at(-1), site.modelAttribute);
  return named || squeeze(first("model", isControl)[0]?.textContent ?? "").slice(0, 60);
}

function sendState() {
  const button = sendButton();
  if (button) return enabled(button) ? "ready" : "disabled";
  if (sendsByEnter()) return "missing";
  return site.selectors.send.some((s) => besideComposer(s).length) || guessSends().length ? "several" : "missing";
}

/** The elements that Nova has found without the site's selectors. */
function guessesOf(turn) {
  const box = composer();
  const send = sendButton();
  const found = { composer: box && box !== selectedBox(), send: send && send !== selectedSend(), assistant: turn.guessed };
  return Object.keys(found).filter((name) => found[name]);
}

function look(id) {
  const turn = locate(id);
  const box = composer();
  const busy = isBusy(turn);
  const reply = busy ? { text: "", missing: [], card: false } : readReply(turn);
  const usable = Boolean(box && takesText(box));
  const send = sendState();
  const refusing = !usable || (send === "disabled" && box.textContent.trim());
  const stuck = !busy && (refusing || (id && !reply.text));
  return {
    url: location.href,
    title: document.title,
    composer: usable ? "ready" : box ? "disabled" : "missing",
    unsent: Boolean(id && box && (box.value ?? box.textContent).includes(id)),
    send,
    states: statesOf(turn),
    notices: [...noticesOf(turn), ...(stuck ? straysOf(turn) : [])].map(({ el, kind, inTurn, text }) => ({
      kind,
      inTurn,
      text: text.slice(0, NOTICE_LENGTH),
      old: exchange.earlier?.hadNotice(el, text) ?? false,
    })),
    model: modelOf(turn),
    hasQuestions: turn.users.length > 0,
    hasAnswers: turn.answers.length > 0,
    asked: Boolean(turn.question),
    byId: turn.byId,
    replied: turn.replies.length > 0,
    size: turn.replies.reduce((sum, el) => sum + textOf(el).length, 0),
    busy,
    working: seemsAtWork(),
    wasBusy: Boolean(exchange.wasBusy),
    done: marksAfter("done", turn).length > 0,
    marksEnds: turn.answers.some((el) => marksAfter("done", { ...turn, replies: [el] }).length),
    aside: asideOf(turn),
    text: reply.text,
    partial: reply.missing.length > 0,
    card: reply.card,
    guessed: guessesOf(turn),
    familiar: Boolean(box) && [pinned, selectedBox(), ...remembered("composer")].includes(box),
    images: imagesShown(turn),
  };
}

/** Note what is there, just before message `id` goes out. */
function begin(id) {
  const turn = locate(null);
  const notices = [...noticesOf(turn), ...straysOf(turn)];
  const opening = lettersOf((draft() ?? "").split("\n")[0]).slice(0, 16);
  exchange = { id, opening: opening.length > 8 ? opening : "", controls: controlFindings() };
  exchange.earlier = new Earlier(id, [...turn.users, ...turn.answers], notices);
  watchForBusy();
}

return {
  begin,
  clear,
  copies,
  decodesEntities,
  draft,
  editorKind,
  isLiteral,
  expectImages,
  findings,
  hasBox: () => Boolean(composer()) || likelyBoxes().length > 0,
  insert,
  invalidSelectors,
  lastReply: () => lastReply() && squeeze(wordsOf(lastReply(), omitted)),
  listen,
  look,
  outline,
  pin: () => void (pinned = composer()),
  readByCopying,
  reveal,
  shownQuestion,
  signIn: () => signInState(locate(exchange.id)),
  survey,
  target,
  taught,
  tray,
};
