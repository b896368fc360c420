/** A page's calls to the engine. A failed call is reported, and retried until it works. */

import { browser } from "wxt/browser";
import type { FlaggedPassage } from "@/engine/passages";
import { askEngine, errorMessage, sendMessage } from "@/messages";
import { loadSettings, type Settings } from "@/settings";

const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 10_000;
const SILENT_SERVER_MS = 4_000;

export class Client {
  failure: string | null = null;
  nothingWanted = false;

  constructor(
    readonly signal: AbortSignal,
    readonly changed: () => void,
    private readonly site: string,
    private readonly settings: Settings,
  ) {}

  /** Returns null if the client is stopped, or if `wanted` no longer holds. */
  async check(
    texts: string[],
    urgent: boolean,
    wanted = () => true,
  ): Promise<FlaggedPassage[][] | null> {
    const isActive = () => !this.signal.aborted && Boolean(browser.runtime.id) && wanted();
    for (let wait = FIRST_RETRY_MS; isActive(); wait = Math.min(2 * wait, MAX_RETRY_MS)) {
      const timer = setTimeout(() => this.reportSilence(), SILENT_SERVER_MS);
      try {
        // A page that was frozen may have missed that the user has since left the server.
        const settings = this.settings.engine === "server" ? await loadSettings() : this.settings;
        const passages = await askEngine("check", { texts, urgent, settings });
        [this.failure, this.nothingWanted] = [null, !passages];
        return isActive() ? (passages ?? []) : null;
      } catch (error) {
        // One failure is expected, when the browser closes the engine in mid-call.
        if (wait > FIRST_RETRY_MS) this.failure = errorMessage(error);
      } finally {
        clearTimeout(timer);
        this.changed();
      }
      await new Promise((resolve) => setTimeout(resolve, wait));
    }
    return null;
  }

  correct({ checked: text, labels: flaggedAs, model }: FlaggedPassage, answer: string) {
    const time = new Date().toISOString();
    return sendMessage("correct", { text, flaggedAs, answer, site: this.site, model, time });
  }

  /** The request goes on, since the server may only be slow. */
  private reportSilence(): void {
    const { engine, address } = this.settings;
    if (engine === "server") this.failure ??= `${address} has not answered yet. Check the server.`;
    this.changed();
  }
}
