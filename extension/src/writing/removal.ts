/** Takes a sentence out of a draft, and confirms that it went, and nothing with it. */

import type { Words } from "@/detect/verdict";
import type { Editor } from "./editor";

const SELECTION_TRIES = 3;
const CONFIRM = { tries: 40, ms: 50 };
const CONTEXT = 40; // the characters on each side that must end up next to each other

export type Outcome = "removed" | "selected" | "interrupted" | "unexpected";

export const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** The passage's offsets point into the editor's present text. */
export async function removePassage(editor: Editor, passage: Words): Promise<Outcome> {
  const before = editor.read();
  const isSpace = (index: number) => /[ \xa0]/.test(before.charAt(index));
  let { start, end } = passage;
  if (isSpace(end)) end++;
  else if (isSpace(start - 1)) start--;

  // An editor may put its own selection back after it gains the focus, or redraw its nodes.
  for (let tries = 1; ; tries++) {
    await editor.select({ start, end });
    if (editor.read() !== before) return "interrupted";
    if (editor.isSelected({ start, end })) break;
    if (tries === SELECTION_TRIES) return "interrupted";
  }
  if (!editor.deleteSelection()) return "selected";

  const sentence = visible(before.slice(start, end));
  const copies = (text: string) => text.split(sentence).length - 1;
  const joined =
    visible(before.slice(0, start)).slice(-CONTEXT) + visible(before.slice(end)).slice(0, CONTEXT);
  let now = "";
  for (let tries = 0; tries < CONFIRM.tries; tries++) {
    await pause(CONFIRM.ms); // an editor may draw a change late, or take it back
    now = visible(editor.read());
    if (copies(now) === copies(visible(before)) - 1 && now.includes(joined)) return "removed";
  }
  if (now !== visible(before)) return "unexpected";
  await editor.select({ start, end });
  return "selected";
}

/** Editors add and drop spaces and invisible fillers as they please. */
const visible = (text: string) => text.replace(/[\s\p{Cf}]/gu, "");
