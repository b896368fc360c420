/** The engine form. A server is used only after the user confirms it and it has answered. */

import { askEngine, errorMessage } from "@/messages";
import { requestConsent } from "@/server-consent";
import { loadSettings, saveSettings, type Settings } from "@/settings";
import { find } from "@/ui/dom";
import { showLabels } from "./labels";

const LOOPBACK = /^((.+\.)?localhost|127(\.\d+){3}|\[::1\])$/;

const form = find("#engine", HTMLFormElement);
const onDevice = find("[name=engine][value=device]", HTMLInputElement);
const onServer = find("[name=engine][value=server]", HTMLInputElement);
const address = find("#address", HTMLInputElement);
const key = find("#key", HTMLInputElement);
const fields = find("#server", HTMLElement);

let latestAttempt = 0;

function showStatus(textContent: string, className = "") {
  Object.assign(find("#outcome", HTMLElement), { textContent, className });
}

async function tryEngine(changes: Partial<Settings>) {
  const attempt = ++latestAttempt;
  const before = await loadSettings();
  const settings = { ...before, ...changes };
  const where = ({ engine, address }: Settings) => (engine === "device" ? "this device" : address);
  showStatus(`Trying ${where(settings)}…`);
  try {
    const { model, labels } = await askEngine("probe", settings);
    if (attempt !== latestAttempt) return;
    await saveSettings(changes);
    showLabels(labels);
    const working = `Working on ${where(settings)}, with the model ${model}.`;
    if (settings.engine === "device" || isPrivate(new URL(settings.address))) showStatus(working);
    else
      showStatus(`${working} Without HTTPS, others on the network can read your text.`, "warning");
  } catch (error) {
    const unchanged = where(before) === where(settings) ? "" : ` Still using ${where(before)}.`;
    if (attempt === latestAttempt) showStatus(errorMessage(error) + unchanged, "warning");
  }
}

function isPrivate({ protocol, hostname }: URL): boolean {
  return protocol === "https:" || LOOPBACK.test(hostname);
}

async function tryServer(changes: Partial<Settings>) {
  if (await requestConsent()) await tryEngine({ ...changes, engine: "server" });
  else showStatus("Without your permission, no text is sent to a server.", "warning");
}

/** People paste the playground's address, a route, or an address without its scheme. */
function baseUrl(typed: string): string | undefined {
  const scheme = LOOPBACK.test(URL.parse(`http://${typed}`)?.hostname ?? "") ? "http" : "https";
  const url = URL.parse(typed.includes("://") ? typed : `${scheme}://${typed}`);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || /\s/.test(typed)) return;
  return url.origin + url.pathname.replace(/(\/v1(\/check)?)?\/*$/, "");
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const [base, apiKey] = [baseUrl(address.value.trim()), key.value.trim()];
  if (!base) showStatus("Give the server's address, such as http://127.0.0.1:8000.", "warning");
  else if (/[^!-~]/.test(apiKey))
    showStatus("A key has no spaces or accents. Copy it again.", "warning");
  else void tryServer({ address: base, key: apiKey });
});
onDevice.addEventListener("change", () => {
  fields.hidden = true;
  // Sending stops at once, even if the model here then fails.
  void saveSettings({ engine: "device" }).then(() => tryEngine({}));
});
onServer.addEventListener("change", () => {
  fields.hidden = false;
  latestAttempt++;
  showStatus("Text is checked on this device until you press “Use this server”.");
});

const saved = await loadSettings();
[address.value, key.value] = [saved.address, saved.key];
(saved.engine === "device" ? onDevice : onServer).checked = true;
fields.hidden = onDevice.checked;
void tryEngine({});
