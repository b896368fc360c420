/** A contenteditable editor. Its underlines are highlights, so nothing of ours gets posted. */

import type { Finding } from "@/engine/findings";
import { styleAround } from "@/page/own";
import { finish, type Prose, readProse, stretchesOf } from "@/page/prose";
import type { Editor } from "./editors";

const NAME = "biasly-writing";

export class RichEditor implements Editor {
  private prose: Prose = { text: "", pieces: [] };
  private ranges: Range[] = [];

  constructor(readonly element: HTMLElement) {}

  read(): string {
    this.prose = finish(readProse(this.element, true));
    return this.prose.text;
  }

  underline(findings: Finding[]): void {
    const highlight = CSS.highlights.get(NAME) ?? new Highlight();
    for (const range of this.ranges) highlight.delete(range);
    this.ranges = findings.map(({ start, end }) => this.range(start, end));
    for (const range of this.ranges) highlight.add(range);
    if (highlight.size) {
      styleAround(this.element);
      CSS.highlights.set(NAME, highlight);
    } else CSS.highlights.delete(NAME);
  }

  select(start: number, end: number): void {
    const { startContainer, startOffset, endContainer, endOffset } = this.range(start, end);
    getSelection()?.setBaseAndExtent(startContainer, startOffset, endContainer, endOffset);
  }

  private range(start: number, end: number): Range {
    const stretches = stretchesOf(this.prose, { start, end });
    const [first, last, range] = [stretches[0], stretches.at(-1), new Range()];
    if (first && last) {
      range.setStart(first.node, first.start);
      range.setEnd(last.node, last.end);
    }
    return range;
  }
}
