import { defineExtensionMessaging } from "@webext-core/messaging";
import type { Correction } from "@/corrections";
import type { Finding } from "@/engine/findings";
import type { Settings } from "@/settings";

interface Texts {
  texts: string[];
  urgent: boolean;
}

interface Protocol {
  // To the service worker.
  check(asked: Texts): Finding[][];
  probe(settings: Settings): string;
  correct(correction: Correction): void;
  watchTab(): void;
  // From it to the offscreen document.
  engineCheck(asked: Texts & { settings: Settings }): Finding[][];
  engineProbe(settings: Settings): string;
  // From the popup to a tab.
  revealAll(): void;
}

export const { sendMessage, onMessage } = defineExtensionMessaging<Protocol>();

export function describe(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
