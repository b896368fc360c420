/**
 * In Firefox this is a lasting page, which hosts the engine. In Chrome it is a service worker that
 * may be stopped at any time, so it keeps no state that it cannot rebuild.
 */

import { type Browser, browser } from "wxt/browser";
import { defineBackground } from "wxt/utils/define-background";
import { saveCorrection } from "@/corrections";
import { hostEngine } from "@/engine/host";
import { onMessage, sendMessage } from "@/messages";
import { stopSendingWithoutConsent } from "@/server-consent";
import { announceCorrections, loadSettings, type Settings } from "@/settings";
import { watchTab } from "@/status";
import { showBadge } from "@/ui/badge";

export default defineBackground({ type: "module", main });

function main() {
  const warmUp = import.meta.env.FIREFOX ? hostEngine().warmUp : warmUpOffscreen;
  if (import.meta.env.FIREFOX) stopSendingWithoutConsent();
  onMessage("openEngine", () => (import.meta.env.FIREFOX ? undefined : openOffscreen()));

  // The model loads while the browser starts, and not while the first page waits for it.
  async function preload() {
    const settings = await loadSettings();
    const isNeeded = settings.engine === "device" && (settings.reading || settings.writing);
    if (isNeeded) await warmUp(settings).catch(() => undefined); // a page's first check reports it
  }
  browser.runtime.onStartup.addListener(() => void preload());
  browser.runtime.onInstalled.addListener(() => void preload());

  onMessage("correct", ({ data }) => saveCorrection(data).then(announceCorrections));

  const ports = new Map<number, Browser.runtime.Port>();
  onMessage("watchTab", ({ sender }) => {
    const tab = sender.tab?.id;
    if (tab === undefined) return;
    ports.get(tab)?.disconnect(); // a port reaches only the frames that were there when it opened
    const port = watchTab(tab, "badge", (status) => showBadge(tab, status));
    ports.set(tab, port);
  });
  browser.tabs.onRemoved.addListener((tab) => ports.delete(tab));
}

async function warmUpOffscreen(settings: Settings): Promise<void> {
  await openOffscreen();
  await sendMessage("warmUp", settings);
}

async function openOffscreen(): Promise<void> {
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
