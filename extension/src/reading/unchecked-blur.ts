/** Blurs text that is not yet checked. It uses a CSS highlight, so it changes no node. */

import { adoptPageStyles } from "@/page/injected";

const NAME = "biasly-unchecked";

export class UncheckedBlur {
  private readonly highlight = new Highlight();
  private readonly ranges = new Map<object, StaticRange[]>();

  constructor(signal: AbortSignal) {
    CSS.highlights.set(NAME, this.highlight);
    signal.addEventListener("abort", () => CSS.highlights.delete(NAME));
  }

  add(owner: object, nodes: Node[]): void {
    this.remove(owner);
    if (nodes[0]) adoptPageStyles(nodes[0]);
    // Live ranges would slow each change that the page makes.
    const ranges = nodes.map((node) => {
      const endOffset = node instanceof Text ? node.length : node.childNodes.length;
      const start = { startContainer: node, startOffset: 0 };
      return new StaticRange({ ...start, endContainer: node, endOffset });
    });
    for (const range of ranges) this.highlight.add(range);
    this.ranges.set(owner, ranges);
  }

  remove(owner: object): void {
    for (const range of this.ranges.get(owner) ?? []) this.highlight.delete(range);
    this.ranges.delete(owner);
  }
}
