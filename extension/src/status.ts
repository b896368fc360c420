/** How the frames of a tab tell the badge and the popup what they have checked. */

import { type Browser, browser } from "wxt/browser";
import { sendMessage } from "@/messages";

export interface Status {
  site: string;
  paused: boolean;
  reading: boolean; // false when only what the user writes is checked
  nothingWanted: boolean; // no label is ticked
  found: number;
  waiting: number;
  tooLong: number;
  failure: string | null;
}

interface Report {
  frame: number;
  status: Status | null; // null once the frame has gone
}

type Watcher = "badge" | "popup";

/** Gives the listener the sum over the tab's frames, or null if none of them runs Biasly. */
export function watchTab(tab: number, name: Watcher, listener: (status: Status | null) => void) {
  const frames = new Map<number, Status>();
  const port = browser.tabs.connect(tab, { name });
  port.onMessage.addListener(({ frame, status }: Report) => {
    if (status) frames.set(frame, status);
    else frames.delete(frame);
    listener(frames.size ? [...frames.values()].reduce(add) : null);
  });
  port.onDisconnect.addListener(() => {
    // eslint-disable-next-line @typescript-eslint/no-unused-expressions -- marks it as handled
    browser.runtime.lastError;
    listener(null);
  });
  return port;
}

function add(first: Status, second: Status): Status {
  return {
    ...first,
    nothingWanted: first.nothingWanted || second.nothingWanted,
    found: first.found + second.found,
    waiting: first.waiting + second.waiting,
    tooLong: first.tooLong + second.tooLong,
    failure: first.failure ?? second.failure,
  };
}

const REPORT_DELAY_MS = 100;

/** Reports this frame's status to watchers. Call the result whenever it may have changed. */
export function reportStatus(current: () => Status): () => void {
  const frame = Math.random();
  const ports = new Set<Browser.runtime.Port>();
  let reported = "";
  let timer: number | undefined;

  function post(status: Status | null) {
    for (const port of ports) port.postMessage({ frame, status } satisfies Report);
  }
  function report() {
    timer = undefined;
    const status = current();
    if (JSON.stringify(status) === reported || !browser.runtime.id) return;
    reported = JSON.stringify(status);
    post(status);
    // Chrome closes the badge's port whenever it stops the service worker.
    if (![...ports].some((port) => port.name === "badge")) {
      sendMessage("watchTab").catch(() => {
        reported = "";
        changed();
      });
    }
  }
  function changed() {
    timer ??= window.setTimeout(report, REPORT_DELAY_MS);
  }

  browser.runtime.onConnect.addListener((port) => {
    ports.add(port);
    port.onDisconnect.addListener(() => ports.delete(port));
    port.postMessage({ frame, status: current() } satisfies Report);
  });
  addEventListener("pagehide", () => {
    post(null);
    ports.clear();
    reported = "";
  });
  addEventListener("pageshow", changed);
  return changed;
}
