import { callApi } from "./signed-in.js";

const SLOW_MS = 700;
const KEYS_DROPPED = "Some keys came while the page was busy. Press Backspace, then answer again.";

const byId = (id) => document.getElementById(id);
const form = byId("answer");
const fieldset = (name) => byId(`${name}-group`); // an id of `name` would join form.elements[name]
const inputs = (name) => [...form.elements[name]];
const notify = (message) => (byId("notice").textContent = message);

let task = null;
let isBusy = false;
let hasDroppedKeys = false; // so the keys that follow are only the tail of an answer
let hasSavedKinds = false; // the ticked kinds come from the stored answer
let lastConfidenceDigit = null;
let hasChangedSinceClick = false;

/** Returns the response's body, or null after showing why the request failed. */
async function request(method, path) {
  document.body.ariaBusy = isBusy = true;
  const timer = setTimeout(notify, SLOW_MS, "Waiting for the server…");
  try {
    const { ok, body } = await callApi(method, `api/${path}`);
    notify(body.notice ?? (hasDroppedKeys ? KEYS_DROPPED : ""));
    return ok ? body : null;
  } catch {
    notify("The server did not answer. Nothing on this page is lost, so try again.");
    return null;
  } finally {
    clearTimeout(timer);
    document.body.ariaBusy = isBusy = false;
  }
}

async function advance(path) {
  const next = isBusy ? null : await request("POST", path);
  if (next) render(next);
}

function render(next) {
  // After a conflict, the same sentence comes back, and the form keeps the answer that was refused.
  const isConflict = next.notice && next.is_past && next.sentence === task?.sentence;
  const isOpen = next.sentence !== null;
  task = next;
  hasChangedSinceClick = true;
  byId("progress").textContent = `${annotator.name}: ${task.judged.toLocaleString()} labelled`;
  byId("warning").hidden = true;
  byId("actions").hidden = false;
  byId("finished").hidden = isOpen;
  for (const id of ["answer", "save", "clear"]) byId(id).hidden = !isOpen;
  byId("skip").hidden = !isOpen || task.is_past;
  byId("forward").hidden = !task.is_past;
  byId("back").disabled = task.previous === null;
  const status = task.saved ? `Your saved answer is ${task.saved}.` : "You skipped this sentence.";
  byId("history").textContent = task.is_past ? status : "";
  if (isConflict) return;
  scrollTo(0, 0);
  if (!isOpen) return byId("again").focus();
  for (const [part, text] of Object.entries(task.context)) byId(part).textContent = text;
  byId("reply").hidden = !task.context.parent;
  byId("sentence").scrollIntoView({ block: "nearest" });
  form.reset();
  if (!task.saved) return;
  const [score, confidence, ...kinds] = task.saved.split(" ");
  form.elements.score.value = score;
  form.elements.confidence.value = confidence;
  for (const input of inputs("kinds")) input.checked = kinds.includes(input.value);
  hasSavedKinds = true;
  enableKinds();
}

function enableKinds() {
  const kinds = fieldset("kinds");
  kinds.disabled = Number(form.elements.score.value) < Number(kinds.dataset.from);
}

/** The first digit is the score. Those after it are the confidence, where 1 then 0 is 10. */
function typeDigit(digit) {
  const { score, confidence } = form.elements;
  const isScore = !score.value || fieldset("score").contains(document.activeElement);
  if (isScore && !score[digit]) return notify("Give the score first, from 0 to 5.");
  // Retyping starts the answer afresh, or its letters would untick the kinds that they name.
  if (isScore || hasSavedKinds) for (const input of inputs("kinds")) input.checked = false;
  const value = lastConfidenceDigit === 1 && digit === 0 ? 10 : digit;
  if (isScore) for (const input of confidence) input.checked = false;
  (isScore ? score[digit] : confidence[value]).checked = true;
  confidence[isScore ? 0 : value].focus({ preventScroll: true });
  hasSavedKinds = false;
  lastConfidenceDigit = isScore ? null : digit;
  enableKinds();
  notify("");
}

form.addEventListener("change", () => {
  lastConfidenceDigit = null;
  enableKinds();
});
form.addEventListener("reset", () => {
  lastConfidenceDigit = null;
  fieldset("kinds").disabled = true;
  inputs("score")[0].focus({ preventScroll: true });
});
// A score given with the mouse moves on to the confidence, as a typed one does.
fieldset("score").addEventListener("pointerup", () =>
  setTimeout(() => inputs("confidence")[0].focus({ preventScroll: true })),
);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  const answer = new URLSearchParams([...new FormData(form), ["replaces", task.saved]]);
  const required = ["score", "confidence", ...(fieldset("kinds").disabled ? [] : ["kinds"])];
  const missing = required.find((name) => !answer.has(name));
  if (!missing) return void advance(`sentences/${task.sentence}/judge?${answer}`);
  notify(`Give the ${missing.replace("kinds", "kind of bias")} too.`);
  inputs(missing)[0].focus();
});
byId("skip").onclick = byId("forward").onclick = () => advance(`sentences/${task.sentence}/skip`);
byId("back").onclick = () => advance(`sentences/${task.previous}/open`);
byId("begin").onclick = byId("again").onclick = () => advance("next");

// A click or key that was meant for one sentence must not land on the next.
function guardClick(event) {
  if (event.detail === 1) hasChangedSinceClick = hasDroppedKeys = false;
  const isSecondClick = event.detail > 1 && hasChangedSinceClick && event.target.id !== "back";
  if (!(isBusy || isSecondClick)) return;
  event.preventDefault();
  event.stopPropagation();
}
addEventListener("click", guardClick, { capture: true });
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  const control = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  const isDigit = /^\d$/.test(key) && !form.hidden;
  const isSave = key === "enter" && !form.hidden && !event.target.matches("button, summary");
  if (!(isDigit || isSave || control?.checkVisibility())) return;
  event.preventDefault();
  if (event.repeat) return;
  if (isBusy) {
    hasDroppedKeys ||= isDigit || Boolean(control?.name);
  } else if (hasDroppedKeys && (isDigit || isSave || control.name)) {
    notify(KEYS_DROPPED);
  } else if (isDigit) {
    typeDigit(Number(key));
  } else if (isSave) {
    form.requestSubmit();
  } else {
    if (hasDroppedKeys) notify("");
    hasDroppedKeys = false;
    control.click();
  }
});
addEventListener("beforeunload", (event) => isBusy && task && event.preventDefault());

const annotator = await request("GET", "me");
if (annotator) {
  byId("progress").textContent = annotator.name;
  byId("warning").hidden = false;
  byId("begin").focus();
}
