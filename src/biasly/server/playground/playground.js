// The text reaches the page only as text nodes, never as HTML.

import { asCurl, asPython } from "./snippets.js";

const DEBOUNCE_MS = 250;
const TIMEOUT_SECONDS = 30;
const FIELDS = ["key", "text", "check"]; // each has a place for an error beside it
const FIELD_FOR_STATUS = { 400: "text", 413: "text" };
const CONTEXT_PIXELS = 56;
const LANGUAGE_NAMES = new Intl.DisplayNames("en", { type: "language" });
const SEVERITY_LEVELS = ["harmless", "rude", "stereotype", "derogation", "dehumanisation", "threat"];
const NOTES = {
  always_flag: "It contains a term that this server always flags.",
  never_count: "A term that this server never counts was not read.",
  quotation_skipped: "Quotations were skipped.",
  code_skipped: "Code was skipped.",
  not_english: "This may not be English, so the scores are less reliable.",
  unsupported_language: "The model was not trained on this language, so the scores are less reliable.",
};

const byId = (id) => document.getElementById(id);
let settings;
let timer;
let controller = new AbortController();

class FieldError extends Error {
  constructor(field, message) {
    super(message);
    this.field = field;
  }
}

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

async function request(route, signal, body) {
  const key = byId("key").value.trim().replace(/[^ -~]/g, "?"); // a header takes only ASCII
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  const method = body ? "POST" : "GET";
  const response = await fetch(route, { method, headers, signal, body: JSON.stringify(body) });
  if (response.status === 401) {
    byId("key-row").hidden = false;
    throw new FieldError("key", key ? "That API key is not valid." : "Enter your API key.");
  }
  const result = await response.json();
  if (!response.ok) throw new FieldError(FIELD_FOR_STATUS[response.status] ?? "check", result.error.message);
  return result;
}

/** Resolves to the field that is at fault, if any is. */
async function check() {
  clearTimeout(timer);
  controller.abort();
  const own = (controller = new AbortController());
  const late = new FieldError("check", `The server did not answer within ${TIMEOUT_SECONDS} seconds. Try again.`);
  const timers = [
    setTimeout(() => own === controller && setStatus("Checking…"), 500),
    setTimeout(() => own.abort(late), 1000 * TIMEOUT_SECONDS),
  ];
  let problem;
  try {
    await checkText(byId("text").value, own.signal);
  } catch (error) {
    if (own !== controller) return; // a newer check has taken over
    const cause = own.signal.reason ?? error;
    problem = cause instanceof FieldError ? cause : new FieldError("check", "The server did not answer.");
    setStatus(`Not checked. ${problem.message}`, "warning");
  } finally {
    timers.forEach(clearTimeout);
  }
  for (const field of FIELDS) {
    const isAtFault = field === problem?.field;
    byId(`${field}-error`).textContent = isAtFault ? problem.message : "";
    if (field !== "check") byId(field).setAttribute("aria-invalid", isAtFault);
  }
  return problem?.field;
}

async function checkText(text, signal) {
  if (!settings) {
    settings = await request("v1/settings", signal);
    if (settings.markup !== "none") byId("markup").value = settings.markup;
    byId("model").textContent = `Model ${settings.model}.`;
  }
  const body = { text, markup: byId("markup").value };
  showRequest(body);
  if (!text.trim()) return setStatus("Type something to check it.");
  const result = await request("v1/redact", signal, body);
  showVerdict(text, result.verdict, result.text);
}

function showRequest({ text, markup }) {
  const body = markup === settings.markup ? { text } : { text, markup };
  const parts = [new URL("v1/check", location.href).href, body, !byId("key-row").hidden];
  byId("request").hidden = !text.trim();
  byId("curl").textContent = asCurl(...parts);
  byId("python").textContent = asPython(...parts);
}

/** On a phone the answer, or the field at fault, is off the screen. */
async function checkAndShow() {
  const field = await check();
  if (field) byId(field).focus();
  byId(field ? `${field}-error` : "status").scrollIntoView({ block: "nearest" });
}

