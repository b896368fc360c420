/** A paragraph, a cell or any other box of running text, with whatever is hidden in it. */

import type { Finding } from "@/engine/findings";
import { finish, readProse, type Stretch, stretchesOf, surviving } from "@/page/prose";
import { Cover, type CoverContext } from "./cover";
import { Cut } from "./cut";
import { MarkedElement } from "./marked-element";

// A page that takes our nodes out this often in a second is guarding its own.
const MOST_REPAIRS = 20;

export class Block {
  text = "";
  verdict: Finding[] = []; // on `text`, once it has come
  findings: Finding[] = []; // those hidden now
  cuts: Cut[] = [];
  private covers: Cover[] = [];
  private marked: MarkedElement[] = [];
  private repairs: number[] = [];

  constructor(
    readonly container: Element | ShadowRoot,
    private readonly context: CoverContext,
  ) {}

  get element(): Element {
    return this.container instanceof ShadowRoot ? this.container.host : this.container;
  }

  /** Hides those of these passages that are still in the block, and no others. */
  hide(findings: Finding[]): void {
    const summary = (list: Finding[]) => JSON.stringify(list.map((f) => [f.text, f.labels]));
    // Our nodes leave whole when the page replaces an inline element around them.
    const gone = this.cuts.some(({ node }) => !this.container.contains(node));
    const differs = summary(findings) !== summary(this.findings);
    if (gone || differs || this.marked.length) this.redo(findings);
  }

  /** Gives the page its text back as soon as it touches our nodes, then hides the passages anew. */
  repair(): void {
    if (this.cuts.every((cut) => cut.intact)) return;
    const now = performance.now();
    this.repairs = [...this.repairs.filter((time) => now - time < 1000), now];
    this.redo(this.findings);
  }

  draw(): void {
    for (const part of [...this.covers, ...this.marked]) part.draw();
  }

  private redo(findings: Finding[]): void {
    for (const part of [...this.cuts, ...this.marked]) part.undo();
    [this.cuts, this.covers, this.marked, this.findings] = [[], [], [], []];
    if (!findings.length) return;

    const prose = finish(readProse(this.container));
    const inPlace = findings.every(({ text, start }) => prose.text.startsWith(text, start));
    this.findings = inPlace ? findings : surviving(findings, prose.text);
    const stretches = this.findings.map((finding) => stretchesOf(prose, finding));
    if (this.repairs.length > MOST_REPAIRS || this.element instanceof SVGElement) {
      this.markElements(stretches);
    } else this.cutNodes(stretches);
    this.draw();
  }

  private cutNodes(stretches: Stretch[][]): void {
    this.covers = this.findings.map((finding) => new Cover(finding, this.context));
    const parts = this.covers.flatMap((cover, index) =>
      (stretches[index] ?? []).map((stretch, at, all) => ({
        ...stretch,
        wrapper: cover.newWrapper(),
        note: at === all.length - 1 ? cover.note : undefined,
      })),
    );
    for (const [node, own] of Map.groupBy(parts, (part) => part.node)) {
      this.cuts.push(new Cut(node, own));
    }
  }

  private markElements(stretches: Stretch[][]): void {
    const around = (_: Finding, index: number) => {
      const nodes = (stretches[index] ?? []).map(({ node }) => node);
      let element = nodes[0]?.parentElement;
      while (element && !element.contains(nodes.at(-1) ?? null)) element = element.parentElement;
      return element ?? this.element;
    };
    for (const [element, findings] of Map.groupBy(this.findings, around)) {
      this.marked.push(new MarkedElement(element, findings, this.context));
    }
  }
}
