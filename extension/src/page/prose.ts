/** Extracts the text that a person sees in part of a page, and maps it back to text nodes. */

import type { Words } from "@/detect/verdict";
import type { FlaggedPassage } from "@/engine/passages";
import { WIDGET } from "./injected";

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

// These libraries take typing in a hidden textarea, and draw the draft as ordinary text.
export const DRAWN_EDITORS = ".CodeMirror, .monaco-editor, .ace_editor";

export const isSkipped = (element: Element) => SKIPPED.has(element.localName);
export const isEditable = (node: Node) => node instanceof HTMLElement && node.isContentEditable;

export function isInline(element: Element): boolean {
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

/** The bounds of a DOM range for each of these. */
export function boundsOf(ranges: TextRange[]): StaticRangeInit[] {
  return ranges.map(({ node, start, end }) => ({
    startContainer: node,
    startOffset: start,
    endContainer: node,
    endOffset: end,
  }));
}

/** One DOM range, from the first of these to the last. */
export function spanning(ranges: TextRange[]): Range {
  const [first, last, range] = [ranges[0], ranges.at(-1), new Range()];
  if (first && last) {
    range.setStart(first.node, Math.min(first.start, first.node.length));
    range.setEnd(last.node, Math.min(last.end, last.node.length));
  }
  return range;
}

/** The passages that outlive an edit, with their new offsets. Each copy of a text stays itself. */
export function relocate(passages: FlaggedPassage[], before: string, after: string) {
  if (before === after || !passages.length) return passages;
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0]; // the lengths that the two texts share at each end
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  let from = 0;
  return passages.flatMap((passage): FlaggedPassage[] => {
    let { start } = passage;
    if (start >= before.length - tail) start += after.length - before.length;
    else if (passage.end > head) {
      start = after.indexOf(passage.text, Math.max(from, head - passage.text.length + 1));
      if (start >= after.length - tail) return []; // that is another copy
    }
    if (start < from) return [];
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