function setStatus(message, tone = "", hasResult = false) {
  // Setting it again would make a screen reader repeat it at every key.
  if (byId("status").textContent !== message) byId("status").textContent = message;
  byId("status").className = tone;
  byId("result").hidden = !hasResult;
}

function showVerdict(text, verdict, redacted) {
  const notes = verdict.notes.filter((note) => note !== "empty").map((note) => NOTES[note] ?? note);
  const labels = verdict.labels.join(", ");
  if (verdict.notes.includes("empty")) return setStatus(["There is nothing to check in this text.", ...notes].join(" "));
  if (verdict.flagged) setStatus(`Flagged: ${labels}`, "flagged", true);
  else if (labels) setStatus(`Not flagged, but labelled: ${labels}`, "warning", true);
  else setStatus("Not flagged", "clear", true);

  const { language } = verdict;
  byId("language").textContent = `Language: ${language ? LANGUAGE_NAMES.of(language) : "too little text to tell"}`;
  // It chooses the fonts, and a screen reader's voice.
  byId("passages").lang = byId("redacted").lang = language ?? "";
  byId("notes").replaceChildren(...notes.map((note) => element("li", {}, note)));
  byId("scores").replaceChildren(...Object.keys(settings.labels).map((label) => scoreRow(label, verdict)));
  const { severity, confidence } = verdict;
  byId("grading").hidden = severity === null;
  byId("severity").textContent = `${severity?.toFixed(1)} of 5, nearest to “${SEVERITY_LEVELS[Math.round(severity)]}”`;
  byId("confidence").textContent = `${confidence?.toFixed(2)} in that severity`;
  byId("passages").replaceChildren(highlighted(text, verdict.spans));
  const first = byId("passages").querySelector("mark");
  if (first) {
    // scrollIntoView would move the page too, under someone who is typing.
    const top = (node) => node.getBoundingClientRect().top;
    byId("passages").scrollBy(0, top(first) - top(byId("passages")) - CONTEXT_PIXELS);
  }
  byId("redacted").textContent = redacted;
}

function scoreRow(label, { scores, labels }) {
  const bar = element("div", { className: "bar" });
  bar.style.width = `${100 * scores[label]}%`;
  const { meaning, parent } = settings.labels[label];
  const tone = settings.flag_on.some((name) => [label, parent].includes(name)) ? "flagged" : "warning";
  return element(
    "tr",
    labels.includes(label) ? { className: tone } : {},
    element("th", { scope: "row" }, label),
    element("td", {}, scores[label].toFixed(2)),
    element("td", {}, element("div", { className: "track" }, bar), element("small", {}, meaning)),
    element("td", {}, settings.thresholds[label].toFixed(2)),
  );
}

function highlighted(text, spans) {
  const points = Array.from(text); // spans count code points, and JavaScript counts UTF-16 units
  const slice = (start, end) => points.slice(start, end).join("");
  const fragment = document.createDocumentFragment();
  let position = 0;
  for (const span of spans) {
    const words = span.words ?? [];
    const parts = words.flatMap(({ start, end }, index) => [
      element("strong", {}, slice(start, end)),
      slice(end, words[index + 1]?.start ?? span.end),
    ]);
    const mark = element("mark", {}, slice(span.start, words[0]?.start ?? span.end), ...parts);
    const aim = span.groups?.length ? `; aimed at ${span.groups.join(", ")}` : "";
    mark.dataset.labels = span.labels.join(", ") + aim;
    fragment.append(slice(position, span.start), mark);
    position = span.end;
  }
  fragment.append(slice(position));
  return fragment;
}

for (const id of ["text", "markup", "key"]) {
  byId(id).addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(check, DEBOUNCE_MS);
  });
}
byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  checkAndShow();
});
byId("text").addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) checkAndShow();
});
for (const example of document.querySelectorAll("button[data-text]")) {
  example.addEventListener("click", () => {
    byId("text").value = example.dataset.text;
    checkAndShow();
  });
}
for (const button of document.querySelectorAll("button[data-copy]")) {
  button.hidden = !isSecureContext; // only such a page may use the clipboard
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(byId(button.dataset.copy).textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
}
check();
