import { browser } from "wxt/browser";
import type { Status } from "@/status";
import { summarise } from "./strings";

const [RED, AMBER, GREY] = ["#b01e28", "#855400", "#565b64"];

export function showBadge(tabId: number, status: Status | null): void {
  const [text, color] = status ? badgeOf(status) : ["", GREY];
  const action = import.meta.env.FIREFOX ? browser.browserAction : browser.action;
  Promise.all([
    action.setBadgeText({ tabId, text }),
    action.setBadgeBackgroundColor({ tabId, color }),
    action.setTitle({ tabId, title: `Biasly: ${summarise(status).headline}` }),
  ]).catch(() => undefined); // the tab has closed
}

function badgeOf(status: Status): [string, string] {
  const { paused, nothingWanted, reading, failure, tooLong, found, waiting } = status;
  if (paused || nothingWanted) return ["off", GREY];
  if (failure || tooLong) return ["!", AMBER];
  if (!reading) return ["", GREY];
  if (found) return [found > 999 ? "999+" : String(found), RED];
  return [waiting ? "…" : "0", GREY];
}
