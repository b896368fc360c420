/** Hides a passage through attributes on the element around it, where no node may be added. */

import type { Finding } from "@/engine/findings";
import { styleAround } from "@/page/own";
import { adjectives } from "@/ui/words";
import type { CoverContext } from "./cover";

const ATTRIBUTES = ["data-biasly", "role", "aria-label", "tabindex", "title"];

export class MarkedElement {
  private readonly before: (string | null)[];
  private readonly listening = new AbortController();

  constructor(
    private readonly element: Element,
    private readonly findings: Finding[],
    private readonly context: CoverContext,
  ) {
    this.before = ATTRIBUTES.map((name) => element.getAttribute(name));
    styleAround(element);
    const reveal = (event: Event) => {
      if (element.getAttribute("data-biasly") !== "hidden") return;
      if (event instanceof KeyboardEvent && event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      event.stopPropagation();
      for (const { text } of findings) context.revealed.add(text);
      this.draw();
    };
    for (const type of ["click", "keydown"]) {
      element.addEventListener(type, reveal, { capture: true, signal: this.listening.signal });
    }
  }

  draw(): void {
    const { style, revealed } = this.context;
    const reason = adjectives([...new Set(this.findings.flatMap(({ labels }) => labels))]);
    if (style === "highlight" || this.findings.every(({ text }) => revealed.has(text))) {
      const state = style === "highlight" ? "highlighted" : "revealed";
      this.set([state, ...this.before.slice(1, -1), `May be ${reason}`]);
    } else {
      // As an image it gives a screen reader its label, and none of its text.
      const label = `Hidden: may be ${reason}. Click or press Enter to show it.`;
      this.set(["hidden", "img", label, "0", label]);
    }
  }

  undo(): void {
    this.listening.abort();
    this.set(this.before);
  }

  private set(values: (string | null)[]): void {
    ATTRIBUTES.forEach((name, index) => {
      const value = values[index] ?? null;
      if (value === null) this.element.removeAttribute(name);
      else this.element.setAttribute(name, value);
    });
  }
}
