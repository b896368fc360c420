import type { Span, Words } from "./verdict";

/** Sorts spans and joins those that overlap, since two windows can share a sentence. */
export function merge(spans: Span[]): Span[] {
  return joinRanges(spans, 1, (last, span) => {
    last.labels = [...new Set([...last.labels, ...span.labels])];
    last.words &&= joinRanges([...last.words, ...(span.words ?? [])], 0);
    last.groups &&= [...new Set([...last.groups, ...(span.groups ?? [])])];
  });
}

function joinRanges<T extends Words>(ranges: T[], overlap: number, onJoin?: (a: T, b: T) => void) {
  const joined: T[] = [];
  for (const range of ranges.toSorted((first, second) => first.start - second.start)) {
    const last = joined.at(-1);
    if (last && last.end - range.start >= overlap) {
      last.end = Math.max(last.end, range.end);
      onJoin?.(last, range);
    } else joined.push({ ...range });
  }
  return joined;
}
