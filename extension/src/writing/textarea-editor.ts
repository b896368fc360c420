/** A textarea cannot style part of its text, so the underlines go on a transparent copy over it. */

import type { FlaggedPassage } from "@/engine/passages";
import { element } from "@/ui/dom";
import type { Editor } from "./editor";
import { setPopover } from "./popover";

const COPIED_STYLES = `font-family font-size font-style font-weight font-stretch font-variant font-kerning
  font-feature-settings line-height letter-spacing word-spacing padding tab-size direction unicode-bidi
  text-align text-indent text-transform text-rendering white-space word-break overflow-wrap`;

export class TextareaEditor implements Editor {
  private readonly mirror = element("div", { className: "mirror", ariaHidden: "true" });

  constructor(readonly element: HTMLTextAreaElement) {}

  read(): string {
    return this.element.value;
  }

  underline(passages: FlaggedPassage[]): void {
    setPopover(this.mirror, this.element, passages.length > 0);
    if (!passages.length) return;
    const text = this.read();
    this.mirror.replaceChildren(
      text.slice(0, passages[0]?.start),
      ...passages.flatMap(({ end, text: passage }, index) => [
        element("mark", {}, passage),
        text.slice(end, passages[index + 1]?.start),
      ]),
      "\n", // or a last, empty line would take no room
    );
    const style = getComputedStyle(this.element);
    for (const name of COPIED_STYLES.split(/\s+/)) {
      this.mirror.style.setProperty(name, style.getPropertyValue(name));
    }
    this.reposition();
  }

  reposition(): void {
    const { clientLeft, clientTop, clientWidth, clientHeight, scrollLeft, scrollTop } =
      this.element;
    const { left, top } = this.element.getBoundingClientRect();
    Object.assign(this.mirror.style, {
      left: `${left + clientLeft}px`,
      top: `${top + clientTop}px`,
      width: `${clientWidth}px`,
      height: `${clientHeight}px`,
    });
    this.mirror.scrollTo(scrollLeft, scrollTop);
  }

  select(start: number, end: number): void {
    this.element.setSelectionRange(start, end);
  }
}
