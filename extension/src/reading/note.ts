/** The note on one flagged passage: its reason, and the buttons to show or correct it. */

import type { FlaggedPassage } from "@/engine/passages";
import { control, shielded } from "@/page/controls";
import type { Settings } from "@/settings";
import { element } from "@/ui/dom";
import { adjectives, describeSeverity, quotedWords, reasons } from "@/ui/strings";

export interface NoteContext {
  style: Settings["style"];
  revealed: Set<string>; // by text, so that passages stay revealed when a page re-renders
  correct(passage: FlaggedPassage, answer: string): Promise<void>;
}

export class Note {
  readonly element = shielded(element("span", { className: "note", lang: "en", dir: "ltr" }));
  /** Once the user has answered here, the note stays to say so, whatever the answer. */
  isAnswered = false;
  private isRevealed: boolean;
  private drawn = "";

  constructor(
    public passage: FlaggedPassage,
    private readonly context: NoteContext,
    private readonly onToggle: () => void,
  ) {
    this.isRevealed = context.revealed.has(passage.text);
  }

  get state(): "hidden" | "revealed" | "highlighted" {
    if (this.passage.dismissed) return "revealed";
    if (this.context.style === "highlight") return "highlighted";
    return this.isRevealed ? "revealed" : "hidden";
  }

  setRevealed(isRevealed: boolean): void {
    this.isRevealed = isRevealed;
    this.context.revealed[isRevealed ? "add" : "delete"](this.passage.text);
  }

  render(): void {
    const { state, passage } = this;
    const isHidden = state === "hidden";
    const summary = `${state} ${this.isAnswered ? "" : passage.labels.join()}`;
    if (summary === this.drawn) return;
    this.drawn = summary;
    this.element.dataset.biasly = state;
    if (this.isAnswered && !isHidden) {
      this.show(element("span", { role: "status", tabIndex: -1 }, "Noted, on this device."));
      return;
    }
    const words = isHidden ? "" : quotedWords(passage);
    const details = [
      reasons(passage),
      words && `Chiefly: ${words}.`,
      describeSeverity(passage.severity),
    ];
    const reason = `${isHidden ? "Hidden: may" : "May"} be ${adjectives(passage.labels)}`;
    const toggle = control(isHidden ? "Show" : "Hide", () => {
      this.setRevealed(isHidden);
      this.onToggle();
    });
    this.show(
      element("strong", { title: details.filter(Boolean).join(" ") }, reason),
      ...(state === "highlighted" ? [] : [toggle]),
      ...(isHidden ? [] : [control("This was wrong", () => this.askForCorrection())]),
    );
  }

  private askForCorrection(): void {
    const { labels, labelTable } = this.passage;
    const others = Object.keys(labelTable).filter((label) => label !== labels.join());
    const cancel = control("Cancel", () => this.redraw());
    const answers = ["harmless", ...others].map((answer) =>
      control(adjectives([answer]), () => {
        this.isAnswered = true;
        this.context.correct(this.passage, answer).then(
          () => this.redraw(),
          () => {
            this.isAnswered = false;
            this.show("Not saved. Reload the page.", cancel);
          },
        );
      }),
    );
    this.show("It is:", ...answers, cancel);
  }

  private redraw(): void {
    this.drawn = "";
    this.render();
  }

  private show(...contents: (Node | string)[]): void {
    const hadFocus = this.element.matches(":focus-within");
    this.element.replaceChildren(...contents);
    if (hadFocus) this.element.querySelector<HTMLElement>("button, [tabindex]")?.focus();
  }
}
