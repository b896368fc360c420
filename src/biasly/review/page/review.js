import { byId, page, request } from "./common.js";
import { openHistory } from "./history.js";
import { closeQueue, openQueue } from "./queue.js";
import { openSummary } from "./summary.js";

const VIEWS = {
  queue: openQueue,
  history: () => openHistory((item) => openView("queue", item)),
  summary: openSummary,
};
const tabs = [...byId("views").children];

function openView(name, itemToUndo) {
  for (const tab of tabs) {
    tab.ariaCurrent = tab.dataset.view === name;
    byId(tab.dataset.view).hidden = tab.dataset.view !== name;
  }
  if (name !== "queue") closeQueue();
  VIEWS[name](itemToUndo);
}

for (const tab of tabs) tab.onclick = () => openView(tab.dataset.view);

// A click or key that was meant for one comment must not land on the next.
function guardClick(event) {
  const isSecondClick = event.detail > 1 && event.target.closest("#actions");
  if (!(isSecondClick || (page.isBusy && event.target.closest("button")))) return;
  event.preventDefault();
  event.stopPropagation();
}
addEventListener("click", guardClick, { capture: true });
addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("input:not([type=checkbox]), select")) return;
  const control = document.querySelector(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`);
  if (!control?.checkVisibility()) return;
  event.preventDefault();
  if (!event.repeat) control.click();
});

page.moderator = await request("GET", "me");
if (page.moderator) {
  byId("who").textContent = page.moderator.name;
  byId("views").hidden = false;
  openView("queue");
}
