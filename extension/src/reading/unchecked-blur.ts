/** Blurs text that is not yet checked. */

import { erase, paint } from "@/page/highlights";
import { boundsOf, type TextRange } from "@/page/prose";
import type { Block } from "./block";

const NEAR = { rootMargin: "100%", scrollMargin: "100%" }; // around the window, and any scroller

/**
 * The browser goes over every highlighted text whenever one is cleared, so a waiting block is
 * painted only while it is near the screen.
 */
export class UncheckedBlur {
  private readonly unread = new Set<Node>();
  private readonly waiting = new Map<Element, Map<Block, TextRange[]>>();
  private readonly scrolled = new WeakMap<EventTarget, number>();
  private readonly observer = new IntersectionObserver((all) => this.onIntersection(all), NEAR);

  constructor(signal: AbortSignal) {
    const options = { capture: true, passive: true, signal };
    window.addEventListener("scroll", ({ target }) => this.onScroll(target), options);
    signal.addEventListener("abort", () => {
      this.observer.disconnect();
      for (const node of this.unread) this.markRead(node);
      for (const blocks of this.waiting.values()) for (const block of blocks.keys()) erase(block);
    });
  }

  /** Blurs all that is in a node, or what is left of it from the text that is being read. */
  markUnread(root: Node, from: Node = root): void {
    const endOffset = root instanceof Text ? root.length : root.childNodes.length;
    const startContainer = from.getRootNode() === root.getRootNode() ? from : root;
    paint(root, "unchecked", [{ startContainer, startOffset: 0, endContainer: root, endOffset }]);
    this.unread.add(root);
  }

  markRead(root: Node): void {
    if (this.unread.delete(root)) erase(root);
  }

  add(block: Block, ranges: TextRange[]): void {
    const blocks = this.waiting.get(block.element) ?? new Map<Block, TextRange[]>();
    this.waiting.set(block.element, blocks.set(block, ranges));
    this.blurUntilPlaced(block.element);
  }

  remove(block: Block): void {
    erase(block);
    const blocks = this.waiting.get(block.element);
    if (!blocks?.delete(block) || blocks.size) return;
    this.waiting.delete(block.element);
    this.observer.unobserve(block.element);
  }

  private blurUntilPlaced(element: Element): void {
    this.setBlurred(element, true);
    this.observer.unobserve(element); // observing anew reports where it is now
    this.observer.observe(element);
  }

  private setBlurred(element: Element, isBlurred: boolean): void {
    for (const [block, ranges] of this.waiting.get(element) ?? []) {
      paint(block, "unchecked", isBlurred ? boundsOf(ranges) : []);
    }
  }

  private onIntersection(entries: IntersectionObserverEntry[]): void {
    for (const { target, isIntersecting, boundingClientRect: box } of entries) {
      // What has no box yet may be displayed at any moment. A frame's margin is not granted.
      this.setBlurred(target, isIntersecting || !box.height || window !== window.top);
    }
  }

  /** The observer reports only after a frame is painted, which is too late for a jump. */
  private onScroll(target: EventTarget | null): void {
    if (!target) return;
    const [position, height] =
      target instanceof Element ? [target.scrollTop, target.clientHeight] : [scrollY, innerHeight];
    const distance = Math.abs(position - (this.scrolled.get(target) ?? 0));
    this.scrolled.set(target, position);
    if (distance > height) for (const element of this.waiting.keys()) this.blurUntilPlaced(element);
  }
}
