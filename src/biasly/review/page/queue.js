import { byId, counted, element, page, percent, request, timeElement } from "./common.js";
import { callApi } from "./signed-in.js";

const POLL_MS = 5000;
const DONE = { approve: "Approved", remove: "Removed", skip: "Skipped" };
const WATCHED = { discourse: "Discourse", mastodon: "Mastodon" };
const UNREAD_LANGUAGE = "a language that the model does not read";
const NOTES = {
  always_flag: "a term on your list",
  not_english: UNREAD_LANGUAGE,
  unsupported_language: UNREAD_LANGUAGE,
};

let item = null;
let moved = []; // the numbers of the items that Undo goes back through
let released = Promise.resolve();

export async function openQueue(itemToUndo) {
  await released;
  const isUndone = itemToUndo && (await undo(itemToUndo));
  if (!isUndone && !item) await advance("next");
}

/** Lets other moderators have the open item. */
export function closeQueue() {
  if (!item) return;
  item = null;
  byId("item").hidden = true;
  for (const move of Object.keys(DONE)) byId(move).disabled = true;
  // If this fails, the claim lapses by itself.
  released = callApi("POST", "review/api/release", { keepalive: true }).catch(() => {});
}

async function advance(path) {
  const turn = await request("POST", path);
  if (turn) render(turn);
  return turn && !turn.conflict;
}

async function move(kind) {
  const { number, id } = item;
  byId("last").textContent = "";
  if (!(await advance(`items/${number}/${kind}`))) return;
  moved.push(number);
  byId("last").textContent = `${DONE[kind]} ${id}.`;
  byId("undo").disabled = false;
}

async function undo(number) {
  const turn = await request("POST", `items/${number}/undo`);
  if (!turn) return false;
  moved = moved.filter((other) => other !== number);
  byId("last").textContent = turn.conflict ? "" : "Undone.";
  render(turn);
  return true;
}

function render(turn) {
  const isNew = turn.item?.number !== item?.number;
  item = turn.item;
  const more = turn.waiting === page.moderator.max_counted ? " or more" : "";
  byId("waiting").textContent = `${turn.waiting.toLocaleString()}${more} waiting.`;
  document.title = turn.waiting ? `(${turn.waiting.toLocaleString()}) Review` : "Review";
  byId("item").hidden = !item;
  byId("empty").hidden = Boolean(item);
  for (const move of Object.keys(DONE)) byId(move).disabled = !item;
  byId("undo").disabled = !moved.length;
  byId("unskip").hidden = !turn.skipped;
  const others = turn.waiting - turn.skipped;
  byId("elsewhere").textContent =
    (others > 0 ? `Left to other moderators: ${counted(others, "comment")}. ` : "") +
    "New comments appear here by themselves.";
  if (item && isNew) renderItem();
}

function renderItem() {
  const { verdict, events } = item;
  const notes = events.filter(({ action }) => action === "reported" || action === "appealed");
  byId("headline").textContent = headline(notes);
  byId("reasons").replaceChildren(...reasons(verdict).map((text) => element("li", {}, text)));
  byId("text").replaceChildren(markedText([...item.text], verdict.spans));
  byId("notes").replaceChildren(...notes.map(noteElement));
  const link = /^https?:\/\//i.test(item.url ?? "")
    ? element("a", { href: item.url, target: "_blank", rel: "noreferrer" }, "See it on the site")
    : item.url;
  const origin = [item.author && `By ${item.author}`, item.thread && `in ${item.thread}`];
  const parts = [...origin, timeElement(item.created), item.id, link].filter(Boolean);
  byId("origin").replaceChildren(...parts.flatMap((part) => [" · ", element("bdi", {}, part)]).slice(1));
  setBlurred(!byId("unblurred").checked);
  scrollTo(0, 0);
  byId("text").scrollTop = Math.max(0, (byId("text").querySelector("mark")?.offsetTop ?? 0) - 60);
  // Focus leaves the buttons, so that a held Enter key cannot decide comment after comment.
  byId("item").focus({ preventScroll: true });
}

function headline(notes) {
  if (item.is_appealed) return `An appeal: ${item.moderator} ${item.status} this comment`;
  if (WATCHED[item.platform]) return `Flagged, and still published on ${WATCHED[item.platform]}`;
  const reports = notes.length ? counted(notes.length, "report") : "";
  if (item.status === "approved") return `Published, and has ${reports || "been reported"}`;
  return reports ? `Held, and has ${reports}` : "Held before publication";
}

function reasons({ labels, scores, spans, notes, severity }) {
  const groups = new Set(spans.flatMap((span) => span.groups ?? []));
  return [
    ...labels.map((label) => `${label.replaceAll("_", " ")} ${percent(scores[label] ?? 0)}`),
    ...(labels.length ? [] : ["the model found nothing"]),
    ...(labels.length && severity !== null ? [`severity ${severity.toFixed(1)} of 5`] : []),
    ...[...groups].map((group) => `about: ${group}`),
    ...notes.map((note) => NOTES[note]).filter(Boolean),
  ];
}

function markedText(codePoints, spans) {
  const split = (parent, start, end, ranges, mark) => {
    for (const range of ranges) {
      parent.append(codePoints.slice(start, range.start).join(""), mark(range));
      start = range.end;
    }
    parent.append(codePoints.slice(start, end).join(""));
    return parent;
  };
  const word = ({ start, end }) => split(element("b", {}), start, end, []);
  const passage = (span) => split(element("mark", {}), span.start, span.end, span.words ?? [], word);
  return split(new DocumentFragment(), 0, codePoints.length, spans, passage);
}

function noteElement({ action, reporter, note, time }) {
  const who = action === "appealed" ? "The author appealed" : `${reporter ?? "A reader"} reported it`;
  const quoted = note && element("q", { dir: "auto" }, note);
  return element("li", {}, element("bdi", {}, who), " · ", timeElement(time), quoted);
}

function setBlurred(isBlurred) {
  byId("show").hidden = !isBlurred;
  for (const text of byId("item").querySelectorAll("#text, q")) {
    text.classList.toggle("blurred", isBlurred);
    text.inert = isBlurred; // so that a screen reader waits to be asked too
  }
}

async function poll() {
  const isIdle = () => !item && !page.isBusy && byId("empty").checkVisibility();
  if (!isIdle() || document.hidden) return;
  const answer = await callApi("POST", "review/api/next").catch(() => null);
  if (!answer?.ok || item || page.isBusy) return;
  render(answer.body);
  if (byId("queue").hidden) closeQueue(); // the moderator left while the answer was on its way
}

for (const kind of Object.keys(DONE)) byId(kind).onclick = () => move(kind);
byId("undo").onclick = () => undo(moved.at(-1));
byId("unskip").onclick = () => advance("next?with_skipped=true");
byId("show").onclick = () => {
  setBlurred(false);
  byId("item").focus({ preventScroll: true });
};
byId("unblurred").onchange = () => setBlurred(!byId("unblurred").checked);
for (const button of byId("actions").children) button.disabled = true;
addEventListener("pagehide", closeQueue);
addEventListener("pageshow", (event) => event.persisted && location.reload());
setInterval(poll, POLL_MS);
