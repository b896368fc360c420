/** A contenteditable editor. Its underlines are highlights, so nothing of ours gets posted. */

import type { FlaggedPassage } from "@/engine/passages";
import { adoptPageStyles } from "@/page/injected";
import { runToEnd, type Prose, readProse, rangesOf } from "@/page/prose";
import type { Editor } from "./editor";

const NAME = "biasly-writing";

export class RichEditor implements Editor {
  private prose: Prose = { text: "", segments: [] };
  private ranges: Range[] = [];

  constructor(readonly element: HTMLElement) {}

  read(): string {
    this.prose = runToEnd(readProse(this.element, true));
    return this.prose.text;
  }

  underline(passages: FlaggedPassage[]): void {
    const highlight = CSS.highlights.get(NAME) ?? new Highlight();
    for (const range of this.ranges) highlight.delete(range);
    this.ranges = passages.map(({ start, end }) => this.range(start, end));
    for (const range of this.ranges) highlight.add(range);
    if (highlight.size) {
      adoptPageStyles(this.element);
      CSS.highlights.set(NAME, highlight);
    } else CSS.highlights.delete(NAME);
  }

  select(start: number, end: number): void {
    const { startContainer, startOffset, endContainer, endOffset } = this.range(start, end);
    getSelection()?.setBaseAndExtent(startContainer, startOffset, endContainer, endOffset);
  }

  private range(start: number, end: number): Range {
    const ranges = rangesOf(this.prose, { start, end });
    const [first, last, range] = [ranges[0], ranges.at(-1), new Range()];
    if (first && last) {
      range.setStart(first.node, first.start);
      range.setEnd(last.node, last.end);
    }
    return range;
  }
}
