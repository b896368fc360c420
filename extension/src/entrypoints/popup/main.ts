import { browser } from "wxt/browser";
import { sendMessage } from "@/messages";
import { watchSettings, loadSettings, saveSettings } from "@/settings";
import { type Status, watchTab } from "@/status";
import { bindSettings } from "@/ui/bind-settings";
import { find } from "@/ui/dom";
import { summarise } from "@/ui/strings";

const part = (id: string) => find(`#${id}`, HTMLElement);
const pause = find("#pause", HTMLInputElement);

let settings = await loadSettings();
let status: Status | null | undefined; // undefined until the tab has answered

function render(latest = settings) {
  settings = latest;
  part("engine").textContent =
    settings.engine === "device" ? "Checked on this device" : `Checked by ${settings.address}`;
  if (status === undefined) return;
  const { headline, detail } = summarise(status);
  const unchecked =
    !status || Boolean(status.failure) || status.nothingWanted || status.tooLong > 0;
  Object.assign(part("headline"), { textContent: headline, className: unchecked ? "warning" : "" });
  part("detail").textContent = detail;
  part("reveal").hidden = !status?.found || settings.style === "highlight";
  part("site").hidden = !status?.site;
  part("name").textContent = status?.site ?? "";
  pause.checked = settings.pausedSites.includes(status?.site ?? "");
}

pause.addEventListener("change", () => {
  const others = settings.pausedSites.filter((site) => site !== status?.site);
  settings.pausedSites = pause.checked && status ? [...others, status.site] : others;
  void saveSettings({ pausedSites: settings.pausedSites });
});
part("options").addEventListener("click", () => void browser.runtime.openOptionsPage());
bindSettings(part("choices"));
watchSettings(render);

const [{ id: tab } = {}] = await browser.tabs.query({ active: true, currentWindow: true });
function show(latest: Status | null) {
  status = latest;
  render();
}
part("reveal").addEventListener("click", () => void sendMessage("revealAll", undefined, tab));
if (tab === undefined) show(null);
else watchTab(tab, "popup", show);
