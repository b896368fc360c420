/** A textarea cannot style part of its text, so the underlines go on a transparent copy over it. */

import type { Words } from "@/detect/verdict";
import type { FlaggedPassage } from "@/engine/passages";
import { setPopover } from "@/page/popover";
import { DRAWN_EDITORS } from "@/page/prose";
import { element } from "@/ui/dom";
import { deleteSelection } from "./backspace";
import type { Editor } from "./editor";

const COPIED_STYLES = `font-family font-size font-style font-weight font-stretch font-variant font-kerning
  font-feature-settings line-height letter-spacing word-spacing padding tab-size direction unicode-bidi
  text-align text-indent text-transform text-rendering white-space word-break overflow-wrap`;

export class TextareaEditor implements Editor {
  readonly undoGroupMs = 0;
  readonly deleteSelection = deleteSelection;
  private readonly mirror = element("div", { className: "mirror", ariaHidden: "true" });

  constructor(readonly element: HTMLTextAreaElement) {}

  /** The textarea of a drawn editor holds only a scrap of the draft. */
  get canRemove(): boolean {
    return !this.element.closest(DRAWN_EDITORS);
  }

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

  select({ start, end }: Words): Promise<void> {
    this.element.focus({ preventScroll: true });
    this.element.setSelectionRange(start, end);
    return Promise.resolve();
  }

  isSelected({ start, end }: Words): boolean {
    const { selectionStart, selectionEnd } = this.element;
    return this.element.matches(":focus") && selectionStart === start && selectionEnd === end;
  }
}
