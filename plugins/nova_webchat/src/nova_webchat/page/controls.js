// The page's controls by what they say they are, for when no selector finds them.

const BUTTON = 'button, [role="button"], input:is([type="submit"], [type="button"], [type="image"])';
// Never an <input>: it can't hold a line break, and it is where names and passwords go.
const TEXT_BOX = 'textarea, [contenteditable]:not([contenteditable="false"])';
const REACH = 300; // pixels between the message box and its Send

const CHAT_BOX = /messag|\bask|chat|prompt|reply|question|\bsay\b|\btalk|nachricht|mensaj|消息|メッセージ/;
const OTHER_BOX = /system|instruction|feedback|comment|\bnotes?\b|title|description|rename|\bbug\b|e-?mail|\bedit\b/;
const SEND_WORDS = "send|submit|senden|absenden|envoyer|enviar|invia|verzenden|wyślij|gönder|отправить|发送|發送|傳送|送信|보내기|전송";
const SEND_EXTRAS = "a|the|your|my|chat|message|prompt|query|question|input|button|icon|now|press|enter|ctrl|" +
  "nachricht|le|la|mensaje|mensagem|messaggio|bericht|wiadomość|сообщение|消息|訊息|提示|メッセージを|메시지";
// A name with any further word, such as "Send feedback", means something else.
const SEND = new RegExp(`^((${SEND_EXTRAS}) ?)*(${SEND_WORDS})( ?(${SEND_EXTRAS}))*$|^send (a )?message to `);
const SEND_ICON = /^(arrow (upward|up)|paper ?plane)$/;
const VOICE = /\bmic\b|microphone|voice|dictat|record|speech|speak|audio/;
const NOT_SEND = /\b(stop|cancel|attach\w*|upload|file|camera|clear|delete|feedback)\b/;
const STOP = /^(stop|cancel|abort|interrupt|stopp|arrêter|detener|停止)( ?(the|generat\w+|respon\w+|stream\w*|answer\w*|task|message|run|button|circle|生成))*$/;
const SIGN_IN = /^(please )?((log|sign) ?(in|on)|anmelden|se connecter|iniciar sesión|登录|ログイン)($| (with|to|or|using)\b| sign up)|^continue with (google|apple|microsoft|e ?mail|github|sso)/;
const UNDER_WAY = 'progress, [role="progressbar"], [aria-busy="true"], [class*="spinner" i], ' +
  '[class*="loading" i], [class*="typing" i], [class*="streaming" i]';

/** Lower-case words, from a label or from a name such as `sendButton`. */
const plainWords = (text) =>
  squeeze(text.replace(/([a-z])([A-Z])/g, "$1 $2").replace(/[^\p{L}]+/gu, " ")).toLowerCase();
const attributes = (el, names) => names.map((name) => el.getAttribute(name) ?? "");

function labelOf(el) {
  const ids = el.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  const labels = [...ids.map((id) => el.getRootNode().getElementById?.(id)), ...(el.labels ?? [])];
  const words = (label) => (label ? wordsOf(label, (part) => part === el) : "");
  return el.getAttribute("aria-label") || labels.map(words).join(" ");
}

/** What a screen reader would call a button, as plain words. */
function nameOf(el) {
  const inner = findOne("[aria-label], [alt], [title]", el);
  const names = [
    labelOf(el),
    wordsOf(el, (part) => part.matches('[aria-hidden="true"]')),
    ...attributes(el, ["title", "alt", "data-tooltip", ...(el.matches("input") ? ["value"] : [])]),
    ...(inner ? attributes(inner, ["aria-label", "alt", "title"]) : []),
    wordsOf(el), // an icon font draws a word such as "send"
  ];
  return names.map(plainWords).find(Boolean) ?? "";
}

/** What the page's authors call it and its icon. That counts only where there is no name. */
function hintsOf(el) {
  const names = ["id", "class", "data-testid", "data-test-id", "name", "icon", "data-icon", "fonticon"];
  return plainWords([el, ...findAll("*", el)].flatMap((part) => attributes(part, names)).join(" "));
}

const buttons = perLook(() => findAll(BUTTON).filter((el) => !findOne("button", el)));
const isVoice = (el) => VOICE.test(nameOf(el) || hintsOf(el));

function isBoxLike(el) {
  const { right, width, height } = placeOf(el);
  const apart = '[aria-hidden="true"], [role="search"], [role="searchbox"], search, .ql-clipboard';
  if (right <= 0 || width < 20 || height < 8 || !isControl(el) || up(el, apart)) return false;
  if (el.parentElement?.isContentEditable || el.matches('[aria-readonly="true"]')) return false;
  return !/^(search|filter|find)\b(?!.*\bask)/.test(purposeOf(el));
}

function purposeOf(box) {
  const prompt = box.querySelector("[data-placeholder]") ?? box;
  const names = ["placeholder", "aria-placeholder", "data-placeholder", "title", "name"];
  return plainWords([labelOf(box), ...attributes(prompt, names)].join(" "));
}

/** The boxes that look most like a chat's. One that says it is for something else is none. */
function likelyBoxes() {
  const score = (box) =>
    2 * CHAT_BOX.test(purposeOf(box)) +
    2 * (sendsBeside(box, saysSend).length > 0) +
    box.matches('textarea, [role="textbox"]') -
    3 * Boolean(box.readOnly);
  const boxes = findAll(TEXT_BOX).filter((el) => isBoxLike(el) && !isForSomethingElse(purposeOf(el)));
  const scores = boxes.map(score);
  return boxes.filter((_, index) => scores[index] === Math.max(0, ...scores));
}

