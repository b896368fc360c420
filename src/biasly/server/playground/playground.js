// The text reaches the page only as text nodes, never as HTML.

const DEBOUNCE_MS = 250;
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
    throw new Error(key ? "That API key is not valid." : "Enter your API key.");
  }
  const result = await response.json();
  if (!response.ok) throw new Error(result.error.message);
  return result;
}

async function check() {
  controller.abort();
  const { signal } = (controller = new AbortController());
  const text = byId("text").value;
  try {
    if (!settings) {
      settings = await request("v1/settings", signal);
      if (settings.markup !== "none") byId("markup").value = settings.markup;
      byId("model").textContent = `Model ${settings.model}.`;
    }
    if (!text.trim()) return setStatus("Type something to check it.");
    const slow = setTimeout(() => signal.aborted || setStatus("Checking…"), 500);
    const body = { text, markup: byId("markup").value };
    const result = await request("v1/redact", signal, body).finally(() => clearTimeout(slow));
    showVerdict(text, result.verdict, result.text);
  } catch (error) {
    if (signal.aborted) return;
    const cause = error.name === "Error" ? error.message : "The server did not answer.";
    setStatus(`Not checked. ${cause}`, "warning");
  }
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
for (const example of document.querySelectorAll("button[data-text]")) {
  example.addEventListener("click", () => {
    byId("text").value = example.dataset.text;
    check();
  });
}
check();
