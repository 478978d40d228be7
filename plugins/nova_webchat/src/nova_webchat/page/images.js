// Images: the site's file input, and whether the tray and then the turn show them.

const UPLOADING = `${UNDER_WAY}, [data-state="uploading"], [data-state="loading"], [data-state="pending"]`;
const AVATAR = 64; // pixels

let pictures = { files: [], known: new Set() };

const previews = () => findAll('img, [style*="background-image"]').filter(laidOut);

/** Note the files and what the page shows without them. Each is `{ name, type, data }` in base64. */
async function expectImages(files) {
  const measure = async ({ name, type, data }) => {
    const blob = new Blob([Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0))]);
    const { width, height } = await createImageBitmap(blob).catch(() => ({}));
    return { name, type, width, height };
  };
  pictures = { files: await Promise.all(files.map(measure)), lines: (draft() ?? "").split("\n").map(squeeze) };
  pictures.known = new Set([...previews(), ...nameTags(), ...findAll(UPLOADING).filter(shown)]);
}

/** The file input that takes these images: the site's own choice, else the nearest to the box. */
function fileInput() {
  const takes = (input, { name, type }) =>
    !input.accept.trim() ||
    input.accept.toLowerCase().split(",").map(squeeze).some((kind) =>
      kind.startsWith(".") ? name.toLowerCase().endsWith(kind) : type.startsWith(kind.replace(/(\*\/)?\*$/, "")));
  const fits = (el) => el.matches('input[type="file"]:not([capture])') && pictures.files.every((file) => takes(el, file));
  const box = composer();
  const isOurs = (el) => !/avatar|profile|import/.test(`${purposeOf(el)} ${hintsOf(el)}`);
  return first("upload", fits)[0] ?? (box && nearest(box, findAll("input").filter((el) => fits(el) && isOurs(el)))[0]) ?? null;
}

/** Elements that show a file's name and nothing else. The message may have such a line itself. */
function nameTags() {
  const names = pictures.files.map(({ name }) => name).filter((name) => !pictures.lines.includes(name));
  return pageText().pieces.filter(({ node, inCode }) => !inCode && names.includes(node.data.trim())).map(({ node }) => parentOf(node));
}

function isUpload(el) {
  const source = el.currentSrc ?? el.style.backgroundImage;
  const sameSize = ({ width, height }) => el.naturalWidth === width && el.naturalHeight === height;
  if (pictures.files.some((file) => el.alt === file.name || (file.width && sameSize(file)))) return true;
  const { width, height } = placeOf(el);
  const words = `${hintsOf(el)} ${el.alt ?? ""}`;
  return !/avatar|logo/i.test(words) && (source.includes("blob:") || Math.max(width, height) > AVATAR || /upload|attach|preview/i.test(words));
}

/** How many new files a part of the page shows, as pictures or by name. */
function countImages(inPart) {
  const counts = (el) => !pictures.known.has(el) && inPart(el);
  const named = new Set(nameTags().filter(counts).map((el) => squeeze(textOf(el))));
  return Math.max(previews().filter((el) => counts(el) && isUpload(el)).length, named.size, every("sentImage", counts).length);
}

/** The files that wait beside the message box, and whether one is still on its way up. */
function tray() {
  const { users, answers } = locate(null);
  const outside = (el) => !inTranscript(el) && !within(el, [...users, ...answers]);
  const isOver = (el) => el.matches("progress") && el.position === 1 || el.getAttribute("aria-valuenow") === "100";
  const chips = first("attachment", isControl).length;
  return {
    count: Math.max(countImages(outside), Math.min(chips, pictures.files.length)),
    uploading: findAll(UPLOADING).some((el) => !pictures.known.has(el) && shown(el) && outside(el) && !isOver(el)),
  };
}

/** How many of the files the message's own turn shows. Some sites give them a row of their own. */
function imagesShown({ question, replies, users, answers }) {
  if (!pictures.files.length || !question) return 0;
  const box = composer();
  const past = [...users, ...answers].filter((el) => follows(question, el) && !holds(el, question));
  const thread = widen(question, box ? [box] : []);
  const area = thread === question && replies.length ? parentOf(thread) : thread;
  const inTurn = (el) =>
    holds(area, el) && !within(el, past) && past.every((other) => follows(el, other)) &&
    (replies.length ? follows(replies[0], el) : holds(thread, el));
  return countImages(inTurn);
}
