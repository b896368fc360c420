/** The service worker. Chrome may stop it at any time, so it holds nothing that it cannot redo. */

import { type Browser, browser } from "wxt/browser";
import { defineBackground } from "wxt/utils/define-background";
import { correctionsOf, keepCorrection } from "@/corrections";
import type { Finding } from "@/engine/findings";
import { onMessage, sendMessage } from "@/messages";
import { loadSettings, type Settings } from "@/settings";
import { watchTab } from "@/status";
import { showBadge } from "@/ui/badge";

export default defineBackground(() => {
  onMessage("check", async ({ data }) => {
    const [settings] = await Promise.all([loadSettings(), openEngine()]);
    const findings = await sendMessage("engineCheck", { ...data, settings });
    return Promise.all(findings.map((found) => corrected(found, settings)));
  });
  onMessage("probe", async ({ data }) => {
    await openEngine();
    return sendMessage("engineProbe", data);
  });
  onMessage("correct", ({ data }) => keepCorrection(data));

  const ports = new Map<number, Browser.runtime.Port>();
  onMessage("watchTab", ({ sender }) => {
    const tab = sender.tab?.id;
    if (tab === undefined) return;
    ports.get(tab)?.disconnect(); // a port reaches only the frames that were there when it opened
    ports.set(
      tab,
      watchTab(tab, "badge", (status) => {
        showBadge(tab, status);
      }),
    );
  });
  browser.tabs.onRemoved.addListener((tab) => ports.delete(tab));
});

async function openEngine(): Promise<void> {
  await navigator.locks.request("offscreen", async () => {
    if ((await browser.runtime.getContexts({ contextTypes: ["OFFSCREEN_DOCUMENT"] })).length)
      return;
    await browser.offscreen.createDocument({
      url: "/offscreen.html",
      reasons: ["WORKERS"],
      justification: "Runs one copy of the model for all tabs.",
    });
  });
}

/** The user's own word on a passage outranks the model's. */
async function corrected(findings: Finding[], settings: Settings): Promise<Finding[]> {
  if (!findings.length) return findings;
  const corrections = await correctionsOf(findings.map((finding) => finding.text));
  return findings.flatMap((finding, index) => {
    const answer = corrections[index]?.answer;
    if (!answer) return [finding];
    const wanted = answer !== "harmless" && settings.labels.includes(answer);
    return wanted ? [{ ...finding, labels: [answer] }] : [];
  });
}
