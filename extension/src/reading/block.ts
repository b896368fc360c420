/** A paragraph, a table cell or any other block of text, with the masks on its passages. */

import type { FlaggedPassage } from "@/engine/passages";
import { runToEnd, readProse, type TextRange, rangesOf, relocate } from "@/page/prose";
import { InlineMask, type MaskContext } from "./inline-mask";
import { TextSplit } from "./text-split";
import { ElementMask } from "./element-mask";

// A page that removes our nodes this often is guarding its DOM, so its elements are masked instead.
const MAX_REPAIRS_PER_SECOND = 20;

export class Block {
  text = "";
  flagged: FlaggedPassage[] = []; // the engine's result for `text`, once it has arrived
  passages: FlaggedPassage[] = []; // those that are masked now
  splits: TextSplit[] = [];
  private inlineMasks: InlineMask[] = [];
  private elementMasks: ElementMask[] = [];
  private repairs: number[] = [];

  constructor(
    readonly container: Element | ShadowRoot,
    private readonly context: MaskContext,
  ) {}

  get element(): Element {
    return this.container instanceof ShadowRoot ? this.container.host : this.container;
  }

  /** Hides those of these passages that are still in the block, and no others. */
  hide(passages: FlaggedPassage[]): void {
    const summary = (list: FlaggedPassage[]) => JSON.stringify(list.map((f) => [f.text, f.labels]));
    // Our nodes are all removed together when the page replaces an inline element around them.
    const gone = this.splits.some(({ node }) => !this.container.contains(node));
    const differs = summary(passages) !== summary(this.passages);
    if (gone || differs || this.elementMasks.length) this.rebuild(passages);
  }

  /** Gives the page its text back as soon as it touches our nodes, then hides the passages anew. */
  repair(): void {
    if (this.splits.every((split) => split.intact)) return;
    const now = performance.now();
    this.repairs = [...this.repairs.filter((time) => now - time < 1000), now];
    this.rebuild(this.passages);
  }

  render(): void {
    for (const part of [...this.inlineMasks, ...this.elementMasks]) part.render();
  }

  private rebuild(passages: FlaggedPassage[]): void {
    for (const part of [...this.splits, ...this.elementMasks]) part.undo();
    [this.splits, this.inlineMasks, this.elementMasks, this.passages] = [[], [], [], []];
    if (!passages.length) return;

    const prose = runToEnd(readProse(this.container));
    const inPlace = passages.every(({ text, start }) => prose.text.startsWith(text, start));
    this.passages = inPlace ? passages : relocate(passages, prose.text);
    const ranges = this.passages.map((passage) => rangesOf(prose, passage));
    if (this.repairs.length > MAX_REPAIRS_PER_SECOND || this.element instanceof SVGElement) {
      this.maskElements(ranges);
    } else this.maskInline(ranges);
    this.render();
  }

  private maskInline(ranges: TextRange[][]): void {
    this.inlineMasks = this.passages.map((passage) => new InlineMask(passage, this.context));
    const parts = this.inlineMasks.flatMap((mask, index) =>
      (ranges[index] ?? []).map((range, at, all) => ({
        ...range,
        wrapper: mask.newWrapper(),
        note: at === all.length - 1 ? mask.note : undefined,
      })),
    );
    const byNode = Map.groupBy(parts, (part) => part.node);
    this.splits = Array.from(byNode, ([node, group]) => new TextSplit(node, group));
  }

  private maskElements(ranges: TextRange[][]): void {
    const ancestorOf = (_: FlaggedPassage, index: number) => {
      const nodes = (ranges[index] ?? []).map(({ node }) => node);
      let element = nodes[0]?.parentElement;
      while (element && !element.contains(nodes.at(-1) ?? null)) element = element.parentElement;
      return element ?? this.element;
    };
    const groups = [...Map.groupBy(this.passages, ancestorOf)];
    this.elementMasks = groups.map((group) => new ElementMask(...group, this.context));
  }
}
