/** The choice of engine. A server is used only after a click, and only once it has answered. */

import { describe, sendMessage } from "@/messages";
import { loadSettings, saveSettings, type Settings } from "@/settings";
import { find } from "@/ui/dom";

const form = find("#engine", HTMLFormElement);
const onDevice = find("[name=engine][value=device]", HTMLInputElement);
const onServer = find("[name=engine][value=server]", HTMLInputElement);
const address = find("#address", HTMLInputElement);
const key = find("#key", HTMLInputElement);
const fields = find("#server", HTMLElement);

let latest = 0;

function say(textContent: string, className = "") {
  Object.assign(find("#outcome", HTMLElement), { textContent, className });
}

async function use(changes: Partial<Settings>) {
  const turn = ++latest;
  const before = await loadSettings();
  const settings = { ...before, ...changes };
  const where = ({ engine, address }: Settings) => (engine === "device" ? "this device" : address);
  say(`Trying ${where(settings)}…`);
  try {
    const model = await sendMessage("probe", settings);
    if (turn !== latest) return;
    await saveSettings(changes);
    say(`Working on ${where(settings)}, with the model ${model}.`);
  } catch (error) {
    const unchanged = where(before) === where(settings) ? "" : ` Still using ${where(before)}.`;
    if (turn === latest) say(describe(error) + unchanged, "warning");
  }
}

/** People paste the playground's address, a route, or an address without its scheme. */
function baseOf(typed: string): string | undefined {
  const url = URL.parse(typed.includes("://") ? typed : `http://${typed}`);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || /\s/.test(typed)) return;
  return url.origin + url.pathname.replace(/(\/v1(\/check)?)?\/*$/, "");
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const [base, given] = [baseOf(address.value.trim()), key.value.trim()];
  if (!base) say("Give the server's address, such as http://127.0.0.1:8000.", "warning");
  else if (/[^!-~]/.test(given)) say("A key has no spaces or accents. Copy it again.", "warning");
  else void use({ engine: "server", address: base, key: given });
});
onDevice.addEventListener("change", () => {
  fields.hidden = true;
  // Sending stops at once, even if the model here then fails.
  void saveSettings({ engine: "device" }).then(() => use({}));
});
onServer.addEventListener("change", () => {
  fields.hidden = false;
  latest++;
  say("Text is checked on this device until you press “Use this server”.");
});

const saved = await loadSettings();
[address.value, key.value] = [saved.address, saved.key];
(saved.engine === "device" ? onDevice : onServer).checked = true;
fields.hidden = onDevice.checked;
void use({});
