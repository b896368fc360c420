/** Extracts the text that a person sees in part of a page, and maps it back to text nodes. */

import type { Words } from "@/detect/verdict";
import type { FlaggedPassage } from "@/engine/passages";
import { PASSAGE, WIDGET } from "./injected";

export const MAX_TEXT_LENGTH = 200_000;

const SKIPPED = new Set(
  `head script style noscript template textarea select title desc iframe ${WIDGET}`.split(" "),
);
const INLINE = /^(inline|contents|ruby)/;
const COLLAPSIBLE = /[ \t\n\r\f]{2,}|[\t\n\r\f]/g;

export type TextRange = Words & { node: Text };

export interface Prose {
  text: string;
  segments: (TextRange & { at: number })[]; // `at` is where the segment begins in `text`
}

export const isSkipped = (element: Element) => SKIPPED.has(element.localName);
export const isEditable = (node: Node) => node instanceof HTMLElement && node.isContentEditable;

export function isInline(element: Element): boolean {
  if (element.localName === PASSAGE) return true;
  if (element.localName === "button" || element.localName === "text") return false;
  return INLINE.test(getComputedStyle(element).display);
}

/** Yields at each node, so that a caller can pause. Only an editor includes its inner blocks. */
export function* readProse(container: Node, editor = false): Generator<void, Prose> {
  const prose: Prose = { text: "", segments: [] };
  function add(node: Text, start: number, end: number, shown = node.data.slice(start, end)) {
    if (start < end) prose.segments.push({ node, start, end, at: prose.text.length });
    prose.text += shown;
  }
  function* read(parent: Node): Generator<void> {
    for (const node of [...parent.childNodes]) {
      if (prose.text.length > MAX_TEXT_LENGTH) return;
      if (node instanceof Text) {
        let start = 0;
        for (const { index, 0: spaces } of collapsibleIn(node)) {
          add(node, start, index);
          add(node, index, index + 1, " ");
          start = index + spaces.length;
        }
        add(node, start, node.length);
      } else if (node instanceof Element && !isSkipped(node)) {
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
  const runs = node.length > MAX_TEXT_LENGTH ? [] : [...node.data.matchAll(COLLAPSIBLE)];
  const parent = runs.length ? node.parentElement : null;
  return parent && getComputedStyle(parent).whiteSpaceCollapse !== "collapse" ? [] : runs;
}

/** The part of each text node that a passage takes up. */
export function rangesOf({ segments }: Prose, passage: Words): TextRange[] {
  const ranges: TextRange[] = [];
  for (const { node, start, end, at } of segments) {
    if (at >= passage.end) break;
    const from = Math.max(start, start + passage.start - at);
    const to = Math.min(end, start + passage.end - at);
    const last = ranges.at(-1);
    if (from >= to) continue;
    if (last?.node === node) last.end = to;
    else ranges.push({ node, start: from, end: to });
  }
  return ranges;
}

/** The passages that are still in an edited text, with their new offsets. */
export function relocate(passages: FlaggedPassage[], text: string): FlaggedPassage[] {
  let from = 0;
  return passages.flatMap((passage) => {
    const start = text.indexOf(passage.text, from);
    if (start < 0) return [];
    from = start + passage.text.length;
    return [{ ...passage, start, end: from }];
  });
}

export function runToEnd<Result>(steps: Generator<void, Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}
