/** Finds the blocks of text under a node. */

import { isOwn, PASSAGE, WIDGET } from "@/page/own";
import { isEditable, isInline, isUnread } from "@/page/prose";

// These libraries take typing in a hidden textarea, and draw the draft as ordinary text.
const DRAWN_EDITORS = ".CodeMirror, .monaco-editor, .ace_editor";

export type Container = Element | ShadowRoot;

/** The block that a node's text belongs to, or null if it is not for reading. */
export function containerOf(node: Node): Container | null {
  for (let at: Node | null = node; at; at = at.parentNode) {
    if (at instanceof ShadowRoot) return isOwn(at.host) ? null : at;
    if (!(at instanceof Element)) continue;
    if (isUnread(at) || isEditable(at)) return null;
    if (!isInline(at)) return at.closest(DRAWN_EDITORS) ? null : at;
  }
  return null;
}

/** Gives each text node and open shadow root, and null at other nodes so that a caller can pause. */
export function* walk(root: Node): Generator<Text | ShadowRoot | null> {
  const stack = [root];
  for (let node = stack.pop(); node; node = stack.pop()) {
    if (node instanceof Text) yield /\S/.test(node.data) ? node : null;
    if (node instanceof ShadowRoot) yield node;
    if (node instanceof Element && (isUnread(node) || isEditable(node))) continue;
    for (let child = node.lastChild; child; child = child.previousSibling) stack.push(child);
    if (node instanceof Element) {
      if (node.shadowRoot) stack.push(node.shadowRoot);
      yield null;
    }
  }
}

/** A page that copies its own markup copies our elements too, without their behaviour. */
export function removeCopies(added: Node): void {
  if (!(added instanceof Element)) return;
  const selector = `${PASSAGE}, ${WIDGET}`;
  for (const copy of added.matches(selector) ? [added] : added.querySelectorAll(selector)) {
    if (!isOwn(copy)) copy.replaceWith(...copy.childNodes);
  }
}
