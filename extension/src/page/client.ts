/** A page's calls to the engine. A failed call is reported, and retried until it works. */

import { browser } from "wxt/browser";
import type { FlaggedPassage } from "@/engine/passages";
import { errorMessage, sendMessage } from "@/messages";

const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 10_000;

export class Client {
  failure: string | null = null;

  constructor(
    readonly signal: AbortSignal,
    readonly changed: () => void,
    private readonly site: string,
  ) {}

  /** Returns null if the client is stopped, or if `wanted` no longer holds. */
  async check(
    texts: string[],
    urgent: boolean,
    wanted = () => true,
  ): Promise<FlaggedPassage[][] | null> {
    const isActive = () => !this.signal.aborted && Boolean(browser.runtime.id) && wanted();
    for (let wait = FIRST_RETRY_MS; isActive(); wait = Math.min(2 * wait, MAX_RETRY_MS)) {
      try {
        const passages = await sendMessage("check", { texts, urgent });
        this.failure = null;
        return isActive() ? passages : null;
      } catch (error) {
        // One failure is expected, when Chrome stops the service worker in mid-call.
        if (wait > FIRST_RETRY_MS) this.failure = errorMessage(error);
      } finally {
        this.changed();
      }
      await new Promise((resolve) => setTimeout(resolve, wait));
    }
    return null;
  }

  correct({ text, labels: flaggedAs, model }: FlaggedPassage, answer: string): Promise<void> {
    const time = new Date().toISOString();
    return sendMessage("correct", { text, flaggedAs, answer, site: this.site, model, time });
  }
}
