/** Masks one flagged passage by wrapping its text, and shows a note with buttons beside it. */

import type { FlaggedPassage } from "@/engine/passages";
import { createInjected, createWidget, PASSAGE } from "@/page/injected";
import type { Settings } from "@/settings";
import { button, element } from "@/ui/dom";
import { adjectives, describeSeverity, quotedWords, reasons } from "@/ui/strings";

const STYLES = {
  blur: "filter: blur(0.35em) !important; user-select: none !important; cursor: pointer",
  collapse: "display: none !important",
  highlight: "background: #e5484d33 !important; text-decoration: underline #e5484d 2px",
  revealed: "text-decoration: underline dotted #e5484d 2px",
};

export interface MaskContext {
  style: Settings["style"];
  revealed: Set<string>; // by text, so that passages stay revealed when a page re-renders
  correct(passage: FlaggedPassage, answer: string): Promise<void>;
}

export class InlineMask {
  private readonly wrappers: HTMLElement[] = [];
  private readonly line = element("span", { className: "note", lang: "en", dir: "ltr" });
  private readonly widget = createWidget(this.line);
  readonly note = this.widget.host;

  constructor(
    readonly passage: FlaggedPassage,
    private readonly context: MaskContext,
  ) {}

  /** A passage needs one wrapper for each text node that it runs through. */
  newWrapper(): Element {
    const wrapper = createInjected(PASSAGE);
    wrapper.addEventListener("click", (event) => {
      if (wrapper.dataset.biasly !== "hidden") return;
      event.preventDefault(); // or a hidden link would be followed unseen
      event.stopPropagation();
      this.toggle();
    });
    this.wrappers.push(wrapper);
    return wrapper;
  }

  render(): void {
    const { style, revealed } = this.context;
    const { text, labels, severity } = this.passage;
    const hides = style !== "highlight";
    const state = hides ? (revealed.has(text) ? "revealed" : "hidden") : "highlighted";
    const reason = `${state === "hidden" ? "Hidden: may" : "May"} be ${adjectives(labels)}`;
    for (const wrapper of this.wrappers) {
      // The page may clip the note, so the tooltip repeats it.
      wrapper.title = state === "hidden" ? `${reason}. Click to show it.` : "";
      wrapper.dataset.biasly = state;
      wrapper.ariaHidden = state === "hidden" ? "true" : null;
      wrapper.style.cssText = STYLES[state === "revealed" ? state : style];
    }
    const words = state === "hidden" ? "" : quotedWords(this.passage);
    const details = [
      reasons(this.passage),
      words && `Chiefly: ${words}.`,
      describeSeverity(severity),
    ];
    this.show(
      element("strong", { title: details.filter(Boolean).join(" ") }, reason),
      ...(hides ? [button(state === "hidden" ? "Show" : "Hide", () => this.toggle())] : []),
      ...(state === "hidden" ? [] : [button("This was wrong", () => this.askForCorrection())]),
    );
  }

  private toggle(): void {
    // Go by this copy's own state, since another copy of the text may be revealed already.
    const hidden = this.wrappers[0]?.dataset.biasly === "hidden";
    this.context.revealed[hidden ? "add" : "delete"](this.passage.text);
    this.render();
  }

  private askForCorrection(): void {
    const { labels, labelTable } = this.passage;
    const others = Object.keys(labelTable).filter((label) => label !== labels.join());
    this.show(
      "It is:",
      ...["harmless", ...others].map((label) =>
        button(adjectives([label]), () => this.correct(label)),
      ),
      button("Cancel", () => this.render()),
    );
  }

  private correct(answer: string): void {
    const cancel = button("Cancel", () => this.render());
    this.context.correct(this.passage, answer).then(
      () => this.show(element("span", { role: "status", tabIndex: -1 }, "Noted, on this device.")),
      () => this.show("Not saved. Reload the page.", cancel),
    );
  }

  private show(...contents: (Node | string)[]): void {
    const focused = this.widget.activeElement;
    this.line.replaceChildren(...contents);
    if (focused) this.line.querySelector<HTMLElement>("button, [tabindex]")?.focus();
  }
}
