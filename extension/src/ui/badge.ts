import { browser } from "wxt/browser";
import type { Status } from "@/status";
import { summarise } from "./strings";

const [RED, AMBER, GREY] = ["#b01e28", "#855400", "#565b64"];

export function showBadge(tabId: number, status: Status | null): void {
  const [text, color] = status ? badgeOf(status) : ["", GREY];
  Promise.all([
    browser.action.setBadgeText({ tabId, text }),
    browser.action.setBadgeBackgroundColor({ tabId, color }),
    browser.action.setTitle({ tabId, title: `Biasly: ${summarise(status).headline}` }),
  ]).catch(() => undefined); // the tab has closed
}

function badgeOf({ paused, reading, failure, tooLong, found, waiting }: Status): [string, string] {
  if (paused) return ["off", GREY];
  if (failure || tooLong) return ["!", AMBER];
  if (!reading) return ["", GREY];
  if (found) return [found > 999 ? "999+" : String(found), RED];
  return [waiting ? "…" : "0", GREY];
}
