// The token is in the link's fragment, which no server or proxy logs.
const token = location.hash.slice(1);
const find = (id) => document.getElementById(id);
const form = find("answer");
const group = (name) => find(`${name}-group`); // with a bare id, it would count among its boxes
const boxes = (name) => [...form.elements[name]];

let turn = null;
let isWaiting = false;

const tell = (message) => (find("notice").textContent = message);

/** The answer, or null once the reason has been shown. */
async function call(method, path) {
  isWaiting = true;
  try {
    const headers = { Authorization: `Bearer ${token}` };
    const response = await fetch(`api/${path}`, { method, headers });
    const body = await response.json();
    tell(body.notice ?? "");
    return response.ok ? body : null;
  } catch {
    tell("The server did not answer. Nothing on this page is lost, so try again.");
    return null;
  } finally {
    isWaiting = false;
  }
}

async function step(path) {
  const next = isWaiting ? null : await call("POST", path);
  if (next) show(next);
}

function show(next) {
  turn = next;
  const isOpen = turn.sentence !== null;
  find("progress").textContent = `${turn.name}: ${turn.judged.toLocaleString()} labelled`;
  find("warning").hidden = true;
  find("actions").hidden = false;
  find("finished").hidden = isOpen;
  for (const id of ["answer", "save", "clear", "skip"]) find(id).hidden = !isOpen;
  find("undo").disabled = turn.last === null;
  if (!isOpen) return find("again").focus();
  for (const [part, text] of Object.entries(turn.passage)) find(part).textContent = text;
  find("reply").hidden = !turn.passage.parent;
  form.reset();
  if (turn.withdrawn) {
    const { score, confidence, kinds } = turn.withdrawn;
    form.elements.score.value = score;
    form.elements.confidence.value = confidence;
    for (const box of boxes("kinds")) box.checked = (kinds ?? "").includes(box.value);
    offerKinds();
    tell("Your answer is taken back. Change it, and save it again.");
  }
}

function offerKinds() {
  group("kinds").disabled = Number(form.elements.score.value) < Number(group("kinds").dataset.from);
}

/** The first digit is the score. Those after it are the confidence, where 1 then 0 is 10. */
function takeDigit(digit) {
  const { score, confidence } = form.elements;
  if (!score.value || group("score").contains(document.activeElement)) {
    if (!score[digit]) return tell("Give the score first, from 0 to 5.");
    score[digit].checked = true;
    for (const box of confidence) box.checked = false;
    confidence[0].focus({ preventScroll: true });
    offerKinds();
  } else {
    const box = confidence[confidence.value === "1" && digit === 0 ? 10 : digit];
    box.checked = true;
    box.focus({ preventScroll: true });
  }
  return tell("");
}

form.addEventListener("change", offerKinds);
form.addEventListener("reset", () => {
  group("kinds").disabled = true;
  boxes("score")[0].focus({ preventScroll: true });
});
// A score given with the mouse moves on to the confidence, as a typed one does.
group("score").addEventListener("pointerup", () => setTimeout(() => boxes("confidence")[0].focus()));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  const answer = new URLSearchParams(new FormData(form));
  const wanted = ["score", "confidence", ...(group("kinds").disabled ? [] : ["kinds"])];
  const missing = wanted.find((name) => !answer.has(name));
  if (!missing) return void step(`sentences/${turn.sentence}/judge?${answer}`);
  tell(`Give the ${missing.replace("kinds", "kind of bias")} too.`);
  boxes(missing)[0].focus();
});
find("skip").addEventListener("click", () => step(`sentences/${turn.sentence}/skip`));
find("undo").addEventListener("click", () => step(`sentences/${turn.last}/undo`));
for (const id of ["begin", "again"]) find(id).addEventListener("click", () => step("turn"));

addEventListener("hashchange", () => location.reload());
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  const control = [...document.querySelectorAll("[data-key]")].find((one) => one.dataset.key === key);
  const isDigit = /^\d$/.test(key) && !form.hidden;
  const isSave = key === "enter" && !form.hidden && !event.target.matches("button, summary");
  if (!(isDigit || isSave || control?.checkVisibility())) return;
  event.preventDefault();
  // A key meant for one sentence must not land on the next.
  if (isWaiting || event.repeat) return;
  if (isDigit) takeDigit(Number(key));
  else if (isSave) form.requestSubmit();
  else control.click();
});

const me = await call("GET", "me");
if (me) {
  find("progress").textContent = me.name;
  find("warning").hidden = false;
  find("begin").focus();
}