/** "Ask about your notes" is a chat's box, and "System prompt" is not. */
const isForSomethingElse = (purpose) =>
  OTHER_BOX.test(purpose) && (/system|feedback/.test(purpose) || !CHAT_BOX.test(purpose));

/** Of several, the one that is both the lowest and about the widest, or by far the widest. */
function guessBox() {
  const boxes = likelyBoxes();
  const beats = (ours, theirs) =>
    ours.width > 1.5 * theirs.width || (ours.top >= theirs.bottom && 1.5 * ours.width >= theirs.width);
  return boxes.find((box) => boxes.every((o) => o === box || beats(placeOf(box), placeOf(o)))) ?? null;
}

function saysSend(el) {
  const name = nameOf(el);
  if (name) return SEND.test(name) || SEND_ICON.test(name);
  const hints = hintsOf(el);
  if (VOICE.test(hints) || NOT_SEND.test(hints)) return false;
  return /\b(send|submit|paper ?plane)\b/.test(hints) || /^[↑⬆➤➢⮞]\ufe0f?$/.test(squeeze(textOf(el)));
}

/** A nameless button that submits the box's form, and that only text brought to life. */
function submitsDraft(el) {
  const woke = buttonsAtRest && !buttonsAtRest.has(el);
  const hints = hintsOf(el);
  const nameless = !nameOf(el) && !VOICE.test(hints) && !NOT_SEND.test(hints);
  return woke && nameless && el.type === "submit" && Boolean(el.form?.contains(composer()));
}

/** The fitting buttons nearest to a box, unless they are nearer still to some other field. */
function sendsBeside(box, fits) {
  const ours = placeOf(box);
  const isClose = ({ left, right, top, bottom }) =>
    Math.max(top - ours.bottom, ours.top - bottom) <= REACH &&
    Math.max(left - ours.right, ours.left - right) <= 4 * REACH;
  const fields = findAll(`${TEXT_BOX}, input:is(:not([type]), [type="text"], [type="email"])`);
  const others = fields.filter((el) => !holds(box, el) && isBoxLike(el));
  const belongs = (el) => !others.some((field) => holds(widen(el, [box]), field));
  return nearest(box, buttons().filter((el) => isClose(placeOf(el)) && fits(el) && isControl(el) && belongs(el)));
}

function guessSends() {
  const box = composer();
  if (!box) return [];
  const named = sendsBeside(box, saysSend);
  return named.length ? named : sendsBeside(box, submitsDraft);
}

const usableButtons = () => new Set(buttons().filter((el) => enabled(el) && shown(el)));

function stopButtons() {
  const isSquare = (el) => /^[■◼⏹]\ufe0f?$/.test(squeeze(textOf(el))); // Send's button may keep its name
  const saysStop = (el) => isSquare(el) || (nameOf(el) ? STOP.test(nameOf(el)) : /\bstop\b/.test(hintsOf(el)));
  return buttons().filter((el) => saysStop(el) && enabled(el) && shown(el) && !isVoice(el));
}

/** A Stop that was there before the message went out, or beside a Send, stops something else. */
function showsStop() {
  const stops = stopButtons();
  if (exchange.earlier) return stops.length > exchange.earlier.stops;
  return Boolean(exchange.id) && stops.some((el) => nameOf(el) !== "cancel") && !sendButton();
}

const spinners = () => findAll(UNDER_WAY).filter(shown);

/** Weaker signs of work than Stop: a spinner that has appeared, or a box that has been locked. */
function seemsAtWork() {
  const box = composer();
  const locked = Boolean(box) && !takesText(box);
  return Boolean(exchange.earlier) && (locked || spinners().length > exchange.earlier.spinners);
}

/** "required" if the page has a sign-in form, "offered" if it has only a button for one. */
function signInState(turn) {
  const ofPage = (el) => isControl(el) && !within(el, [...turn.users, ...turn.answers]);
  const isKey = (el) => /\b(key|token|secret)\b/.test(`${purposeOf(el)} ${hintsOf(el)}`);
  const secrets = findAll('input:is([type="password"], [autocomplete~="one-time-code"])');
  if (secrets.some((el) => ofPage(el) && !isKey(el))) return "required";
  // A link of that name to anywhere else is the title of a chat.
  const leadsThere = (el) => /^(#|javascript:.*)?$|log|sign|auth|account|sso/i.test(el.getAttribute("href") ?? "");
  const asks = (el) => el.textContent.length < 60 && SIGN_IN.test(nameOf(el)) && leadsThere(el) && ofPage(el);
  const offers = [...buttons(), ...findAll("a")].filter(asks);
  if (offers.some((el) => up(el, 'dialog, [role="dialog"], [aria-modal="true"]'))) return "required";
  return offers.length ? "offered" : null;
}

/** Copy buttons that belong to a reply or to its code, the last one first. */
function guessCopyButtons({ replies, users }) {
  const COPY = /^(content )?copy( (the|this|message|response|reply|answer|text|content|code|markdown|as|to|clipboard|button|all))*$/;
  const saysCopy = (el) => (nameOf(el) ? COPY.test(nameOf(el)) : /\b(copy|clipboard)\b/.test(hintsOf(el)));
  const later = users.filter((el) => follows(el, replies[0]));
  const ours = (el) => follows(el, replies[0]) && !later.some((question) => follows(el, question));
  const area = parentOf(replies.at(-1));
  const near = (el) => within(el, replies) || (holds(area, el) && !holds(widen(el, replies), composer() ?? area));
  return buttons().filter((el) => saysCopy(el) && ours(el) && near(el)).reverse();
}
