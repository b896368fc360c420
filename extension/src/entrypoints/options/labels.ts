/** The "Look for" list, which has a checkbox for each label that the engine's model scores. */

import { LABELS, type LabelTable } from "@/detect/labels";
import { isWanted, saveSettings, type Settings, watchSettings } from "@/settings";
import { element, find } from "@/ui/dom";
import { wording } from "@/ui/strings";

const list = find("#labels", HTMLElement);
const inputs = () => [...list.querySelectorAll("input")];

let table: LabelTable = {};
let settings: Settings | undefined;

function render(latest = settings) {
  settings = latest;
  if (latest) for (const input of inputs()) input.checked = isWanted(input.value, table, latest);
}

export function showLabels(latest: LabelTable): void {
  if (Object.keys(latest).join() === Object.keys(table).join()) return; // keeps the focus
  table = latest;
  const rows = Object.keys(table).map((value) => {
    const { title, hint } = wording(value, table);
    const input = element("input", { type: "checkbox", value });
    return element("label", {}, input, ` ${title} `, element("small", {}, hint));
  });
  list.replaceChildren(...rows);
  render();
}

list.addEventListener("change", () => {
  if (!settings) return;
  const ticked = inputs().flatMap(({ checked, value }) => (checked ? [value] : []));
  void saveSettings({
    labels: [...settings.labels.filter((label) => !(label in table)), ...ticked],
    offeredLabels: [...new Set([...settings.offeredLabels, ...Object.keys(table)])],
  });
});
watchSettings(render);
showLabels(LABELS); // until the engine has answered
