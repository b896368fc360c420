/** Says what is wrong with a draft, beside its field and clear of the buttons that post it. */

import type { Finding } from "@/engine/findings";
import { button, element } from "@/ui/dom";
import { adjectives, severityWords, why } from "@/ui/words";
import { float } from "./layer";

const GAP = 6;
const BUTTONS = "button, input[type=submit], input[type=button], [role=button]";
const MOST_BUTTONS = 30;
const KEPT_WORDS = 4; // at each end of a long unmarked stretch

type Action = (finding: Finding) => void;

export class Panel {
  private readonly box = element("div", {
    className: "panel",
    role: "status",
    ariaLabel: "Biasly. Press Alt+Shift+B to reach its buttons.",
  });
  private host: HTMLElement | undefined;
  private shown = "";

  constructor(
    private readonly field: HTMLElement,
    private readonly actions: { remove: Action; keep: Action; wrong: Action },
  ) {
    this.box.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the caret
    this.box.addEventListener("keydown", ({ key }) => key === "Escape" && field.focus());
  }

  get focused(): boolean {
    return this.box.matches(":focus-within");
  }

  focus(): void {
    this.box.querySelector("button")?.focus();
  }

  show(findings: Finding[]): void {
    // Redrawing at each keystroke would make a screen reader say it all again.
    const summary = JSON.stringify(findings.map(({ text, labels }) => [text, labels]));
    if (summary === this.shown) return;
    this.shown = summary;
    if (this.focused) this.field.focus();
    this.box.replaceChildren(...findings.map((finding) => this.section(finding)));
    if (findings.length) this.host ??= float(this.box, this.field);
    else {
      this.host?.remove();
      this.host = undefined;
    }
    this.follow();
  }

  follow(): void {
    if (!this.host) return;
    const field = this.field.getBoundingClientRect();
    const { width, height } = this.box.getBoundingClientRect();
    const avoided = [field, ...this.buttonsNearby().map((near) => near.getBoundingClientRect())];
    const places = [
      [field.left, field.bottom + GAP],
      [field.right - width, field.bottom + GAP],
      [field.left, field.top - height - GAP],
      [field.right + GAP, field.top],
      [field.right - width - GAP, field.bottom - height - GAP],
    ].map(([left = 0, top = 0]) => {
      const within = (wanted: number, room: number) => Math.max(0, Math.min(wanted, room));
      return new DOMRect(
        within(left, innerWidth - width),
        within(top, innerHeight - height),
        width,
        height,
      );
    });
    const cost = (place: DOMRect) =>
      avoided.reduce((sum, other) => sum + shareCovered(other, place), 0);
    const best = places.reduce((least, place) => (cost(place) < cost(least) ? place : least));
    const visibility = field.bottom > 0 && field.top < innerHeight && field.width ? "" : "hidden";
    Object.assign(this.box.style, { left: `${best.left}px`, top: `${best.top}px`, visibility });
  }

  private buttonsNearby(): Element[] {
    let around = this.field.closest("form") ?? this.field.parentElement;
    while (around && !around.querySelector(BUTTONS)) around = around.parentElement;
    return [...(around?.querySelectorAll(BUTTONS) ?? [])].slice(0, MOST_BUTTONS);
  }

  private section(finding: Finding): HTMLElement {
    const { labels, severity } = finding;
    const heading = element("strong", {}, `This may read as ${adjectives(labels)}.`);
    return element(
      "section",
      {},
      element("p", {}, heading, severity === null ? "" : ` ${severityWords(severity)}.`),
      element("p", {}, why(finding)),
      element("q", {}, ...marked(finding)),
      button("Remove it", () => this.actions.remove(finding)),
      button("Keep it", () => this.actions.keep(finding)),
      button("This was wrong", () => this.actions.wrong(finding)),
    );
  }
}

function marked({ text, words }: Finding): (Node | string)[] {
  return [
    shortened(text.slice(0, words[0]?.start)),
    ...words.flatMap(({ start, end }, index) => [
      element("b", {}, text.slice(start, end)),
      shortened(text.slice(end, words[index + 1]?.start)),
    ]),
  ];
}

function shortened(stretch: string): string {
  const words = stretch.split(/\s+/);
  if (words.length <= 3 * KEPT_WORDS) return stretch;
  return [...words.slice(0, KEPT_WORDS), "…", ...words.slice(-KEPT_WORDS)].join(" ");
}

function shareCovered(box: DOMRect, by: DOMRect): number {
  const width = Math.min(box.right, by.right) - Math.max(box.left, by.left);
  const height = Math.min(box.bottom, by.bottom) - Math.max(box.top, by.top);
  return width > 0 && height > 0 ? (width * height) / (box.width * box.height) : 0;
}
