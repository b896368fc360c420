import { browser } from "wxt/browser";
import { sendMessage } from "@/messages";
import { followSettings, loadSettings, saveSettings, type Settings } from "@/settings";
import { type Status, watchTab } from "@/status";
import { bindChoices } from "@/ui/choices";
import { find } from "@/ui/dom";
import { summarise } from "@/ui/words";

const part = (id: string) => find(`#${id}`, HTMLElement);
const pause = find("#pause", HTMLInputElement);

let settings = await loadSettings();
let status: Status | null = null;

function draw() {
  const { headline, detail } = summarise(status);
  const unchecked = !status || Boolean(status.failure) || status.tooLong > 0;
  Object.assign(part("headline"), { textContent: headline, className: unchecked ? "warning" : "" });
  part("detail").textContent = detail;
  part("reveal").hidden = !status?.found || settings.style === "highlight";
  part("site").hidden = !status?.site;
  part("name").textContent = status?.site ?? "";
}

function drawSettings(changed: Settings) {
  settings = changed;
  pause.checked = settings.pausedSites.includes(status?.site ?? "");
  part("engine").textContent =
    settings.engine === "device" ? "Checked on this device" : `Checked by ${settings.address}`;
}

pause.addEventListener("change", () => {
  const others = settings.pausedSites.filter((site) => site !== status?.site);
  void saveSettings({ pausedSites: pause.checked && status ? [...others, status.site] : others });
});
part("options").addEventListener("click", () => void browser.runtime.openOptionsPage());
bindChoices(part("choices"));
followSettings(drawSettings);

const [{ id: tab } = {}] = await browser.tabs.query({ active: true, currentWindow: true });
if (tab === undefined) draw();
else {
  part("reveal").addEventListener("click", () => void sendMessage("revealAll", undefined, tab));
  watchTab(tab, "popup", (latest) => {
    const moved = latest?.site !== status?.site;
    status = latest;
    if (moved) drawSettings(settings);
    draw();
  });
}
