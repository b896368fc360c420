/** Finds the fields to check. No <input> is ever read, so no password or card field is. */

import type { FlaggedPassage } from "@/engine/passages";
import { isEditable } from "@/page/prose";

// A site may also ask for a secret in a textarea or a rich editor.
const SECRET =
  /passw|passphrase|passcode|secret|one-time-code|\bcc-|card.?(num|no\b)|credit.?card|cv[cv]|\biban\b/i;
const DESCRIBED_BY = ["autocomplete", "name", "id", "aria-label", "placeholder"];

export interface Editor {
  readonly element: HTMLElement;
  read(): string;
  /** Offsets, here and in `select`, point into the text that `read` last gave. */
  underline(passages: FlaggedPassage[]): void;
  /** Keeps the underlines in place as the field moves or scrolls. */
  reposition?(): void;
  select(start: number, end: number): void;
}

export function editorAt(target: EventTarget | undefined): HTMLElement | null {
  if (!(target instanceof HTMLElement) || target instanceof HTMLInputElement) return null;
  let element = target;
  if (!(element instanceof HTMLTextAreaElement)) {
    if (!isEditable(element)) return null;
    while (element.parentElement?.isContentEditable && element !== document.body) {
      element = element.parentElement;
    }
  } else if (element.readOnly) return null;
  const described = DESCRIBED_BY.map((name) => element.getAttribute(name)).join(" ");
  const masked = getComputedStyle(element).getPropertyValue("-webkit-text-security") !== "none";
  return masked || SECRET.test(described) ? null : element;
}
