/** Sends blocks to the engine in batches. Those on screen have a separate lane, and go first. */

import type { FlaggedPassage } from "@/engine/passages";
import type { Client } from "@/page/client";
import type { Block } from "./block";
import { joinReadings } from "./bylines";

const BATCH = { texts: 12, characters: 1_500 };

export class Queue {
  readonly pending = new Set<Block>(); // waiting, or sent and not yet answered
  readonly sent = new Map<Block, Block[]>(); // each with its batch
  private readonly waiting = new Set<Block>();
  private readonly onScreen = new Set<Block>();
  private readonly blocksByElement = new Map<Element, Block[]>();
  private readonly running = new Set<Set<Block>>();
  private readonly observer = new IntersectionObserver((entries) => this.onIntersection(entries));

  constructor(
    private readonly client: Client,
    private readonly onResult: (block: Block, passages: FlaggedPassage[]) => void,
  ) {
    client.signal.addEventListener("abort", () => this.observer.disconnect());
  }

  add(block: Block): void {
    this.drop(block);
    this.waiting.add(block);
    this.pending.add(block);
    this.blocksByElement.set(block.element, [
      ...(this.blocksByElement.get(block.element) ?? []),
      block,
    ]);
    this.observer.unobserve(block.element); // observing anew reports where it is now
    this.observer.observe(block.element);
    // What is on screen is known only after the next frame, so the engine starts in page order.
    if (!this.running.size) queueMicrotask(() => void this.run(this.waiting));
  }

  drop(block: Block): void {
    this.pending.delete(block);
    this.sent.delete(block);
    this.dequeue(block);
  }

  private dequeue(block: Block): void {
    this.waiting.delete(block);
    this.onScreen.delete(block);
    const others = this.blocksByElement.get(block.element)?.filter((other) => other !== block);
    if (others?.length) this.blocksByElement.set(block.element, others);
    else if (this.blocksByElement.delete(block.element)) this.observer.unobserve(block.element);
  }

  private onIntersection(entries: IntersectionObserverEntry[]): void {
    for (const { target, isIntersecting } of entries) {
      for (const block of this.blocksByElement.get(target) ?? []) {
        if (isIntersecting) this.onScreen.add(block);
        else this.onScreen.delete(block);
      }
    }
    void this.run(this.onScreen);
    void this.run(this.waiting);
  }

  private async run(lane: Set<Block>): Promise<void> {
    if (this.running.has(lane)) return;
    this.running.add(lane);
    const urgent = lane === this.onScreen;
    while (lane.size && (urgent || !this.running.has(this.onScreen))) {
      const blocks = this.nextBatch(lane);
      const readings = blocks.map((block) => block.readings);
      const texts = readings.flat().map(({ text }) => text);
      const passages = await this.client.check(texts, urgent);
      if (!passages) return;
      blocks.forEach((block, index) => {
        const found = passages.splice(0, readings[index]?.length);
        if (this.sent.get(block) !== blocks) return;
        this.drop(block);
        this.onResult(block, joinReadings(block.text, block.readings, found));
      });
    }
    this.running.delete(lane);
    if (urgent) void this.run(this.waiting);
  }

  private nextBatch(lane: Set<Block>): Block[] {
    const blocks: Block[] = [];
    let characters = 0;
    for (const block of lane) {
      characters += block.text.length;
      if (blocks.length === BATCH.texts || (blocks.length && characters > BATCH.characters)) break;
      blocks.push(block);
      this.dequeue(block);
      this.sent.set(block, blocks);
    }
    return blocks;
  }
}
