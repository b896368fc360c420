/** Finds the blocks of text under a node. */

import { isInjected } from "@/page/injected";
import { DRAWN_EDITORS, isEditable, isInline, isSkipped } from "@/page/prose";

export type Container = Element | ShadowRoot;

/** The block that a node's text belongs to, or null if that text is not to be checked. */
export function containerOf(node: Node): Container | null {
  for (let at: Node | null = node; at; at = at.parentNode) {
    if (at instanceof ShadowRoot) return at;
    if (!(at instanceof Element)) continue;
    if (isSkipped(at) || isEditable(at)) return null;
    if (!isInline(at)) return at.closest(DRAWN_EDITORS) ? null : at;
  }
  return null;
}

/** Yields each text node and open shadow root, and null at other nodes to allow a pause. */
export function* walk(root: Node): Generator<Text | ShadowRoot | null> {
  const stack = [root];
  for (let node = stack.pop(); node; node = stack.pop()) {
    if (node instanceof Text) yield /\S/.test(node.data) ? node : null;
    if (node instanceof ShadowRoot) yield node;
    if (node instanceof Element && (isSkipped(node) || isEditable(node))) continue;
    for (let child = node.lastChild; child; child = child.previousSibling) stack.push(child);
    if (node instanceof Element) {
      if (node.shadowRoot && !isInjected(node.shadowRoot)) stack.push(node.shadowRoot);
      yield null;
    }
  }
}
