/** Finds the fields to check. No <input> is ever read, so no password or card field is. */

import type { Words } from "@/detect/verdict";
import type { FlaggedPassage } from "@/engine/passages";
import { isEditable } from "@/page/prose";

// A site may also ask for a secret in a textarea or a rich editor.
const SECRET =
  /pass ?(word|wd|phrase|code)|secret(s|key)?\b|one time code|\bcc (num|csc|exp)|\bcard ?(num|no\b)|credit ?card|\b(cv[cv]2?|iban)\b/i;
const DESCRIBED_BY = ["autocomplete", "name", "id", "aria-label", "placeholder"];

export interface Editor {
  readonly element: HTMLElement;
  readonly canRemove: boolean;
  /** Edits that come within this time of each other may be undone as one. */
  readonly undoGroupMs: number;
  read(): string;
  /** Offsets, here and below, point into the text that `read` last gave. */
  underline(passages: FlaggedPassage[]): void;
  /** Keeps the underlines in place as the field moves or scrolls. */
  reposition?(): void;
  /** Focuses the field, and resolves once the editor has had time to take up the selection. */
  select(words: Words): Promise<void>;
  isSelected(words: Words): boolean;
  /** Returns false, having changed nothing, if it cannot be done safely. */
  deleteSelection(): boolean;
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
  const described = DESCRIBED_BY.map((name) => element.getAttribute(name))
    .join(", ")
    .replace(/[-_.]|(?<=[a-z])(?=[A-Z])/g, " ");
  const masked = getComputedStyle(element).getPropertyValue("-webkit-text-security") !== "none";
  return masked || SECRET.test(described) ? null : element;
}
