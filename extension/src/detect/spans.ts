/** Finds the fewest sentences that explain a flagged window, as Python does. */

import type { Span, Words } from "./verdict";
import type { Passage } from "./windows";

type Flags = (passage: Passage) => Promise<boolean>;

/** The sentences that are flagged alone or, if none is, a short run that is. */
export async function narrow(window: Passage, flags: Flags): Promise<Passage[]> {
  const alone: Passage[] = [];
  for (const sentence of window) if (await flags([sentence])) alone.push([sentence]);
  if (alone.length) return alone;
  const pairs = window.slice(1).map((_, index) => window.slice(index, index + 2));
  const pair = await firstFlagged(pairs, flags);
  if (pair) return [pair];
  let step = Math.max(1, window.length >> 1);
  while (step) {
    const shorter = window.length - step > 2 ? [window.slice(step), window.slice(0, -step)] : [];
    const stillFlagged = await firstFlagged(shorter, flags);
    if (stillFlagged) window = stillFlagged;
    else step >>= 1;
  }
  return [window];
}

async function firstFlagged(passages: Passage[], flags: Flags) {
  for (const passage of passages) if (await flags(passage)) return passage;
}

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
