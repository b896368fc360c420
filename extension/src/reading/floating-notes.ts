/** Floats notes above the page, for a list item, a table cell or a drawing, which take no root. */

import { ancestors, boxOf, holdsPoint, isDisplayed } from "@/page/ancestors";
import { shielded } from "@/page/controls";
import { setPopover } from "@/page/popover";
import { spanning, type TextRange } from "@/page/prose";
import { element } from "@/ui/dom";
import { type NoteHolder, setChildren } from "./note-holder";
import { canCopy, isLeaf, ReadableCopy } from "./readable-copy";

const FOLLOW_MS = 250; // no event says that the page's layout has shifted

export class FloatingNotes implements NoteHolder {
  private readonly box = element("div", { className: "floating away" });
  private readonly copy = new ReadableCopy();
  private readonly observer = new IntersectionObserver((entries) =>
    this.follow(entries.at(-1)?.isIntersecting ?? false),
  );
  private following: AbortController | undefined;
  private hidden: TextRange[] = [];
  private conceals = false;
  private isPointedAt = false;
  private effect: Animation | undefined;

  constructor(readonly element: Element) {
    this.observer.observe(boxOf(element));
    shielded(this.box, { onFocus: () => element.scrollIntoView({ block: "nearest" }) });
  }

  update(notes: Element[], hidden: TextRange[]): void {
    this.hidden = hidden;
    this.conceals = hidden.length > 0 && canCopy(this.element) && isLeaf(this.element);
    const isSkipped = this.conceals && CSS.supports("interactivity", "inert"); // Firefox lacks it
    this.copy.update(isSkipped ? this.element : null, false);
    setChildren(this.box, [this.copy.element, ...notes]);
    this.applyEffect();
    this.reposition();
  }

  remove(): void {
    this.observer.disconnect();
    this.following?.abort();
    this.effect?.cancel();
    setPopover(this.box, this.element, false);
  }

  /** An animation styles an element without an attribute. Screen readers skip an inert one. */
  private applyEffect(): void {
    this.effect?.cancel();
    if (!this.conceals) return;
    const ignoresHighlights =
      this.element instanceof SVGElement || matchMedia("(forced-colors: active)").matches;
    const style = {
      ...(!this.isPointedAt && { interactivity: "inert" }),
      ...(ignoresHighlights && { filter: "blur(0.4em)" }),
    };
    this.effect = this.element.animate([style, style], { fill: "forwards" });
    this.effect.persist();
  }

  private follow(isOnScreen: boolean): void {
    this.following?.abort();
    this.following = isOnScreen ? new AbortController() : undefined;
    this.reposition();
    if (!this.following) return;
    const options = { capture: true, passive: true, signal: this.following.signal };
    const timer = setInterval(() => document.hidden || this.reposition(), FOLLOW_MS);
    options.signal.addEventListener("abort", () => clearInterval(timer));
    window.addEventListener("scroll", () => this.reposition(), options);
    for (const type of ["pointermove", "pointerdown"] as const) {
      window.addEventListener(type, (event) => this.onPointer(event), options);
    }
  }

  /** Under the pointer it is not inert, so that its links work and its text can be selected. */
  private onPointer(event: PointerEvent): void {
    const isPointedAt = holdsPoint(this.element.getBoundingClientRect(), event);
    if (isPointedAt === this.isPointedAt) return;
    this.isPointedAt = isPointedAt;
    this.applyEffect();
  }

  private reposition(): void {
    setPopover(this.box, this.element, isDisplayed(this.element));
    const place = this.following && this.place();
    this.box.classList.toggle("away", !place);
    this.box.style.left = place ? `${place.x + scrollX}px` : "";
    this.box.style.top = place ? `${place.y + scrollY}px` : "";
  }

  /** After the text if there is room, or else over a hidden passage, or else below the text. */
  private place(): { x: number; y: number } | undefined {
    const area = visibleArea(this.element);
    const isSeen = ({ left, right, top, bottom }: DOMRect) =>
      right > area.left && left < area.right && (top + bottom) / 2 > area.top && top < area.bottom;
    const contents = new Range();
    contents.selectNodeContents(this.element);
    const passage = Array.from(spanning(this.hidden).getClientRects()).find(isSeen);
    const last = Array.from(contents.getClientRects()).findLast(isSeen);
    const { width, height } = this.box.getBoundingClientRect();
    const edge = Math.min(area.right, this.element.getBoundingClientRect().right);
    const fitsAfter = last && last.right + width <= edge && (!passage || isLeaf(this.element));
    const line = fitsAfter ? last : (passage ?? last);
    if (!line || isCovered(this.element, Math.max(line.left, area.left) + 1, line)) return;
    const x = fitsAfter ? line.right : Math.min(line.left, area.right - width);
    const y = fitsAfter || passage ? line.top + (line.height - height) / 2 : line.bottom;
    return { x: Math.max(x, 0), y };
  }
}

/** The part of the window that the boxes around an element leave it. */
function visibleArea(inner: Element) {
  const { documentElement, body } = document;
  const boxes = ancestors(inner)
    .filter((at) => at !== documentElement && at !== body && !(at instanceof HTMLSlotElement))
    .filter((at) => getComputedStyle(at).overflow !== "visible")
    .map((at) => at.getBoundingClientRect())
    .toArray();
  return {
    left: Math.max(0, ...boxes.map(({ left }) => left)),
    top: Math.max(0, ...boxes.map(({ top }) => top)),
    right: Math.min(documentElement.clientWidth, ...boxes.map(({ right }) => right)),
    bottom: Math.min(innerHeight, ...boxes.map(({ bottom }) => bottom)),
  };
}

/** Whether a sticky header or a dialog lies over the start of this line. */
function isCovered(inner: Element, x: number, line: DOMRect): boolean {
  const front = document.elementFromPoint(x, line.top + line.height / 2);
  const around = new Set(ancestors(inner));
  return (front ? ancestors(front).toArray() : []).some(
    (at) => !around.has(at) && /fixed|sticky/.test(getComputedStyle(at).position),
  );
}
