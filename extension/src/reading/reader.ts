/** Follows one document, and keeps its flagged passages hidden as it changes. */

import type { Client } from "@/page/client";
import { LONGEST_TEXT, readProse } from "@/page/prose";
import type { Settings } from "@/settings";
import { Block } from "./block";
import type { CoverContext } from "./cover";
import { type Container, containerOf, removeCopies, walk } from "./discover";
import { Queue } from "./queue";
import { Slices } from "./slices";
import { Veil } from "./veil";

const CHANGES = { childList: true, characterData: true, subtree: true };
const SWEEP_MS = 2_000;
const WORTH_CHECKING = /\p{L}[^]*\p{L}|\p{Extended_Pictographic}/u;

export class Reader {
  private readonly blocks = new WeakMap<Container, Block>();
  private readonly flagged = new Set<Block>();
  private readonly tooLong = new Set<Block>();
  private readonly cutBy = new WeakMap<Node, Block>(); // each cut node, and its parent
  private readonly shadowRoots = new WeakSet<ShadowRoot>();
  private readonly added = new Set<Node>();
  private readonly edited = new Set<Node>();
  private readonly observer = new MutationObserver((records) => this.notice(records));
  private readonly work: Slices;
  private readonly queue: Queue;
  private readonly veil: Veil | undefined;
  private readonly context: CoverContext;

  /** `earlier` is the reader that this replaces, whose passages stay hidden until checked again. */
  constructor(
    private readonly client: Client,
    settings: Settings,
    earlier?: Reader,
  ) {
    const { signal } = client;
    const revealed = earlier?.context.revealed ?? new Set();
    this.context = { style: settings.style, revealed, correct: client.correct.bind(client) };
    this.veil = settings.blurUnchecked ? new Veil(signal) : undefined;
    this.work = new Slices(signal, () => this.catchUp());
    this.queue = new Queue(client, (block, findings) => {
      block.verdict = findings;
      this.change(block, () => block.hide(findings));
      this.veil?.lift(block);
    });
    const inherited = new Map([...(earlier?.flagged ?? [])].map((b) => [b.container, b.findings]));
    earlier?.restore();
    for (const [container, findings] of inherited) {
      const block = this.blockOf(container);
      this.change(block, () => block.hide(findings));
    }

    this.observer.observe(document, CHANGES);
    this.found(document);
    this.work.start();
    const sweeps = new Slices(signal, () => this.sweep());
    const timer = setInterval(() => document.hidden || sweeps.start(), SWEEP_MS);
    signal.addEventListener("abort", () => clearInterval(timer));
  }

  get counts() {
    const present = (blocks: Set<Block>) => [...blocks].filter((b) => b.container.isConnected);
    const unread = this.added.size + this.edited.size > 0 || document.readyState === "loading";
    return {
      found: present(this.flagged).reduce((sum, block) => sum + block.findings.length, 0),
      waiting: Math.max(this.queue.blocks.size, Number(unread)),
      tooLong: present(this.tooLong).length,
    };
  }

  revealAll(): void {
    for (const block of this.flagged) {
      for (const { text } of block.findings) this.context.revealed.add(text);
      block.draw();
    }
  }

  /** Leaves the page as its own scripts made it. */
  restore(): void {
    for (const block of this.flagged) this.change(block, () => block.hide([]));
    this.observer.disconnect();
  }

  private blockOf(container: Container): Block {
    const block = this.blocks.get(container) ?? new Block(container, this.context);
    this.blocks.set(container, block);
    return block;
  }

  private found(node: Node): void {
    this.added.add(node);
    this.veil?.lower(node, [node]);
  }

  private notice(records: MutationRecord[]): void {
    if (!records.length) return;
    const touched = new Set<Block>();
    for (const { type, target, addedNodes } of records) {
      const block = this.cutBy.get(target);
      if (block) touched.add(block);
      if (type === "characterData") {
        for (const cut of block?.cuts ?? []) cut.overwritten ||= cut.node === target;
        this.veil?.lower(target, [target]);
      }
      this.edited.add(target);
      for (const node of addedNodes) this.found(node);
    }
    for (const block of touched) this.change(block, () => block.repair());
    this.work.start();
  }

  /** Makes a change of our own, which must not be taken for one of the page's. */
  private change(block: Block, action: () => void): void {
    this.notice(this.observer.takeRecords());
    action();
    this.observer.takeRecords();
    for (const { node } of block.cuts) {
      this.cutBy.set(node, block);
      if (node.parentNode) this.cutBy.set(node.parentNode, block);
    }
    if (block.findings.length) this.flagged.add(block);
    else this.flagged.delete(block);
    this.client.changed();
  }

  private *catchUp(): Generator<void> {
    while (this.added.size || this.edited.size) {
      const [added, edited] = [new Set(this.added), new Set(this.edited)];
      this.added.clear();
      this.edited.clear();
      const done = new Set<Container>();
      for (const root of added) {
        if (!root.isConnected || (root.parentNode && added.has(root.parentNode))) continue;
        removeCopies(root);
        for (const node of walk(root)) {
          if (node instanceof ShadowRoot) this.follow(node);
          else if (node) yield* this.readAround(node, done);
          yield;
        }
      }
      for (const node of edited) yield* this.readAround(node, done);
      for (const node of [...added, ...edited]) {
        if (!this.added.has(node) && !this.edited.has(node)) this.veil?.lift(node);
      }
    }
    this.client.changed();
  }

  private *readAround(node: Node, done: Set<Container>): Generator<void> {
    const container = node.isConnected ? containerOf(node) : null;
    if (!container || done.has(container)) return;
    done.add(container);
    const { text, pieces } = yield* readProse(container);
    const block = this.blockOf(container);
    if (text === block.text && !this.queue.blocks.has(block)) {
      // A page may draw the same words again in new nodes.
      if (block.verdict.length) this.change(block, () => block.hide(block.verdict));
      return;
    }
    block.text = text;
    block.verdict = [];
    this.tooLong.delete(block);
    if (text.length <= LONGEST_TEXT && WORTH_CHECKING.test(text)) {
      this.veil?.lower(block, [...new Set(pieces.map(({ node }) => node))]);
      this.queue.add(block);
      return;
    }
    if (text.length > LONGEST_TEXT) this.tooLong.add(block);
    this.queue.drop(block);
    this.veil?.lift(block);
    if (block.findings.length) this.change(block, () => block.hide([]));
  }

  private follow(root: ShadowRoot): void {
    this.shadowRoots.add(root);
    this.observer.observe(root, CHANGES);
  }

  /** Nothing announces a shadow root attached late, nor tells a block that its ancestor left. */
  private *sweep(): Generator<void> {
    for (const block of [...this.flagged, ...this.tooLong, ...this.queue.blocks]) {
      if (block.container.isConnected) continue;
      this.change(block, () => block.hide([]));
      this.blocks.delete(block.container);
      this.tooLong.delete(block);
      this.queue.drop(block);
      this.veil?.lift(block);
      yield;
    }
    for (const node of walk(document)) {
      if (node instanceof ShadowRoot && !this.shadowRoots.has(node)) this.found(node);
      yield;
    }
    this.work.start();
  }
}
