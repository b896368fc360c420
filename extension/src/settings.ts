/** The user's settings. They stay in this browser, since local storage is never synced. */

import { browser } from "wxt/browser";
import { isFlagging, type Label, LABELS, type LabelTable } from "@/detect/labels";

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
  offeredLabels: Object.keys(LABELS),
  style: "blur",
  sensitivity: "normal",
  blurUnchecked: false,
  engine: "device",
  address: "",
  key: "",
  pausedSites: [],
};

export const loadSettings = () => browser.storage.local.get<Settings>(DEFAULTS);
export const saveSettings = (changes: Partial<Settings>) => browser.storage.local.set(changes);

/** Calls the listener now, and after every change. */
export function watchSettings(listener: (settings: Settings) => void): void {
  const notify = () => void loadSettings().then(listener);
  browser.storage.local.onChanged.addListener(notify);
  notify();
}

/** A label that is new to the user follows its parent, so a new model hides no less than before. */
export function isWanted(label: Label, table: LabelTable, settings: Settings): boolean {
  const decidedBy = settings.offeredLabels.includes(label) ? label : table[label]?.parent;
  return settings.labels.some((ticked) => ticked === label || ticked === decidedBy);
}
