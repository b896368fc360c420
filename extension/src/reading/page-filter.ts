/** Watches one document, and keeps its flagged passages hidden as it changes. */

import type { Client } from "@/page/client";
import { listen } from "@/page/listen";
import { isEditable, MAX_TEXT_LENGTH, readProse } from "@/page/prose";
import type { Settings } from "@/settings";
import { Block, type BlockContext } from "./block";
import { readingsOf } from "./bylines";
import { Queue } from "./queue";
import { TimeSlicedJob } from "./time-sliced-job";
import { type Container, containerOf, walk } from "./traversal";
import { UncheckedBlur } from "./unchecked-blur";

const OBSERVED = {
  childList: true,
  characterData: true,
  attributeFilter: ["contenteditable"],
  subtree: true,
};
const SWEEP_MS = 2_000;

export class PageFilter {
  private readonly blocks = new WeakMap<Node, Block>();
  private readonly masked = new Set<Block>();
  private readonly flagged = new Set<Block>(); // these include what the user has called harmless
  private readonly tooLong = new Set<Block>();
  private readonly shadowRoots = new WeakSet<ShadowRoot>();
  private readonly added = new Set<Node>();
  private readonly edited = new Set<Node>();
  private readonly observer = new MutationObserver((records) => this.onMutations(records));
  private readonly job: TimeSlicedJob;
  private readonly queue: Queue;
  private readonly blur: UncheckedBlur | undefined;
  private readonly context: BlockContext;

  /** `previous` is the filter that this replaces. Its passages stay hidden until checked again. */
  constructor(
    private readonly client: Client,
    settings: Settings,
    previous?: PageFilter,
  ) {
    const { signal } = client;
    this.context = Object.assign(previous?.context ?? { revealed: new Set<string>() }, {
      style: settings.style,
      correct: client.correct.bind(client),
      onRender: (block: Block) => this.onRender(block),
    });
    this.blur = settings.blurUnchecked ? new UncheckedBlur(signal) : undefined;
    this.job = new TimeSlicedJob(signal, () => this.processChanges());
    this.queue = new Queue(client, (block, passages) => {
      block.flagged = passages;
      this.flagged[passages.length ? "add" : "delete"](block);
      block.mask(passages);
      this.blur?.remove(block);
    });
    for (const block of previous?.masked ?? []) {
      block.text = "";
      this.blocks.set(block.container, block);
      this.masked.add(block);
    }

    this.observer.observe(document, OBSERVED);
    this.onAdded(document);
    this.job.start();
    listen(["click"], (event) => this.onClick(event), signal);
    const sweeps = new TimeSlicedJob(signal, () => this.sweep());
    const timer = setInterval(() => document.hidden || sweeps.start(), SWEEP_MS);
    signal.addEventListener("abort", () => {
      clearInterval(timer);
      this.observer.disconnect();
    });
  }

  get counts() {
    const isScanning = this.job.isRunning || document.readyState === "loading";
    return {
      found: [...this.masked].reduce((sum, block) => sum + block.displayed, 0),
      waiting: Math.max(this.queue.pending.size, Number(isScanning)),
      tooLong: [...this.tooLong].filter((block) => block.container.isConnected).length,
    };
  }

  revealAll(): void {
    const blocks = [...this.masked];
    new TimeSlicedJob(this.client.signal, function* () {
      for (const block of blocks) {
        block.reveal();
        yield;
      }
    }).start();
  }

  /** Corrections apply only to what the model flags, so nothing else is checked again. */
  applyCorrections(): void {
    for (const block of new Set([...this.flagged, ...this.queue.sent.keys()]))
      this.queue.add(block);
  }

  removeMasks(): void {
    for (const block of this.masked) block.mask([]);
  }

  private onRender(block: Block): void {
    this.masked[block.isMasked ? "add" : "delete"](block);
    // The copy that screen readers get of an outer block includes this one's text.
    this.maskedAround(block.container.parentNode).next().value?.render();
    this.client.changed();
  }

  private *maskedAround(node: Node | null, seen = new Set<Node>()): Generator<Block, undefined> {
    for (; node && this.masked.size && !seen.has(node); node = node.parentNode) {
      seen.add(node);
      const block = this.blocks.get(node);
      if (block?.isMasked) yield block;
    }
  }

