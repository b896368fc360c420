/** Blurs text that is not yet checked. It is a highlight, so it changes no node. */

import { styleAround } from "@/page/own";

const NAME = "biasly-unchecked";

export class Veil {
  private readonly highlight = new Highlight();
  private readonly ranges = new Map<object, StaticRange[]>();

  constructor(signal: AbortSignal) {
    CSS.highlights.set(NAME, this.highlight);
    signal.addEventListener("abort", () => CSS.highlights.delete(NAME));
  }

  lower(owner: object, nodes: Node[]): void {
    this.lift(owner);
    if (nodes[0]) styleAround(nodes[0]);
    // Live ranges would slow each change that the page makes.
    const ranges = nodes.map((node) => {
      const endOffset = node instanceof Text ? node.length : node.childNodes.length;
      return new StaticRange({
        startContainer: node,
        startOffset: 0,
        endContainer: node,
        endOffset,
      });
    });
    for (const range of ranges) this.highlight.add(range);
    this.ranges.set(owner, ranges);
  }

  lift(owner: object): void {
    for (const range of this.ranges.get(owner) ?? []) this.highlight.delete(range);
    this.ranges.delete(owner);
  }
}
