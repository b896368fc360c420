/** Masks passages with attributes on the element around them, where no node may be added. */

import type { FlaggedPassage } from "@/engine/passages";
import { adoptPageStyles } from "@/page/injected";
import { adjectives } from "@/ui/strings";
import type { MaskContext } from "./inline-mask";

const ATTRIBUTES = ["data-biasly", "role", "aria-label", "tabindex", "title"];

export class ElementMask {
  private readonly original: (string | null)[];
  private readonly controller = new AbortController();

  constructor(
    private readonly element: Element,
    private readonly passages: FlaggedPassage[],
    private readonly context: MaskContext,
  ) {
    this.original = ATTRIBUTES.map((name) => element.getAttribute(name));
    adoptPageStyles(element);
    const reveal = (event: Event) => {
      if (element.getAttribute("data-biasly") !== "hidden") return;
      if (event instanceof KeyboardEvent && event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      event.stopPropagation();
      for (const { text } of passages) context.revealed.add(text);
      this.render();
    };
    for (const type of ["click", "keydown"]) {
      element.addEventListener(type, reveal, { capture: true, signal: this.controller.signal });
    }
  }

  render(): void {
    const { style, revealed } = this.context;
    const reason = adjectives([...new Set(this.passages.flatMap(({ labels }) => labels))]);
    if (style === "highlight" || this.passages.every(({ text }) => revealed.has(text))) {
      const state = style === "highlight" ? "highlighted" : "revealed";
      this.set([state, ...this.original.slice(1, -1), `May be ${reason}`]);
    } else {
      // As an image it gives a screen reader its label, and none of its text.
      const label = `Hidden: may be ${reason}. Click or press Enter to show it.`;
      this.set(["hidden", "img", label, "0", label]);
    }
  }

  undo(): void {
    this.controller.abort();
    this.set(this.original);
  }

  private set(values: (string | null)[]): void {
    ATTRIBUTES.forEach((name, index) => {
      const value = values[index] ?? null;
      if (value === null) this.element.removeAttribute(name);
      else this.element.setAttribute(name, value);
    });
  }
}
