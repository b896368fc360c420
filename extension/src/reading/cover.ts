/** One flagged passage on the page: how it looks, and the note beside it. */

import type { Answer } from "@/corrections";
import type { Finding } from "@/engine/findings";
import { ownElement, PASSAGE, widget } from "@/page/own";
import type { Settings } from "@/settings";
import { button, element } from "@/ui/dom";
import { adjectives, quotedWords, severityWords, why } from "@/ui/words";

const LOOKS = {
  blur: "filter: blur(0.35em) !important; user-select: none !important; cursor: pointer",
  collapse: "display: none !important",
  highlight: "background: #e5484d33 !important; text-decoration: underline #e5484d 2px",
  revealed: "text-decoration: underline dotted #e5484d 2px",
};

export interface CoverContext {
  style: Settings["style"];
  revealed: Set<string>; // by their words, so that a page's redrawing does not hide them again
  correct(finding: Finding, answer: Answer): Promise<void>;
}

export class Cover {
  private readonly wrappers: HTMLElement[] = [];
  private readonly widget = widget();
  private readonly line = element("span", { className: "note" });

  constructor(
    readonly finding: Finding,
    private readonly context: CoverContext,
  ) {
    this.widget.root.append(this.line);
  }

  get note(): Element {
    return this.widget.host;
  }

  /** A passage needs one for each text node that it runs through. */
  newWrapper(): Element {
    const wrapper = ownElement(PASSAGE);
    wrapper.addEventListener("click", (event) => {
      if (wrapper.dataset.biasly !== "hidden") return;
      event.preventDefault(); // or a hidden link would be followed unseen
      event.stopPropagation();
      this.toggle();
    });
    this.wrappers.push(wrapper);
    return wrapper;
  }

  draw(): void {
    const { style, revealed } = this.context;
    const { text, labels, severity } = this.finding;
    const hides = style !== "highlight";
    const state = hides ? (revealed.has(text) ? "revealed" : "hidden") : "highlighted";
    const reason = `${state === "hidden" ? "Hidden: may" : "May"} be ${adjectives(labels)}`;
    for (const wrapper of this.wrappers) {
      wrapper.title = state === "hidden" ? `${reason}. Click to show it.` : ""; // a note can be clipped
      wrapper.dataset.biasly = state;
      wrapper.ariaHidden = state === "hidden" ? "true" : null;
      wrapper.style.cssText = LOOKS[state === "revealed" ? state : style];
    }
    const words = state === "hidden" ? "" : quotedWords(this.finding);
    const title = [
      why(this.finding),
      ...(words ? [`Chiefly: ${words}.`] : []),
      ...(severity === null ? [] : [`${severityWords(severity)}.`]),
    ].join(" ");
    this.show(
      element("strong", { title }, reason),
      ...(hides ? [button(state === "hidden" ? "Show" : "Hide", () => this.toggle())] : []),
      ...(state === "hidden" ? [] : [button("This was wrong", () => this.ask())]),
    );
  }

  private toggle(): void {
    // By what this copy shows: another copy of the same words may be revealed already.
    const hidden = this.wrappers[0]?.dataset.biasly === "hidden";
    this.context.revealed[hidden ? "add" : "delete"](this.finding.text);
    this.draw();
  }

  private ask(): void {
    const others = (["racism", "sexism", "hate", "toxicity"] as const).filter(
      (label) => this.finding.labels.join() !== label,
    );
    this.show(
      "It is:",
      button("harmless", () => this.answer("harmless")),
      ...others.map((label) => button(adjectives([label]), () => this.answer(label))),
      button("Cancel", () => this.draw()),
    );
  }

  private answer(answer: Answer): void {
    this.context.correct(this.finding, answer).then(
      () => this.show(element("span", { role: "status", tabIndex: -1 }, "Noted, on this device.")),
      () =>
        this.show(
          "Not saved. Reload the page.",
          button("Cancel", () => this.draw()),
        ),
    );
  }

  private show(...contents: (Node | string)[]): void {
    const focused = this.widget.root.activeElement;
    this.line.replaceChildren(...contents);
    if (focused) this.line.querySelector<HTMLElement>("button, [tabindex]")?.focus();
  }
}
