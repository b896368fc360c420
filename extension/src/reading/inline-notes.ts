/**
 * Puts notes in line with a paragraph, through a shadow root. The page's nodes are drawn in a slot
 * and stay as they are, and the notes are in no HTML or text that the page reads from them.
 */

import { ancestors } from "@/page/ancestors";
import { attachRoot } from "@/page/injected";
import type { TextRange } from "@/page/prose";
import { element } from "@/ui/dom";
import { type NoteHolder, setChildren } from "./note-holder";
import { canCopy, isLeaf, ReadableCopy } from "./readable-copy";

// The built-in elements that may have a shadow root, apart from those that hold a whole page.
const HOSTS = "p, div, span, blockquote, h1, h2, h3, h4, h5, h6, article, section, header, footer";
const CLIPPING_DEPTH = 5; // how far above its text a preview's box may be

const roots = new WeakMap<Element, ShadowRoot>();
const inUse = new WeakSet<Element>();

export class InlineNotes implements NoteHolder {
  private readonly box = element("span");
  private readonly copy = new ReadableCopy();
  private readonly controller = new AbortController();

  /** Null if the element cannot take a shadow root safely. */
  static on(host: Element): InlineNotes | null {
    if (!InlineNotes.fits(host) || inUse.has(host)) return null;
    try {
      return new InlineNotes(host, roots.get(host) ?? attachSlots(host));
    } catch {
      return null; // it has a closed root, which cannot be seen beforehand
    }
  }

  static fits(host: Element): boolean {
    const mayHost = host instanceof HTMLElement && host.matches(HOSTS);
    return mayHost && !host.querySelector(":scope > [slot]") && canCopy(host);
  }

  private constructor(
    readonly element: Element,
    private readonly root: ShadowRoot,
    private slot = defaultSlot(root),
  ) {
    inUse.add(element);
    // A preview shows only the start of its text, so there the notes come first.
    const isClipped = ancestors(element)
      .filter((at) => !(at instanceof HTMLSlotElement))
      .take(CLIPPING_DEPTH)
      .some((at) => at !== document.body && /hidden|clip/.test(getComputedStyle(at).overflow));
    this.box.classList.toggle("leading", isClipped);
    if (isClipped) root.prepend(this.box);
    else root.append(this.box);
    // Chrome stops obeying aria-hidden on an element once the focus has been inside it.
    const { signal } = this.controller;
    root.addEventListener("focusout", (event) => this.onFocusOut(event as FocusEvent), { signal });
  }

  update(notes: Element[], hidden: TextRange[], collapses: boolean): void {
    const folds = collapses && hidden.length > 0 && isLeaf(this.element);
    this.slot.ariaHidden = hidden.length ? "true" : null;
    this.slot.classList.toggle("folded", folds);
    this.copy.update(hidden.length ? this.element : null, folds);
    const isLeading = this.box.classList.contains("leading");
    setChildren(this.box, notes.toSpliced(isLeading ? notes.length : 0, 0, this.copy.element));
  }

  remove(): void {
    this.update([], [], false);
    this.box.remove();
    this.controller.abort();
    inUse.delete(this.element);
  }

  private onFocusOut({ target }: FocusEvent): void {
    if (!this.slot.ariaHidden || this.box.contains(target as Node)) return;
    setTimeout(() => {
      if (this.controller.signal.aborted || this.slot.matches(":focus-within")) return;
      this.slot.replaceWith(this.slot.cloneNode());
      this.slot = defaultSlot(this.root);
    });
  }
}

function defaultSlot(root: ShadowRoot): Element {
  return root.querySelector("slot:not([name])") ?? root.appendChild(element("slot"));
}

/** A root cannot be taken off again, so it must draw whatever the page puts in its host later. */
function attachSlots(host: Element): ShadowRoot {
  const root = attachRoot(host);
  roots.set(host, root);
  new MutationObserver(() => {
    for (const { slot: name, assignedSlot } of Array.from(host.children)) {
      if (name && !assignedSlot) root.append(element("slot", { name }));
    }
  }).observe(host, { childList: true });
  return root;
}
