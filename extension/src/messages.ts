import { defineExtensionMessaging } from "@webext-core/messaging";
import type { Correction } from "@/corrections";
import type { Engine } from "@/engine/engine";
import type { FlaggedPassage } from "@/engine/passages";
import type { Settings } from "@/settings";

interface EngineProtocol {
  check(request: {
    texts: string[];
    urgent: boolean;
    settings: Settings;
  }): FlaggedPassage[][] | null;
  probe(settings: Settings): Pick<Engine, "model" | "labels">;
  warmUp(settings: Settings): void;
}

interface Protocol extends EngineProtocol {
  // To the background script.
  openEngine(): void;
  correct(correction: Correction): void;
  watchTab(): void;
  // From the popup to a tab.
  revealAll(): void;
}

export const { sendMessage, onMessage } = defineExtensionMessaging<Protocol>();

/** Goes straight to the engine's page, and has the background script open it only if need be. */
export async function askEngine<Type extends keyof EngineProtocol>(
  type: Type,
  data: Parameters<EngineProtocol[Type]>[0],
): Promise<ReturnType<EngineProtocol[Type]>> {
  const ask = () => sendMessage(type, data as never) as Promise<ReturnType<EngineProtocol[Type]>>;
  try {
    return await ask();
  } catch (error) {
    if (error instanceof Error && error.name === ENGINE_ERROR) throw error;
    await sendMessage("openEngine");
    return ask();
  }
}

/** The name of an error that the engine gave, unlike one from failing to reach it. */
export const ENGINE_ERROR = "EngineError";

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