  /** A click shows a hidden passage, and does not follow a link that could not be read. */
  private onClick(event: MouseEvent): void {
    const blocks = event.composedPath().map((target) => this.blocks.get(target as Node));
    if (!event.isTrusted || !event.detail || !blocks.some((block) => block?.reveal(event))) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  private onAdded(node: Node): void {
    this.added.add(node);
    this.blur?.markUnread(node);
  }

  private onMutations(records: MutationRecord[]): void {
    const seen = new Set<Node>();
    const touched = new Set<Block>();
    for (const { type, target, addedNodes } of records) {
      for (const block of this.maskedAround(target, seen)) touched.add(block);
      if (type === "attributes") {
        for (const block of this.masked) if (target.contains(block.element)) touched.add(block);
        this.added.add(target);
        if (target.parentNode) this.edited.add(target.parentNode);
      } else if (!this.isWithinAdded(target)) {
        if (type === "characterData") this.blur?.markUnread(target);
        this.edited.add(target);
        for (const node of addedNodes) this.onAdded(node);
      } else if (this.added.has(target)) this.onAdded(target); // its blur must reach its new end
    }
    for (const block of touched) block.refresh();
    this.job.start();
  }

  private isWithinAdded(node: Node | null): boolean {
    while (node && !this.added.has(node)) node = node.parentNode;
    return node !== null;
  }

  private *processChanges(): Generator<void> {
    while (this.added.size || this.edited.size) {
      const [added, edited] = [[...this.added], [...this.edited]];
      this.added.clear();
      this.edited.clear();
      const done = new Set<Container>();
      for (const root of added) {
        for (const node of root.isConnected ? walk(root) : []) {
          if (node instanceof ShadowRoot) this.observeShadowRoot(node);
          else if (node) {
            yield* this.readAround(node, done);
            if (!this.added.has(root)) this.blur?.markUnread(root, node);
          }
          yield;
        }
        this.markRead(root);
      }
      for (const node of edited) {
        yield* this.readAround(node, done);
        this.markRead(node);
        yield;
      }
    }
    this.client.changed();
  }

  private markRead(node: Node): void {
    if (!this.added.has(node) && !this.edited.has(node)) this.blur?.markRead(node);
  }

  private *readAround(node: Node, done: Set<Container>): Generator<void> {
    const container = node.isConnected ? containerOf(node) : null;
    if (!container || done.has(container)) return;
    done.add(container);
    const prose = yield* readProse(container);
    const block = this.blocks.get(container) ?? new Block(container, this.context);
    this.blocks.set(container, block);
    if (prose.text === block.text && !this.queue.pending.has(block)) {
      // A page may render the same text again in new nodes.
      if (block.flagged.length) block.mask(block.flagged);
      return;
    }
    const isTooLong = prose.text.length > MAX_TEXT_LENGTH;
    this.forget(block);
    block.text = prose.text;
    block.readings = isTooLong ? [] : readingsOf(prose, container);
    if (isTooLong) this.tooLong.add(block);
    if (!block.readings.length) {
      block.mask([]);
      return;
    }
    if (block.isMasked) block.refresh(); // in case the style has changed
    this.blur?.add(block, prose.segments);
    this.queue.add(block);
  }

  private forget(block: Block): void {
    block.flagged = [];
    this.flagged.delete(block);
    this.tooLong.delete(block);
    this.queue.drop(block);
    this.blur?.remove(block);
  }

  private observeShadowRoot(root: ShadowRoot): void {
    this.shadowRoots.add(root);
    this.observer.observe(root, OBSERVED);
  }

  /**
   * No event reports a shadow root that is attached late, a block whose ancestor is removed, a page
   * that enters design mode, or a passage that a style displays or takes away.
   */
  private *sweep(): Generator<void> {
    for (const block of [...this.masked, ...this.flagged, ...this.tooLong, ...this.queue.pending]) {
      if (!block.container.isConnected) {
        block.mask([]);
        this.forget(block);
        this.blocks.delete(block.container);
      } else if (isEditable(block.element)) block.mask([]);
      yield;
    }
    for (const node of walk(document)) {
      if (node instanceof ShadowRoot && !this.shadowRoots.has(node)) this.onAdded(node);
      yield;
    }
    if (this.added.size) this.job.start();
    this.client.changed();
  }
}
