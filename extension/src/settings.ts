/** The user's settings. They stay in this browser, since local storage is never synced. */

import { browser } from "wxt/browser";
import { DEFAULT_FLAG_ON, isFlagging, type Label, LABELS, type LabelTable } from "@/detect/labels";

export interface Settings {
  reading: boolean;
  writing: boolean;
  labels: Label[]; // those that are ticked
  offeredLabels: Label[]; // those that the user has had a checkbox for
  style: "blur" | "collapse" | "highlight";
  sensitivity: "low" | "normal" | "high";
  blurUnchecked: boolean;
  engine: "device" | "server";
  address: string;
  key: string;
  pausedSites: string[];
}

// Each is stored under its own name, so a later release can add one with no migration.
const DEFAULTS: Settings = {
  reading: true,
  writing: true,
  labels: Object.keys(LABELS).filter((label) => isFlagging(label, LABELS)),
  offeredLabels: ["racism", "sexism", "hate", "toxicity"], // the first release did not store these
  style: "blur",
  sensitivity: "normal",
  blurUnchecked: false,
  engine: "device",
  address: "",
  key: "",
  pausedSites: [],
};

let saves = 0;

export const loadSettings = () => browser.storage.local.get<Settings>(DEFAULTS);

export function saveSettings(changes: Partial<Settings>): Promise<void> {
  saves++;
  return browser.storage.local.set(changes);
}

/** Calls the listener now, and after every change. */
export function watchSettings(listener: (settings: Settings) => void): void {
  function notify() {
    const before = saves;
    // Settings that were read before the user's latest click would undo it.
    void loadSettings().then((settings) => (saves === before ? listener(settings) : notify()));
  }
  browser.storage.local.onChanged.addListener(notify);
  notify();
}

/** Tells every open tab to look at its flagged passages again. */
export const announceCorrections = () => browser.storage.local.set({ correctedAt: Date.now() });

export function watchCorrections(listener: () => void): void {
  browser.storage.local.onChanged.addListener((changes) => "correctedAt" in changes && listener());
}

/** A label that is new to the user is on if its parent is, or if it flags by default. */
export function isWanted(label: Label, table: LabelTable, settings: Settings): boolean {
  if (settings.labels.includes(label)) return true;
  if (settings.offeredLabels.includes(label)) return false;
  const parent = table[label]?.parent;
  return parent ? isWanted(parent, table, settings) : DEFAULT_FLAG_ON.includes(label);
}
