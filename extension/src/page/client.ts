/** A page's calls to the engine. A failed call is shown, and tried again until it works. */

import { browser } from "wxt/browser";
import type { Answer } from "@/corrections";
import type { Finding } from "@/engine/findings";
import { describe, sendMessage } from "@/messages";

const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 10_000;

export class Client {
  failure: string | null = null;

  constructor(
    readonly signal: AbortSignal,
    readonly changed: () => void,
    private readonly site: string,
  ) {}

  /** Null once the client is stopped, or `wanted` no longer holds. */
  async check(texts: string[], urgent: boolean, wanted = () => true): Promise<Finding[][] | null> {
    const going = () => !this.signal.aborted && Boolean(browser.runtime.id) && wanted();
    for (let wait = FIRST_WAIT_MS; going(); wait = Math.min(2 * wait, LONGEST_WAIT_MS)) {
      try {
        const findings = await sendMessage("check", { texts, urgent });
        this.failure = null;
        return going() ? findings : null;
      } catch (error) {
        // One failure is expected, when Chrome stops the service worker in mid-call.
        if (wait > FIRST_WAIT_MS) this.failure = describe(error);
      } finally {
        this.changed();
      }
      await new Promise((resolve) => setTimeout(resolve, wait));
    }
    return null;
  }

  correct({ text, labels, model }: Finding, answer: Answer): Promise<void> {
    const time = new Date().toISOString();
    return sendMessage("correct", {
      text,
      flaggedAs: labels,
      answer,
      site: this.site,
      model,
      time,
    });
  }
}
