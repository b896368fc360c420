/** The user's choices. They stay in this browser: local storage is never synced. */

import { browser } from "wxt/browser";
import type { Label } from "@/detect/verdict";

export interface Settings {
  reading: boolean;
  writing: boolean;
  labels: Label[];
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
  labels: ["racism", "sexism", "hate"],
  style: "blur",
  sensitivity: "normal",
  blurUnchecked: false,
  engine: "device",
  address: "",
  key: "",
  pausedSites: [],
};

export function loadSettings(): Promise<Settings> {
  return browser.storage.local.get<Settings>(DEFAULTS);
}

export function saveSettings(changes: Partial<Settings>): Promise<void> {
  return browser.storage.local.set(changes);
}

/** Calls back now, and after every change. */
export function followSettings(listener: (settings: Settings) => void): void {
  const tell = () => void loadSettings().then(listener);
  browser.storage.local.onChanged.addListener(tell);
  tell();
}
