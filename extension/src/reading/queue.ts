/** Blocks that wait for a verdict. Those on screen go first, in a lane of their own. */

import type { Finding } from "@/engine/findings";
import type { Client } from "@/page/client";
import type { Block } from "./block";

const BATCH = { texts: 12, characters: 1_500 };

export class Queue {
  private readonly waiting = new Set<Block>();
  private readonly onScreen = new Set<Block>();
  private readonly unanswered = new Set<Block>();
  private readonly watched = new Map<Element, Block[]>();
  private readonly running = new Set<Set<Block>>();
  private readonly screen = new IntersectionObserver((entries) => this.seen(entries), {
    rootMargin: "0px 0px 15% 0px",
  });
  private unplaced = 0;

  constructor(
    private readonly client: Client,
    private readonly answered: (block: Block, findings: Finding[]) => void,
  ) {
    client.signal.addEventListener("abort", () => this.screen.disconnect());
  }

  get blocks(): ReadonlySet<Block> {
    return this.unanswered;
  }

  add(block: Block): void {
    this.drop(block);
    this.waiting.add(block);
    this.unanswered.add(block);
    this.watched.set(block.element, [...(this.watched.get(block.element) ?? []), block]);
    this.screen.unobserve(block.element); // observing anew reports where it is now
    this.screen.observe(block.element);
    // A tab in the background is never told what is on screen.
    this.unplaced ||= window.setTimeout(() => this.seen([]), 200);
  }

  drop(block: Block): void {
    this.unanswered.delete(block);
    this.take(block);
  }

  private take(block: Block): void {
    this.waiting.delete(block);
    this.onScreen.delete(block);
    const others = this.watched.get(block.element)?.filter((other) => other !== block);
    if (others?.length) this.watched.set(block.element, others);
    else if (this.watched.delete(block.element)) this.screen.unobserve(block.element);
  }

  private seen(entries: IntersectionObserverEntry[]): void {
    clearTimeout(this.unplaced);
    this.unplaced = 0;
    for (const { target, isIntersecting } of entries) {
      for (const block of this.watched.get(target) ?? []) {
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
      const texts = blocks.map((block) => block.text);
      const findings = await this.client.check(texts, urgent);
      if (!findings) return;
      blocks.forEach((block, index) => {
        if (block.text !== texts[index] || !this.unanswered.has(block)) return;
        this.drop(block);
        this.answered(block, findings[index] ?? []);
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
      this.take(block);
    }
    return blocks;
  }
}
