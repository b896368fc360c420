/**
 * A highlight hides text from the eye alone. Screen readers are kept from the whole element, and
 * given this copy of it, which leaves out the hidden passages.
 */

import type { Words } from "@/detect/verdict";
import { isInjected } from "@/page/injected";
import { isInline, isSkipped } from "@/page/prose";
import { element } from "@/ui/dom";

const MAX_ELEMENTS = 200;
const CLICKABLE = "a[href], button, [role=link], [role=button]";
const INTERACTIVE = `input, textarea, select, iframe, video, audio, details, slot,
  [contenteditable]:not([contenteditable=false])`;

/** The hidden parts of each text node, in order. A passage may run through several nodes. */
export const hiddenParts = new WeakMap<Text, (Words & { isFirst: boolean })[]>();

export function canCopy(source: Element): boolean {
  const inside = source.getElementsByTagName("*");
  const hasOwnRoot = ({ shadowRoot }: Element) => shadowRoot && !isInjected(shadowRoot);
  if (source === document.body || inside.item(MAX_ELEMENTS) || hasOwnRoot(source)) return false;
  return !source.querySelector(INTERACTIVE) && !Array.from(inside).some(hasOwnRoot);
}

/** Whether it holds no other block of text, such as a reply. */
export function isLeaf(source: Element): boolean {
  return Array.from(source.querySelectorAll(":not(button, button *)")).every(
    (inner) => !inner.textContent.trim() || isInline(inner),
  );
}

export class ReadableCopy {
  readonly element = element("span");

  update(source: Element | null, isSeen: boolean): void {
    const copy = element("span", {}, ...(source ? copyChildren(source, isSeen) : []));
    this.element.className = isSeen ? "copy" : "copy unseen";
    // Replacing it needlessly would lose a screen reader's place.
    if (!this.element.firstChild?.isEqualNode(copy)) this.element.replaceChildren(copy);
  }
}

function copyChildren(parent: Element, isSeen: boolean): Node[] {
  function textOf(text: string): Node[] {
    if (!text) return [];
    if (isSeen) return [new Text(text)];
    const generated = element("span");
    generated.dataset.text = text;
    return [generated];
  }
  return Array.from(parent.childNodes).flatMap((node): Node[] => {
    if (node instanceof Text) return textOf(withoutHiddenParts(node));
    if (!(node instanceof Element) || isSkipped(node) || node.ariaHidden === "true") return [];
    if (getComputedStyle(node).display === "none") return [];
    if (node instanceof HTMLBRElement) return [element("br")];
    if (node instanceof HTMLImageElement) return textOf(node.alt);
    const children = copyChildren(node, isSeen);
    if (node instanceof HTMLElement && node.matches(CLICKABLE)) {
      return children.length || node.ariaLabel ? [proxyFor(node, children)] : [];
    }
    return isInline(node) ? children : [element("div", {}, ...children)];
  });
}

/** The Tab key still goes to the page's own link or button. */
function proxyFor(original: HTMLElement, children: Node[]): HTMLElement {
  const role = original.matches("a, [role=link]") ? "link" : "button";
  const proxy = element("a", { role, ariaLabel: original.ariaLabel }, ...children);
  proxy.addEventListener("click", (event) => {
    event.stopPropagation();
    original.click();
  });
  return proxy;
}

function withoutHiddenParts(node: Text): string {
  const parts = hiddenParts.get(node) ?? [];
  return [{ end: 0 }, ...parts]
    .map(({ end }, index) => {
      const next = parts[index];
      return node.data.slice(end, next?.start) + (next?.isFirst ? "…" : "");
    })
    .join("");
}
