/** A contenteditable editor. Its underlines are highlights, so nothing of ours gets posted. */

import type { Words } from "@/detect/verdict";
import type { FlaggedPassage } from "@/engine/passages";
import { paint } from "@/page/highlights";
import { type Prose, rangesOf, readProse, runToEnd, spanning } from "@/page/prose";
import { endTyping, pressBackspace } from "./backspace";
import type { Editor } from "./editor";
import { pause } from "./removal";

const SELECTION_UPTAKE_MS = 120; // Slate reads the selection at most once in 100 ms

export class RichEditor implements Editor {
  readonly canRemove = true;
  readonly undoGroupMs = 1_050; // Quill's window is the longest, at one second
  private prose: Prose = { text: "", segments: [] };
  private selected = new Range();

  constructor(readonly element: HTMLElement) {}

  read(): string {
    this.prose = runToEnd(readProse(this.element, true));
    return this.prose.text;
  }

  underline(passages: FlaggedPassage[]): void {
    const ranges = passages.map((passage) => boundsOfRange(this.range(passage)));
    paint(this, "writing", ranges);
  }

  async select(words: Words): Promise<void> {
    this.element.focus({ preventScroll: true });
    endTyping(this.element);
    await nextFrame();
    this.read();
    this.selected = this.range(words);
    const { startContainer, startOffset, endContainer, endOffset } = this.selected;
    getSelection()?.setBaseAndExtent(startContainer, startOffset, endContainer, endOffset);
    // The editor hears of it by an event before the next frame, and may then wait on a timer.
    await nextFrame();
    await pause(SELECTION_UPTAKE_MS);
    await nextFrame();
  }

  /** An editor may name the same place by other nodes, so the text on each side is compared. */
  isSelected(words: Words): boolean {
    const root = this.element.getRootNode();
    const shadowRoots = root instanceof ShadowRoot ? [root] : [];
    const [actual] = getSelection()?.getComposedRanges({ shadowRoots }) ?? [];
    if (!actual || !this.element.matches(":focus-within, body")) return false;
    this.selected = this.range(words);
    const ends = ({ startContainer, startOffset, endContainer, endOffset }: AbstractRange) =>
      [
        this.lengthUpTo(startContainer, startOffset),
        this.lengthUpTo(endContainer, endOffset),
      ].join();
    return ends(actual) === ends(this.selected);
  }

  deleteSelection(): boolean {
    return pressBackspace(this.element, boundsOfRange(this.selected));
  }

  private lengthUpTo(node: Node, offset: number): number {
    if (!this.element.contains(node)) return -1;
    const range = new Range();
    range.setStart(this.element, 0);
    range.setEnd(node, offset);
    return range.toString().length;
  }

  private range(words: Words): Range {
    return spanning(rangesOf(this.prose, words));
  }
}

function boundsOfRange({ startContainer, startOffset, endContainer, endOffset }: Range) {
  return { startContainer, startOffset, endContainer, endOffset };
}

/** Resolves in a task of its own, after the events and timers that were due in the frame. */
async function nextFrame(): Promise<void> {
  await new Promise((resolve) => window.requestAnimationFrame(resolve));
  await pause(0);
}
