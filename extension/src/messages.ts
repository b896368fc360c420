import { defineExtensionMessaging } from "@webext-core/messaging";
import type { Correction } from "@/corrections";
import type { Engine } from "@/engine/engine";
import type { FlaggedPassage } from "@/engine/passages";
import type { Settings } from "@/settings";

interface CheckRequest {
  texts: string[];
  urgent: boolean;
}

interface Protocol {
  // To the service worker.
  check(request: CheckRequest): FlaggedPassage[][];
  probe(settings: Settings): Pick<Engine, "model" | "labels">;
  correct(correction: Correction): void;
  watchTab(): void;
  // From the service worker to the offscreen document.
  engineCheck(request: CheckRequest & { settings: Settings }): FlaggedPassage[][];
  engineProbe(settings: Settings): Pick<Engine, "model" | "labels">;
  // From the popup to a tab.
  revealAll(): void;
}

export const { sendMessage, onMessage } = defineExtensionMessaging<Protocol>();

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
