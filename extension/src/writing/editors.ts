/** The two kinds of field that Biasly checks. It reads no <input>, so no password or card field. */

import type { Finding } from "@/engine/findings";
import { isEditable } from "@/page/prose";
import { RichEditor } from "./rich-editor";
import { TextareaEditor } from "./textarea-editor";

// Secrets that a site asks for in a larger field.
const SECRET =
  /passw|passphrase|passcode|secret|one-time-code|\bcc-|card.?(num|no\b)|credit.?card|cv[cv]|\biban\b/i;
const DESCRIBED_BY = ["autocomplete", "name", "id", "aria-label", "placeholder"];

export interface Editor {
  readonly element: HTMLElement;
  read(): string;
  /** Offsets, here and in `select`, point into the text that `read` last gave. */
  underline(findings: Finding[]): void;
  /** Keeps the underlines in place as the field moves or scrolls. */
  follow?(): void;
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

export function openEditor(element: HTMLElement): Editor {
  return element instanceof HTMLTextAreaElement
    ? new TextareaEditor(element)
    : new RichEditor(element);
}
