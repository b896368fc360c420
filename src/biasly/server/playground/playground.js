// The text reaches the page only as text nodes, never as HTML.

const PAUSE_MS = 250;
const CONTEXT_PIXELS = 56;
const STEPS = ["harmless", "rude", "stereotype", "derogation", "dehumanisation", "threat"];
const NOTES = {
  always_flag: "It holds a term that this server always flags.",
  never_count: "A term that this server never counts was left unread.",
  not_english: "This may not be English, so the scores are less reliable.",
};

const byId = (id) => document.getElementById(id);
let settings;
let timer;
let latest = new AbortController();

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

async function call(route, signal, body) {
  const key = byId("key").value.trim().replace(/[^ -~]/g, "?"); // a header takes only ASCII
  const headers = key ? { Authorization: `Bearer ${key}` } : {};
  const method = body ? "POST" : "GET";
  const response = await fetch(route, { method, headers, signal, body: JSON.stringify(body) });
  if (response.status === 401) {
    byId("key-row").hidden = false;
    throw new Error(key ? "That API key is not valid." : "Enter your API key.");
  }
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error.message);
  return answer;
}

async function check() {
  latest.abort();
  const { signal } = (latest = new AbortController());
  const text = byId("text").value;
  try {
    if (!settings) {
      settings = await call("v1/settings", signal);
      if (settings.markup !== "none") byId("markup").value = settings.markup;
      byId("model").textContent = `Model ${settings.model}.`;
    }
    if (!text.trim()) return say("Type something to check it.");
    const slow = setTimeout(() => signal.aborted || say("Checking…"), 500);
    const body = { text, markup: byId("markup").value };
    const answer = await call("v1/redact", signal, body).finally(() => clearTimeout(slow));
    show(text, answer.verdict, answer.text);
  } catch (error) {
    if (signal.aborted) return;
    const cause = error.name === "Error" ? error.message : "The server did not answer.";
    say(`Not checked. ${cause}`, "warning");
  }
}

function say(message, tone = "", hasResult = false) {
  // Setting it again would make a screen reader repeat it at every key.
  if (byId("status").textContent !== message) byId("status").textContent = message;
  byId("status").className = tone;
  byId("result").hidden = !hasResult;
}

function show(text, verdict, redacted) {
  if (verdict.notes.includes("empty")) return say("There is nothing to check in this text.");
  if (verdict.flagged) say(`Flagged: ${verdict.labels.join(", ")}`, "flagged", true);
  else if (verdict.labels.length) say("Not flagged, though it is rude", "warning", true);
  else say("Not flagged", "clear", true);

  const notes = verdict.notes.map((note) => element("li", {}, NOTES[note] ?? note));
  byId("notes").replaceChildren(...notes);
  const scored = Object.keys(verdict.scores).filter((label) => verdict.scores[label] !== null);
  byId("scores").replaceChildren(...scored.map((label) => scoreRow(label, verdict)));
  const { severity, confidence } = verdict;
  byId("grading").hidden = severity === null;
  byId("severity").textContent = `${severity?.toFixed(1)} of 5, nearest to “${STEPS[Math.round(severity)]}”`;
  byId("confidence").textContent = `${confidence?.toFixed(2)} in that severity`;
  byId("passages").replaceChildren(highlighted(text, verdict.spans));
  const first = byId("passages").querySelector("mark");
  if (first) {
    // scrollIntoView would move the page too, under someone who is typing.
    const top = (shown) => shown.getBoundingClientRect().top;
    byId("passages").scrollBy(0, top(first) - top(byId("passages")) - CONTEXT_PIXELS);
  }
  byId("redacted").textContent = redacted;
}

function scoreRow(label, { scores, labels }) {
  const bar = element("div", { className: "bar" });
  bar.style.width = `${100 * scores[label]}%`;
  const isSet = labels.includes(label);
  return element(
    "tr",
    isSet ? { className: label === "toxicity" ? "warning" : "flagged" } : {},
    element("th", { scope: "row" }, label),
    element("td", {}, scores[label].toFixed(2)),
    element("td", {}, element("div", { className: "track" }, bar)),
    element("td", {}, settings.thresholds[label].toFixed(2)),
  );
}

function highlighted(text, spans) {
  const points = Array.from(text); // spans count code points, and JavaScript counts UTF-16 units
  const slice = (start, end) => points.slice(start, end).join("");
  const shown = document.createDocumentFragment();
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
    shown.append(slice(position, span.start), mark);
    position = span.end;
  }
  shown.append(slice(position));
  return shown;
}

for (const id of ["text", "markup", "key"]) {
  byId(id).addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(check, PAUSE_MS);
  });
}
for (const example of document.querySelectorAll("button[data-text]")) {
  example.addEventListener("click", () => {
    byId("text").value = example.dataset.text;
    check();
  });
}
check();
