/** Reads a part of a page as the text that a person sees, and leads back to its nodes. */

import type { Finding } from "@/engine/findings";
import { PASSAGE, WIDGET } from "./own";

export const LONGEST_TEXT = 200_000;

const UNREAD = new Set(
  `head script style noscript template textarea select title desc iframe ${WIDGET}`.split(" "),
);
const INLINE = /^(inline|contents|ruby)/;
const COLLAPSIBLE = /[ \t\n\r\f]{2,}|[\t\n\r\f]/g;

export interface Stretch {
  node: Text;
  start: number;
  end: number;
}

export interface Prose {
  text: string;
  pieces: (Stretch & { at: number })[]; // `at` is where the stretch begins in `text`
}

export const isUnread = (element: Element) => UNREAD.has(element.localName);
export const isEditable = (node: Node) => node instanceof HTMLElement && node.isContentEditable;

export function isInline(element: Element): boolean {
  if (element.localName === PASSAGE) return true;
  if (element.localName === "button" || element.localName === "text") return false;
  return INLINE.test(getComputedStyle(element).display);
}

/** It pauses at each node. An editor is read whole; otherwise, inner blocks are left out. */
export function* readProse(container: Node, editor = false): Generator<void, Prose> {
  const prose: Prose = { text: "", pieces: [] };
  function add(node: Text, start: number, end: number, shown = node.data.slice(start, end)) {
    if (start < end) prose.pieces.push({ node, start, end, at: prose.text.length });
    prose.text += shown;
  }
  function* read(parent: Node): Generator<void> {
    for (const node of [...parent.childNodes]) {
      if (prose.text.length > LONGEST_TEXT) return;
      if (node instanceof Text) {
        let start = 0;
        for (const { index, 0: spaces } of collapsibleIn(node)) {
          add(node, start, index);
          add(node, index, index + 1, " ");
          start = index + spaces.length;
        }
        add(node, start, node.length);
      } else if (node instanceof Element && !isUnread(node)) {
        const inline = node.localName !== "br" && isInline(node) && (editor || !isEditable(node));
        if (!inline) prose.text += "\n";
        if (inline || editor) yield* read(node);
        if (!inline && editor) prose.text += "\n";
      }
      yield;
    }
  }
  yield* read(container);
  return prose;
}

/** Line breaks in a page's source would otherwise end sentences. */
function collapsibleIn(node: Text) {
  const runs = node.length > LONGEST_TEXT ? [] : [...node.data.matchAll(COLLAPSIBLE)];
  const parent = runs.length ? node.parentElement : null;
  return parent && getComputedStyle(parent).whiteSpaceCollapse !== "collapse" ? [] : runs;
}

/** The part of each text node that a passage takes up. */
export function stretchesOf({ pieces }: Prose, passage: { start: number; end: number }): Stretch[] {
  const stretches: Stretch[] = [];
  for (const { node, start, end, at } of pieces) {
    if (at >= passage.end) break;
    const from = Math.max(start, start + passage.start - at);
    const to = Math.min(end, start + passage.end - at);
    const last = stretches.at(-1);
    if (from >= to) continue;
    if (last?.node === node) last.end = to;
    else stretches.push({ node, start: from, end: to });
  }
  return stretches;
}

/** The findings whose words are still in an edited text, at their new places. */
export function surviving(findings: Finding[], text: string): Finding[] {
  let from = 0;
  return findings.flatMap((finding) => {
    const start = text.indexOf(finding.text, from);
    if (start < 0) return [];
    from = start + finding.text.length;
    return [{ ...finding, start, end: from }];
  });
}

export function finish<Result>(steps: Generator<void, Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}
