/** Chrome may stop this service worker at any time, so it keeps no state that it cannot rebuild. */

import { type Browser, browser } from "wxt/browser";
import { defineBackground } from "wxt/utils/define-background";
import { saveCorrection } from "@/corrections";
import { onMessage, sendMessage } from "@/messages";
import { loadSettings } from "@/settings";
import { watchTab } from "@/status";
import { showBadge } from "@/ui/badge";

export default defineBackground(() => {
  onMessage("check", async ({ data }) => {
    const [settings] = await Promise.all([loadSettings(), openEngine()]);
    return sendMessage("engineCheck", { ...data, settings });
  });
  onMessage("probe", async ({ data }) => {
    await openEngine();
    return sendMessage("engineProbe", data);
  });
  onMessage("correct", ({ data }) => saveCorrection(data));

  const ports = new Map<number, Browser.runtime.Port>();
  onMessage("watchTab", ({ sender }) => {
    const tab = sender.tab?.id;
    if (tab === undefined) return;
    ports.get(tab)?.disconnect(); // a port reaches only the frames that were there when it opened
    const port = watchTab(tab, "badge", (status) => showBadge(tab, status));
    ports.set(tab, port);
  });
  browser.tabs.onRemoved.addListener((tab) => ports.delete(tab));
});

async function openEngine(): Promise<void> {
  await navigator.locks.request("offscreen", async () => {
    const open = await browser.runtime.getContexts({ contextTypes: ["OFFSCREEN_DOCUMENT"] });
    if (open.length) return;
    await browser.offscreen.createDocument({
      url: "/offscreen.html",
      reasons: ["WORKERS"],
      justification: "Runs one copy of the model for all tabs.",
    });
  });
}
