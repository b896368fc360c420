/** Says what is wrong with a draft, beside its field and clear of the buttons that post it. */

import type { FlaggedPassage } from "@/engine/passages";
import { control, shielded } from "@/page/controls";
import { setPopover } from "@/page/popover";
import { element } from "@/ui/dom";
import { adjectives, describeSeverity, reasons } from "@/ui/strings";

const GAP = 6;
const BUTTONS = "button, input[type=submit], input[type=button], [role=button]";
const MAX_BUTTONS = 30;
const KEPT_WORDS = 4; // at each end of a long run of unmarked text

/** Takes the place of a passage among those shown, since two may have the same text. */
type Action = (index: number) => void;

export class Panel {
  private readonly box = element("div", {
    className: "panel",
    lang: "en",
    dir: "ltr",
    role: "status",
    ariaLabel: "Biasly. Press Alt+Shift+B to reach its buttons.",
  });
  private shown = "";

  constructor(
    private readonly field: HTMLElement,
    private readonly actions: { remove?: Action; keep: Action; wrong: Action },
  ) {
    shielded(this.box, { onEscape: () => field.focus() });
  }

  get focused(): boolean {
    return this.box.matches(":focus-within");
  }

  /** Returns whether it had a button to take the focus. */
  focus(): boolean {
    this.box.querySelector("button")?.focus();
    return this.focused;
  }

  show(passages: FlaggedPassage[], advice: string): void {
    // Redrawing at each keystroke would make a screen reader say it all again.
    const summary = JSON.stringify([advice, passages.map(({ text, labels }) => [text, labels])]);
    if (summary === this.shown) return;
    this.shown = summary;
    if (this.focused) this.field.focus();
    this.box.replaceChildren(
      ...(advice ? [element("p", { className: "advice" }, advice)] : []),
      ...passages.map((passage, index) => this.section(passage, index)),
    );
    setPopover(this.box, this.field, this.box.hasChildNodes());
    this.reposition();
  }

  reposition(): void {
    if (!this.box.isConnected) return;
    const field = this.field.getBoundingClientRect();
    const { width, height } = this.box.getBoundingClientRect();
    const avoided = [field, ...this.buttonsNearby().map((near) => near.getBoundingClientRect())];
    const positions = [
      [field.left, field.bottom + GAP],
      [field.right - width, field.bottom + GAP],
      [field.left, field.top - height - GAP],
      [field.right + GAP, field.top],
      [field.right - width - GAP, field.bottom - height - GAP],
    ].map(([left = 0, top = 0]) => {
      const x = Math.max(0, Math.min(left, innerWidth - width));
      const y = Math.max(0, Math.min(top, innerHeight - height));
      return new DOMRect(x, y, width, height);
    });
    const cost = (position: DOMRect) =>
      avoided.reduce((sum, other) => sum + overlapRatio(other, position), 0);
    const best = positions.reduce((least, position) =>
      cost(position) < cost(least) ? position : least,
    );
    const visibility = field.bottom > 0 && field.top < innerHeight && field.width ? "" : "hidden";
    Object.assign(this.box.style, { left: `${best.left}px`, top: `${best.top}px`, visibility });
  }

  private buttonsNearby(): Element[] {
    let around = this.field.closest("form") ?? this.field.parentElement;
    while (around && !around.querySelector(BUTTONS)) around = around.parentElement;
    return [...(around?.querySelectorAll(BUTTONS) ?? [])].slice(0, MAX_BUTTONS);
  }

  private section(passage: FlaggedPassage, index: number): HTMLElement {
    const { remove, keep, wrong } = this.actions;
    const { labels, severity } = passage;
    const lang = this.field.closest("[lang]")?.getAttribute("lang") ?? "";
    const heading = element("strong", {}, `This may read as ${adjectives(labels)}.`);
    return element(
      "section",
      {},
      element("p", {}, heading, ` ${describeSeverity(severity)}`),
      element("p", {}, reasons(passage)),
      element("q", { lang, dir: "auto" }, ...emphasised(passage)),
      ...(remove ? [control("Remove it", () => remove(index))] : []),
      control("Keep it", () => keep(index)),
      control("This was wrong", () => wrong(index)),
    );
  }
}

function emphasised({ text, words }: FlaggedPassage): (Node | string)[] {
  return [
    shortened(text.slice(0, words[0]?.start)),
    ...words.flatMap(({ start, end }, index) => [
      element("b", {}, text.slice(start, end)),
      shortened(text.slice(end, words[index + 1]?.start)),
    ]),
  ];
}

function shortened(text: string): string {
  const segments = new Intl.Segmenter(undefined, { granularity: "word" }).segment(text);
  const starts = [...segments].filter((part) => part.isWordLike).map((word) => word.index);
  if (starts.length <= 3 * KEPT_WORDS) return text;
  return `${text.slice(0, starts[KEPT_WORDS]).trimEnd()} … ${text.slice(starts.at(-KEPT_WORDS))}`;
}

function overlapRatio(box: DOMRect, by: DOMRect): number {
  const width = Math.min(box.right, by.right) - Math.max(box.left, by.left);
  const height = Math.min(box.bottom, by.bottom) - Math.max(box.top, by.top);
  return width > 0 && height > 0 ? (width * height) / (box.width * box.height) : 0;
}
