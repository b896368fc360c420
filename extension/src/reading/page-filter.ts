/** Watches one document, and keeps its flagged passages hidden as it changes. */

import type { Client } from "@/page/client";
import { MAX_TEXT_LENGTH, readProse } from "@/page/prose";
import type { Settings } from "@/settings";
import { Block } from "./block";
import type { MaskContext } from "./inline-mask";
import { type Container, containerOf, removeCopies, walk } from "./traversal";
import { Queue } from "./queue";
import { TimeSlicedJob } from "./time-sliced-job";
import { UncheckedBlur } from "./unchecked-blur";

const OBSERVED = { childList: true, characterData: true, subtree: true };
const SWEEP_MS = 2_000;
// Two letters, or one character that can be a word by itself.
const WORTH_CHECKING = /\p{L}[^]*\p{L}|[\p{Extended_Pictographic}\p{sc=Han}\p{sc=Hangul}]/u;

export class PageFilter {
  private readonly blocks = new WeakMap<Container, Block>();
  private readonly masked = new Set<Block>();
  private readonly tooLong = new Set<Block>();
  private readonly blockBySplitNode = new WeakMap<Node, Block>(); // each split node, and its parent
  private readonly shadowRoots = new WeakSet<ShadowRoot>();
  private readonly added = new Set<Node>();
  private readonly edited = new Set<Node>();
  private readonly observer = new MutationObserver((records) => this.onMutations(records));
  private readonly job: TimeSlicedJob;
  private readonly queue: Queue;
  private readonly blur: UncheckedBlur | undefined;
  private readonly context: MaskContext;

  /** `previous` is the filter that this replaces. Its passages stay hidden until checked again. */
  constructor(
    private readonly client: Client,
    settings: Settings,
    previous?: PageFilter,
  ) {
    const { signal } = client;
    const revealed = previous?.context.revealed ?? new Set();
    this.context = { style: settings.style, revealed, correct: client.correct.bind(client) };
    this.blur = settings.blurUnchecked ? new UncheckedBlur(signal) : undefined;
    this.job = new TimeSlicedJob(signal, () => this.processChanges());
    this.queue = new Queue(client, (block, passages) => {
      block.flagged = passages;
      this.mutate(block, () => block.hide(passages));
      this.blur?.remove(block);
    });
    const inherited = new Map([...(previous?.masked ?? [])].map((b) => [b.container, b.passages]));
    previous?.restore();
    for (const [container, passages] of inherited) {
      const block = this.blockOf(container);
      this.mutate(block, () => block.hide(passages));
    }

    this.observer.observe(document, OBSERVED);
    this.onAdded(document);
    this.job.start();
    const sweeps = new TimeSlicedJob(signal, () => this.sweep());
    const timer = setInterval(() => document.hidden || sweeps.start(), SWEEP_MS);
    signal.addEventListener("abort", () => clearInterval(timer));
  }

  get counts() {
    const present = (blocks: Set<Block>) => [...blocks].filter((b) => b.container.isConnected);
    const isScanning = this.added.size + this.edited.size > 0 || document.readyState === "loading";
    return {
      found: present(this.masked).reduce((sum, block) => sum + block.passages.length, 0),
      waiting: Math.max(this.queue.pending.size, Number(isScanning)),
      tooLong: present(this.tooLong).length,
    };
  }

  revealAll(): void {
    for (const block of this.masked) {
      for (const { text } of block.passages) this.context.revealed.add(text);
      block.render();
    }
  }

  /** Removes every mask, which leaves the page as its own scripts made it. */
  restore(): void {
    for (const block of this.masked) this.mutate(block, () => block.hide([]));
    this.observer.disconnect();
  }

  private blockOf(container: Container): Block {
    const block = this.blocks.get(container) ?? new Block(container, this.context);
    this.blocks.set(container, block);
    return block;
  }

  private onAdded(node: Node): void {
    this.added.add(node);
    this.blur?.add(node, [node]);
  }

  private onMutations(records: MutationRecord[]): void {
    if (!records.length) return;
    const touched = new Set<Block>();
    for (const { type, target, addedNodes } of records) {
      const block = this.blockBySplitNode.get(target);
      if (block) touched.add(block);
      if (type === "characterData") {
        for (const split of block?.splits ?? []) split.overwritten ||= split.node === target;
        this.blur?.add(target, [target]);
      }
      this.edited.add(target);
      for (const node of addedNodes) this.onAdded(node);
    }
    for (const block of touched) this.mutate(block, () => block.repair());
    this.job.start();
  }

  /** Changes the DOM without treating the change as one that the page made. */
  private mutate(block: Block, action: () => void): void {
    this.onMutations(this.observer.takeRecords());
    action();
    this.observer.takeRecords();
    for (const { node } of block.splits) {
      this.blockBySplitNode.set(node, block);
      if (node.parentNode) this.blockBySplitNode.set(node.parentNode, block);
    }
    if (block.passages.length) this.masked.add(block);
    else this.masked.delete(block);
    this.client.changed();
  }

  private *processChanges(): Generator<void> {
    while (this.added.size || this.edited.size) {
      const [added, edited] = [new Set(this.added), new Set(this.edited)];
      this.added.clear();
      this.edited.clear();
      const done = new Set<Container>();
      for (const root of added) {
        if (!root.isConnected || (root.parentNode && added.has(root.parentNode))) continue;
        removeCopies(root);
        for (const node of walk(root)) {
          if (node instanceof ShadowRoot) this.observeShadowRoot(node);
          else if (node) yield* this.readAround(node, done);
          yield;
        }
      }
      for (const node of edited) yield* this.readAround(node, done);
      for (const node of [...added, ...edited]) {
        if (!this.added.has(node) && !this.edited.has(node)) this.blur?.remove(node);
      }
    }
    this.client.changed();
  }

  private *readAround(node: Node, done: Set<Container>): Generator<void> {
    const container = node.isConnected ? containerOf(node) : null;
    if (!container || done.has(container)) return;
    done.add(container);
    const { text, segments } = yield* readProse(container);
    const block = this.blockOf(container);
    if (text === block.text && !this.queue.pending.has(block)) {
      // A page may render the same text again in new nodes.
      if (block.flagged.length) this.mutate(block, () => block.hide(block.flagged));
      return;
    }
    block.text = text;
    block.flagged = [];
    this.tooLong.delete(block);
    if (text.length <= MAX_TEXT_LENGTH && WORTH_CHECKING.test(text)) {
      this.blur?.add(block, [...new Set(segments.map(({ node }) => node))]);
      this.queue.add(block);
      return;
    }
    if (text.length > MAX_TEXT_LENGTH) this.tooLong.add(block);
    this.queue.drop(block);
    this.blur?.remove(block);
    if (block.passages.length) this.mutate(block, () => block.hide([]));
  }

  private observeShadowRoot(root: ShadowRoot): void {
    this.shadowRoots.add(root);
    this.observer.observe(root, OBSERVED);
  }

  /** No event reports a shadow root that is attached late, or a block whose ancestor is removed. */
  private *sweep(): Generator<void> {
    for (const block of [...this.masked, ...this.tooLong, ...this.queue.pending]) {
      if (block.container.isConnected) continue;
      this.mutate(block, () => block.hide([]));
      this.blocks.delete(block.container);
      this.tooLong.delete(block);
      this.queue.drop(block);
      this.blur?.remove(block);
      yield;
    }
    for (const node of walk(document)) {
      if (node instanceof ShadowRoot && !this.shadowRoots.has(node)) this.onAdded(node);
      yield;
    }
    this.job.start();
  }
}
